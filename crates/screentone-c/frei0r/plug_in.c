/*
 * The frei0r source, filter and mixer. This file is built once for each, with another KIND.
 *
 * frei0r has no way to report a failure, and an editor shows no standard error. So a frame that cannot be drawn shows
 * the cause instead, and is never mistaken for the result.
 */

#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <pthread.h>
#include <screentone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "abi.h"
#include "host.h"
#include "values.h"

#if KIND == F0R_SOURCE
#define NAME "Screentone source"
#define EXPLANATION "Draws a shader"
#define INPUT_COUNT 0
#elif KIND == F0R_FILTER
#define NAME "Screentone"
#define EXPLANATION "Puts a clip through a shader"
#define INPUT_COUNT 1
#else
#define NAME "Screentone mixer"
#define EXPLANATION "Joins two clips with a shader"
#define INPUT_COUNT 2
#endif

enum { SHADER, VALUES, ALPHA, FIRST_SLIDER, PROGRESS = FIRST_SLIDER + SLIDER_COUNT };

static const ParameterInfo PARAMETERS[] = {
    {"shader", F0R_STRING, "The path of a shader, or the name of a preset"},
    {"values", F0R_STRING, "Names and values, as in `curve 0.5; glow $1`, or the path of a values file"},
    {"alpha", F0R_BOOL, "Whether to use the shader's alpha, and not the clip's"},
    {"slider1", F0R_DOUBLE, "What $1 stands for, across its uniform's range"},
    {"slider2", F0R_DOUBLE, "What $2 stands for, across its uniform's range"},
    {"slider3", F0R_DOUBLE, "What $3 stands for, across its uniform's range"},
    {"slider4", F0R_DOUBLE, "What $4 stands for, across its uniform's range"},
    {"progress", F0R_DOUBLE, "How far the transition has come; until it is set, that takes one second"},
};
enum { PARAMETER_COUNT = KIND == F0R_MIXER ? PROGRESS + 1 : PROGRESS };

typedef struct {
  uint32_t width;
  uint32_t height;
  /* MLT updates one instance from several threads at once if it is told to cut frames into slices. */
  pthread_mutex_t updating;
  Host host;
  /* Each parameter is in the one of these that suits its type. A null text is empty. */
  char *texts[ALPHA];
  double numbers[PROGRESS + 1];
  bool has_progress;
  bool needs_compiling;
  bool needs_values;
  /* Whether a value follows a slider, so that feedback cannot be replayed. */
  bool uses_sliders;
  ScreentoneShader *shader;
  /* The shader's file, as it was when it was compiled. */
  struct stat file;
  /* Why it cannot be drawn, or nothing. */
  char fault[MESSAGE_BYTES];
  char reported[MESSAGE_BYTES];
  ScreentoneShader *card;
} Instance;

static const char *text_of(const Instance *instance, int parameter) {
  return instance->texts[parameter] ? instance->texts[parameter] : "";
}

/* Compiles the shader if it is another, or if its file has been saved, and gives it any new values. */
static void prepare(Instance *instance) {
  const char *name = text_of(instance, SHADER);
  struct stat file = {0};
  stat(name, &file);
  bool is_saved = file.st_mtime != instance->file.st_mtime || file.st_size != instance->file.st_size ||
                  file.st_ino != instance->file.st_ino;
  if (instance->needs_compiling || is_saved) {
    screentone_free(instance->shader);
    instance->shader = screentone_open(name);
    instance->file = file;
    instance->needs_compiling = false;
    instance->needs_values = true;
    snprintf(instance->fault, MESSAGE_BYTES, "%s", instance->shader ? "" : screentone_error());
  }
  if (instance->shader && instance->needs_values) {
    instance->needs_values = false;
    instance->fault[0] = 0;
    screentone_set_alpha(instance->shader, instance->numbers[ALPHA] >= 0.5);
    apply_values(instance->shader, text_of(instance, VALUES), &instance->numbers[FIRST_SLIDER],
                 &instance->uses_sliders, instance->fault);
  }
}

