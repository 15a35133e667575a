/*
 * Draws a pattern in memory, puts it through a filter, and saves that.
 *
 *   cc filter.c $(pkg-config --cflags --libs screentone) -o filter && ./filter out.png
 */

#include <screentone.h>
#include <stdio.h>

enum { WIDTH = 480, HEIGHT = 480 };

static const char VIGNETTE[] =
    "// @slider shade 0 4 1\n"
    "uniform float shade;\n"
    "void mainImage(out vec4 colour, in vec2 at) {\n"
    "  vec2 uv = at / iResolution.xy;\n"
    "  colour = texture(iChannel0, uv) * (1. - shade * dot(uv - .5, uv - .5));\n"
    "}\n";

int main(int count, char **arguments) {
  static uint8_t rgba[HEIGHT][WIDTH][4];
  ScreentonePixels pixels = {.data = rgba, .width = WIDTH, .height = HEIGHT};

  ScreentoneShader *pattern = screentone_open("halftone_dots");
  ScreentoneShader *filter = screentone_compile("vignette.glsl", VIGNETTE);
  bool is_done = pattern && filter
      && screentone_set(pattern, "density", "9")
      && screentone_render(pattern, 0.0, &pixels)
      && screentone_set(filter, "shade", "2")
      && screentone_set_input(filter, 0, &pixels)
      && screentone_save(filter, 0.0, WIDTH, HEIGHT, count > 1 ? arguments[1] : "out.png");
  if (!is_done) {
    fprintf(stderr, "%s\n", screentone_error());
  }
  screentone_free(pattern);
  screentone_free(filter);
  return is_done ? 0 : 1;
}
