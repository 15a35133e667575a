/*
 * frei0r asks for seconds, and MLT gives them. ffmpeg 5 to 7 give milliseconds, though some later builds do not. So
 * under ffmpeg the gap between the first two frames decides the unit.
 */

#define _GNU_SOURCE
#include "clock.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>

/* A greater gap is of milliseconds, for any rate from 0.5 to 500 frames a second. */
static const double MAX_GAP_IN_SECONDS = 2;

static bool is_ffmpeg(const void *caller) {
  Dl_info object;
  if (!dladdr(caller, &object) || !object.dli_fname) {
    return false;
  }
  const char *slash = strrchr(object.dli_fname, '/');
  const char *name = slash ? slash + 1 : object.dli_fname;
  /* A static build has the filter inside the program itself. */
  return strstr(name, "avfilter") || strstr(name, "ffmpeg") || strstr(name, "ffplay") || strstr(name, "ffprobe");
}

Clock clock_for(const void *caller) {
  bool is_guessed = is_ffmpeg(caller);
  return (Clock){.units_a_second = is_guessed ? 1000 : 1, .is_guessed = is_guessed, .last = NAN};
}

double clock_seconds(Clock *clock, double time) {
  /* ffmpeg gives a frame that has no timestamp a vast negative time. */
  if (!isfinite(time) || time < -1e9) {
    return 0;
  }
  if (clock->is_guessed && time > clock->last) {
    clock->units_a_second = time - clock->last > MAX_GAP_IN_SECONDS ? 1000 : 1;
    clock->is_guessed = false;
  }
  clock->last = time;
  return time / clock->units_a_second;
}