static ScreentonePixels pixels_of(const Instance *instance, const uint32_t *frame) {
  return (ScreentonePixels){
      .data = (void *)frame,
      .width = instance->width,
      .height = instance->height,
      .stride = 4 * (ptrdiff_t)instance->host.row_pixels,
  };
}

/* The bytes of a frame, with any padding. */
static size_t bytes_of(const Instance *instance) {
  return 4 * instance->host.row_pixels * instance->height;
}

static bool draw(Instance *instance, double seconds, double progress, const uint32_t *const *in, uint32_t *out) {
  ScreentoneShader *shader = instance->shader;
  size_t room = screentone_input_count(shader);
  size_t given = 0;
  for (; given < room && in[given]; given++) {
    ScreentonePixels picture = pixels_of(instance, in[given]);
    if (!screentone_set_input(shader, given, &picture)) {
      return false;
    }
  }
  ScreentoneControl control;
  bool is_driven = KIND == F0R_MIXER && find_control(shader, "progress", &control);
  if (is_driven && !screentone_set_numbers(shader, "progress", &progress, 1)) {
    return false;
  }
  /* Feedback that depends on nothing but time is replayed, so that it is right after a seek too. */
  ScreentonePixels picture = pixels_of(instance, out);
  bool is_live = given > 0 || is_driven || instance->uses_sliders;
  return (is_live ? screentone_render_next : screentone_render)(shader, seconds, &picture);
}

/* A title or a keyed clip stays as transparent as it was. A mixer's alpha fades from the one input's to the other's. */
static void keep_alpha(const Instance *instance, double progress, const uint32_t *const *in, uint32_t *out) {
  const uint8_t *first = (const uint8_t *)in[0];
  const uint8_t *second = (const uint8_t *)(in[1] ? in[1] : in[0]);
  unsigned share = (unsigned)lround(256 * progress);
  size_t bytes = bytes_of(instance);
  for (size_t alpha = 3; alpha < bytes; alpha += 4) {
    ((uint8_t *)out)[alpha] = (uint8_t)((first[alpha] * (256 - share) + second[alpha] * share) >> 8);
  }
}

static void show_fault(Instance *instance, const char *message, uint32_t *out) {
  if (strcmp(message, instance->reported) != 0) {
    snprintf(instance->reported, MESSAGE_BYTES, "%s", message);
    fprintf(stderr, "screentone: error: %s\n", instance->reported);
  }
  if (!instance->card) {
    instance->card = screentone_open("card");
  }
  char first_line[300];
  size_t length = strcspn(instance->reported, "\n");
  length = length < sizeof first_line ? length : sizeof first_line - 1;
  /* It must not end inside a character. */
  while (length > 0 && (instance->reported[length] & 0xc0) == 0x80) {
    length--;
  }
  snprintf(first_line, sizeof first_line, "%.*s", (int)length, instance->reported);
  ScreentonePixels picture = pixels_of(instance, out);
  bool is_shown = screentone_set(instance->card, "title", "Screentone cannot draw this") &&
                  screentone_set(instance->card, "subtitle", first_line) &&
                  screentone_render(instance->card, 0, &picture);
  for (size_t pixel = 0; !is_shown && pixel < bytes_of(instance) / 4; pixel++) {
    memcpy(&out[pixel], (uint8_t[]){255, 0, 255, 255}, 4);
  }
}

/* `in` ends with a null. */
static void update(Instance *instance, double time, const uint32_t *const *in, uint32_t *out) {
  double seconds = host_seconds(&instance->host, time);
  double progress = instance->has_progress ? instance->numbers[PROGRESS] : fmin(fmax(seconds, 0), 1);
  size_t bytes = bytes_of(instance);
  /* An editor adds an effect first, and is told its shader afterwards. */
  if (!*text_of(instance, SHADER)) {
    if (in[0]) {
      memmove(out, in[0], bytes);
    } else {
      memset(out, 0, bytes);
    }
    return;
  }
  prepare(instance);
  if (instance->fault[0]) {
    show_fault(instance, instance->fault, out);
  } else if (!draw(instance, seconds, progress, in, out)) {
    show_fault(instance, screentone_error(), out);
  } else if (in[0] && instance->numbers[ALPHA] < 0.5) {
    keep_alpha(instance, progress, in, out);
  }
}

