#define _POSIX_C_SOURCE 200809L
#include "values.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool find_control(const ScreentoneShader *shader, const char *name, ScreentoneControl *control) {
  for (size_t index = 0; screentone_control(shader, index, control); index++) {
    if (strcmp(control->name, name) == 0) {
      return true;
    }
  }
  return false;
}

static char *trim(char *text) {
  while (isspace((unsigned char)*text)) {
    text++;
  }
  char *end = text + strlen(text);
  while (end > text && isspace((unsigned char)end[-1])) {
    *--end = 0;
  }
  return text;
}

/* Cuts the first item from a list, in place. An item ends at a semicolon or a line's end, and two semicolons stand for
   one. */
static char *take_item(char **list) {
  char *item = *list;
  char *from = item;
  char *to = item;
  while (*from && *from != '\n' && (*from != ';' || from[1] == ';')) {
    from += *from == ';';
    *to++ = *from++;
  }
  *list = *from ? from + 1 : from;
  *to = 0;
  return trim(item);
}

/* A slider runs over the control's range, or from 0 to 1 if it has none. */
static double along(const ScreentoneControl *control, double share) {
  bool has_range = isfinite(control->min) && isfinite(control->max);
  double number = has_range ? control->min + share * (control->max - control->min) : share;
  return fmin(fmax(control->is_whole ? round(number) : number, control->min), control->max);
}

static bool apply_item(ScreentoneShader *shader, char *item, const double *sliders, bool *uses_sliders) {
  /* A space may stand for the equals sign, since MLT takes any text that has one for keyframes. */
  size_t name_length = strcspn(item, "= ");
  bool is_file = !item[name_length] || strcspn(item, "./") < name_length || access(item, F_OK) == 0;
  if (is_file) {
    return screentone_load_values(shader, item);
  }
  const char *name = item;
  char *value = item + name_length + strspn(item + name_length, " ");
  value = trim(value + (*value == '='));
  item[name_length] = 0;
  bool names_slider = value[0] == '$' && value[1] >= '1' && value[1] < '1' + SLIDER_COUNT && !value[2];
  ScreentoneControl control;
  /* A text is no control, so its "$1" stays as it is. */
  if (!names_slider || !find_control(shader, name, &control)) {
    return screentone_set(shader, name, value);
  }
  *uses_sliders = true;
  double number = along(&control, sliders[value[1] - '1']);
  return screentone_set_numbers(shader, name, &number, 1);
}

bool apply_values(ScreentoneShader *shader, const char *values, const double *sliders, bool *uses_sliders,
                  char *message) {
  char *copy = strdup(values);
  if (!copy) {
    snprintf(message, MESSAGE_BYTES, "there is not enough memory");
    return false;
  }
  *uses_sliders = false;
  bool is_applied = screentone_reset_values(shader);
  for (char *list = copy; is_applied && *list;) {
    char *item = take_item(&list);
    is_applied = !*item || apply_item(shader, item, sliders, uses_sliders);
  }
  if (!is_applied) {
    snprintf(message, MESSAGE_BYTES, "%s", screentone_error());
  }
  free(copy);
  return is_applied;
}
