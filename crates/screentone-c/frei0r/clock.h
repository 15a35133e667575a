/* Turns the time that a host gives into seconds. */

#ifndef SCREENTONE_FREI0R_CLOCK_H
#define SCREENTONE_FREI0R_CLOCK_H

#include <stdbool.h>

typedef struct {
  double units_a_second;
  /* Whether the next two frames will decide that. */
  bool is_guessed;
  /* It is NaN before the first frame. */
  double last;
} Clock;

/* `caller` is an address in the code that uses the plug-in. */
Clock clock_for(const void *caller);

double clock_seconds(Clock *clock, double time);

#endif
