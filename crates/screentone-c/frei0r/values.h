/* The `values` parameter: what it sets, and the sliders that it ties to uniforms. */

#ifndef SCREENTONE_FREI0R_VALUES_H
#define SCREENTONE_FREI0R_VALUES_H

#include <screentone.h>

enum { SLIDER_COUNT = 4, MESSAGE_BYTES = 2048 };

/* Finds the control of a name. */
bool find_control(const ScreentoneShader *shader, const char *name, ScreentoneControl *control);

/*
 * Gives a shader these values, and its defaults for the rest. `uses_sliders` is set if any follows a slider. On failure
 * `message`, which has MESSAGE_BYTES, says why.
 */
bool apply_values(ScreentoneShader *shader, const char *values, const double *sliders, bool *uses_sliders,
                  char *message);

#endif
