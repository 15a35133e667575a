/*
 * frei0r asks for time in seconds, and for nothing between a frame's rows. MLT keeps to both, but ffmpeg has not always.
 *
 * It long gave milliseconds, and a static build does not tell its version. So under ffmpeg the gap between the first two
 * frames decides the unit. Up to 5.1 it also pads rows, which would skew a phone's clip of 1080 pixels across.
 * And where it copies a frame to align its rows, as for a clip of 720 pixels across, it loses the frame's time.
 */

#define _GNU_SOURCE
#include "host.h"

#include <dlfcn.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* A greater gap is of milliseconds, for any rate from 0.5 to 500 frames a second. */
static const double MAX_GAP_IN_SECONDS = 2;

/* A time base with no more ticks a second than this has one for each frame, as the `fps` filter's does. */
static const double MAX_FRAME_RATE = 240;

/* These are libavfilter's major and minor versions in those releases of ffmpeg. */
enum { FFMPEG_5_1 = 8 << 8 | 44, FFMPEG_7_0 = 10 << 8, FFMPEG_9_0 = 12 << 8 };
enum { PADDED_PIXELS = 16 };

/* It is 0 unless the file is the shared libavfilter. */
static unsigned filter_version(const char *file) {
  void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
  if (!library) {
    return 0;
  }
  unsigned (*version)(void);
  void *symbol = dlsym(library, "avfilter_version");
  memcpy(&version, &symbol, sizeof version);
  unsigned found = symbol ? version() >> 8 : 0;
  dlclose(library);
  return found;
}

Host host_of(const void *caller, unsigned width) {
  Host host = {.row_pixels = width, .units_a_second = 1, .last_time = NAN};
  Dl_info object;
  if (!dladdr(caller, &object) || !object.dli_fname) {
    return host;
  }
  const char *slash = strrchr(object.dli_fname, '/');
  const char *name = slash ? slash + 1 : object.dli_fname;
  bool is_shared = strstr(name, "avfilter");
  if (!is_shared && !strstr(name, "ffmpeg") && !strstr(name, "ffplay") && !strstr(name, "ffprobe")) {
    return host;
  }
  unsigned version = is_shared ? filter_version(object.dli_fname) : 0;
  host.units_a_second = version && version < FFMPEG_7_0 ? 1000 : 0;
  host.max_first_seconds = version >= FFMPEG_9_0 ? INFINITY : MAX_GAP_IN_SECONDS;
  if (version && version <= FFMPEG_5_1 && width % PADDED_PIXELS != 0) {
    /* Before 5.1 the padding depends on the filters around this one. */
    host.row_pixels = version == FFMPEG_5_1 ? (width / PADDED_PIXELS + 1) * PADDED_PIXELS : 0;
  }
  return host;
}

/* For an MP4, ffmpeg doubles the numerator of the rate until there are 10,000 ticks a second. Other files give no hint. */
static double likely_rate(double ticks_a_second) {
  switch (lround(ticks_a_second)) {
  case 12288:
    return 24;
  case 12800:
    return 25;
  case 24000:
  case 30000:
  case 60000:
    return round(ticks_a_second) / 1001;
  default:
    return 30;
  }
}

/* Counts the frames. ffmpeg gives one with no timestamp the least 64-bit number of ticks, which tells its time base. */
static double counted_seconds(Host *host, double milliseconds) {
  double ticks_a_second = 1000 * (double)INT64_MIN / milliseconds;
  bool is_guess = ticks_a_second > MAX_FRAME_RATE;
  double rate = is_guess ? likely_rate(ticks_a_second) : ticks_a_second;
  if (is_guess && host->untimed_frames == 0) {
    fprintf(stderr,
            "screentone: warning: this ffmpeg gives no times at this width, so the clip is taken to have %.5g frames a "
            "second; for another rate, put the `fps` filter first, as in `-vf fps=60,frei0r=...`\n",
            rate);
  }
  return (double)host->untimed_frames++ / rate;
}

double host_seconds(Host *host, double time) {
  if (!isfinite(time)) {
    return 0;
  }
  if (time < -1e9) {
    return counted_seconds(host, time);
  }
  if (host->units_a_second == 0 && time > host->last_time) {
    host->units_a_second = time - host->last_time > MAX_GAP_IN_SECONDS ? 1000 : 1;
  }
  host->last_time = time;
  if (host->units_a_second == 0) {
    return time > host->max_first_seconds ? time / 1000 : time;
  }
  return time / host->units_a_second;
}