F0R_EXPORT void f0r_update2(Instance *instance, double time, const uint32_t *first, const uint32_t *second,
                            const uint32_t *third, uint32_t *out) {
  (void)third;
  const uint32_t *in[] = {INPUT_COUNT > 0 ? first : NULL, INPUT_COUNT > 1 ? second : NULL, NULL};
  pthread_mutex_lock(&instance->updating);
  update(instance, time, in, out);
  pthread_mutex_unlock(&instance->updating);
}

F0R_EXPORT void f0r_update(Instance *instance, double time, const uint32_t *in, uint32_t *out) {
  f0r_update2(instance, time, in, NULL, NULL, out);
}

/* MLT sets every parameter for every frame, so only a change may cost anything. */
F0R_EXPORT void f0r_set_param_value(Instance *instance, const void *value, int parameter) {
  if (parameter < 0 || parameter >= PARAMETER_COUNT) {
    return;
  }
  if (PARAMETERS[parameter].type == F0R_STRING) {
    const char *text = *(char *const *)value ? *(char *const *)value : "";
    if (strcmp(text, text_of(instance, parameter)) != 0) {
      free(instance->texts[parameter]);
      instance->texts[parameter] = strdup(text);
      instance->needs_compiling |= parameter == SHADER;
      instance->needs_values = true;
    }
    return;
  }
  double number = fmin(fmax(*(const double *)value, 0), 1);
  instance->needs_values |= parameter != PROGRESS && number != instance->numbers[parameter];
  instance->has_progress |= parameter == PROGRESS;
  instance->numbers[parameter] = number;
}

F0R_EXPORT void f0r_get_param_value(Instance *instance, void *value, int parameter) {
  if (parameter < 0 || parameter >= PARAMETER_COUNT) {
    return;
  }
  if (PARAMETERS[parameter].type == F0R_STRING) {
    *(const char **)value = text_of(instance, parameter);
  } else {
    *(double *)value = instance->numbers[parameter];
  }
}

F0R_EXPORT Instance *f0r_construct(unsigned width, unsigned height) {
  Host host = host_of(__builtin_return_address(0), width);
  if (host.row_pixels == 0) {
    fprintf(stderr, "screentone: error: before 5.1, ffmpeg needs a width that is a multiple of 16, and not %u\n", width);
    return NULL;
  }
  Instance *instance = calloc(1, sizeof *instance);
  if (!instance) {
    return NULL;
  }
  pthread_mutex_init(&instance->updating, NULL);
  instance->width = width;
  instance->height = height;
  instance->host = host;
  for (int slider = 0; slider < SLIDER_COUNT; slider++) {
    instance->numbers[FIRST_SLIDER + slider] = 0.5;
  }
  return instance;
}

F0R_EXPORT void f0r_destruct(Instance *instance) {
  if (!instance) {
    return;
  }
  screentone_free(instance->shader);
  screentone_free(instance->card);
  free(instance->texts[SHADER]);
  free(instance->texts[VALUES]);
  pthread_mutex_destroy(&instance->updating);
  free(instance);
}

F0R_EXPORT void f0r_get_plugin_info(PlugInInfo *info) {
  *info = (PlugInInfo){
      .name = NAME,
      .author = "Screentone",
      .kind = KIND,
      .colour_model = F0R_RGBA8888,
      .frei0r_version = 1,
      .parameter_count = PARAMETER_COUNT,
      .explanation = EXPLANATION,
  };
  sscanf(screentone_version(), "%d.%d", &info->major_version, &info->minor_version);
}

F0R_EXPORT void f0r_get_param_info(ParameterInfo *info, int parameter) {
  if (parameter >= 0 && parameter < PARAMETER_COUNT) {
    *info = PARAMETERS[parameter];
  }
}

F0R_EXPORT int f0r_init(void) {
  return 1;
}

F0R_EXPORT void f0r_deinit(void) {}
