/*
 * Screentone draws shaders without a GPU.
 *
 * Text is UTF-8 and ends with a zero byte. No call keeps a pointer that it is given. A call that fails returns false
 * or NULL, changes nothing, and leaves its cause for `screentone_error`; a null argument is such a failure.
 *
 * Any thread may use a shader, but only one at a time. The exception is `screentone_cancel`.
 */

#ifndef SCREENTONE_H
#define SCREENTONE_H

/* This file is generated from the crate's Rust source. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The type of each channel of a picture.
 */
typedef enum ScreentoneDepth {
  /**
   * `uint8_t`.
   */
  SCREENTONE_DEPTH_BYTES = 0,
  /**
   * `uint16_t`.
   */
  SCREENTONE_DEPTH_SHORTS = 1,
  /**
   * `float`, where 1 is full. It is not clamped.
   */
  SCREENTONE_DEPTH_FLOATS = 2,
} ScreentoneDepth;

/**
 * A compiled shader, with its values and its inputs.
 */
typedef struct ScreentoneShader ScreentoneShader;

/**
 * A value that a shader lets you set. Its pointers last as long as the shader.
 */
typedef struct ScreentoneControl {
  /**
   * The name of the uniform.
   */
  const char *name;
  /**
   * How many numbers it has.
   */
  size_t count;
  /**
   * Those that it starts with.
   */
  const double *defaults;
  /**
   * The least that each may be, or minus infinity.
   */
  double min;
  /**
   * The greatest that each may be, or infinity.
   */
  double max;
  /**
   * Whether it takes only whole numbers.
   */
  bool is_whole;
} ScreentoneControl;

/**
 * A picture in your memory: red, green, blue and alpha for each pixel, with the top row first.
 */
typedef struct ScreentonePixels {
  /**
   * The first channel of the top row. It is aligned for its type.
   */
  void *data;
  /**
   * The pixels in a row.
   */
  uint32_t width;
  /**
   * The number of rows.
   */
  uint32_t height;
  /**
   * The bytes from one row to the one below, or 0 if nothing lies between them. It may be negative.
   */
  ptrdiff_t stride;
  /**
   * A `ScreentoneDepth`.
   */
  uint32_t depth;
} ScreentonePixels;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The release, such as "0.1.0".
 */
const char *screentone_version(void);

/**
 * Why this thread's last failed call failed. A refused source has a line for each error, with its file, line and
 * column. The text lasts until the next failure on this thread.
 */
const char *screentone_error(void);

/**
 * The kind of that failure, such as "SYNTAX", "UNIFORM" or "CANCELLED".
 */
const char *screentone_error_code(void);

/**
 * Compiles the file of this name or, if there is none, the preset.
 */
struct ScreentoneShader *screentone_open(const char *name);

/**
 * Compiles a source. Errors call it `name`, and its includes are found beside that.
 */
struct ScreentoneShader *screentone_compile(const char *name, const char *source);

/**
 * Frees a shader. NULL is allowed.
 */
void screentone_free(struct ScreentoneShader *shader);

/**
 * Describes the control of this index. It fails past the last.
 */
bool screentone_control(const struct ScreentoneShader *shader, size_t index, struct ScreentoneControl *out);

/**
 * Sets a uniform or a text as the command's `--set` does: "0.5", "1,0,0", "#ff8800", "true" or any words.
 */
bool screentone_set(struct ScreentoneShader *shader, const char *name, const char *value);

/**
 * Sets a uniform to `count` numbers.
 */
bool screentone_set_numbers(struct ScreentoneShader *shader, const char *name, const double *numbers, size_t count);

/**
 * Sets every value in a values file, keyframes too.
 */
bool screentone_load_values(struct ScreentoneShader *shader, const char *file);

/**
 * Gives every uniform and text its default again.
 */
bool screentone_reset_values(struct ScreentoneShader *shader);

/**
 * Says whether pictures keep the shader's alpha. By default every pixel is opaque.
 */
bool screentone_set_alpha(struct ScreentoneShader *shader, bool keep);

/**
 * How many pictures the shader takes: one for a filter, and two for a transition.
 */
size_t screentone_input_count(const struct ScreentoneShader *shader);

/**
 * Copies a picture to one of those inputs. They are first set in order, from 0.
 */
bool screentone_set_input(struct ScreentoneShader *shader, size_t index, const struct ScreentonePixels *picture);

/**
 * Draws the picture at a time, at the size of `out`, on every core. It is the same whatever was drawn before. After a
 * failure `out` may hold part of it.
 */
bool screentone_render(struct ScreentoneShader *shader, double seconds, const struct ScreentonePixels *out);

/**
 * Draws the next frame of a live stream. Feedback then builds on the last frame, whatever inputs and values that had.
 * An earlier time, a jump of more than 1.5 s or another size starts it again.
 */
bool screentone_render_next(struct ScreentoneShader *shader, double seconds, const struct ScreentonePixels *out);

/**
 * Draws the picture at a time to a file, in the format that its ending names. It is written whole or not at all.
 */
bool screentone_save(struct ScreentoneShader *shader,
                     double seconds,
                     uint32_t width,
                     uint32_t height,
                     const char *file);

/**
 * Makes the drawing that another thread is doing with this shader fail promptly. Later ones are not affected.
 */
bool screentone_cancel(const struct ScreentoneShader *shader);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SCREENTONE_H */
