/* Where the program that uses a plug-in departs from frei0r's rules. */

#ifndef SCREENTONE_FREI0R_HOST_H
#define SCREENTONE_FREI0R_HOST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  /* The pixels from one row of a frame to the next, or 0 if that cannot be known. */
  size_t row_pixels;
  /* It is 0 until two frames have decided it. */
  double units_a_second;
  /* A first frame with a greater time is taken to be in milliseconds. */
  double max_first_seconds;
  /* It is NaN before the first frame. */
  double last_time;
  /* How many frames have come with no time. */
  unsigned long untimed_frames;
} Host;

/* `caller` is an address in the code that uses the plug-in. */
Host host_of(const void *caller, unsigned width);

/* Turns the time of the next frame into seconds. */
double host_seconds(Host *host, double time);

#endif
