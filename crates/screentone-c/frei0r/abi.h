/* The layouts and numbers of frei0r 1.2 that these plug-ins use. */

#ifndef SCREENTONE_FREI0R_ABI_H
#define SCREENTONE_FREI0R_ABI_H

#define F0R_EXPORT __attribute__((visibility("default")))

/* The build defines KIND as one of these. */
#define F0R_FILTER 0
#define F0R_SOURCE 1
#define F0R_MIXER 2

enum { F0R_RGBA8888 = 1 };
enum { F0R_BOOL = 0, F0R_DOUBLE = 1, F0R_STRING = 4 };

typedef struct {
  const char *name;
  const char *author;
  int kind;
  int colour_model;
  int frei0r_version;
  int major_version;
  int minor_version;
  int parameter_count;
  const char *explanation;
} PlugInInfo;

typedef struct {
  const char *name;
  int type;
  const char *explanation;
} ParameterInfo;

#endif
