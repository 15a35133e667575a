/* Uses each call of the C API, rightly and wrongly. */

#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <screentone.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAILS(call, cause) assert(!(call) && strstr(screentone_error(), cause))

static const char SCALE[] =
    "// @slider gain 0 4 1\nuniform float gain;\n"
    "void mainImage(out vec4 colour, vec2 at) { colour = gain * texelFetch(iChannel0, ivec2(at), 0); }";

static void refusals(void) {
  FAILS(screentone_open(NULL), "`name` is null");
  FAILS(screentone_open("wovn"), "did you mean `woven`");
  FAILS(screentone_compile("a.glsl", "\xff"), "not UTF-8");
  FAILS(screentone_compile("a.glsl", "void mainImage(out vec4 c, vec2 p) {\n c = x; }"), "a.glsl:2:6:");
  FAILS(screentone_render(NULL, 0, NULL), "`shader` is null");
  screentone_free(NULL);

  ScreentoneShader *shader = screentone_compile("scale.glsl", SCALE);
  float floats[8];
  FAILS(screentone_set(shader, "gain", "5"), "must be within");
  assert(strcmp(screentone_error_code(), "UNIFORM") == 0);
  FAILS(screentone_set_numbers(shader, "gain", NULL, 1), "`numbers` is null");
  FAILS(screentone_load_values(shader, "none.json"), "none.json");
  FAILS(screentone_render(shader, 0, NULL), "`out` is null");
  FAILS(screentone_render(shader, 0, &(ScreentonePixels){NULL, 1, 1, 0, 0}), "`data` is null");
  FAILS(screentone_render(shader, 0, &(ScreentonePixels){floats, 0, 1, 0, 0}), "from 1 to");
  FAILS(screentone_render(shader, 0, &(ScreentonePixels){floats, 2, 1, 4, 0}), "cannot hold");
  FAILS(screentone_render(shader, 0, &(ScreentonePixels){floats, 1, 1, 0, 9}), "ScreentoneDepth");
  FAILS(screentone_set_input(shader, 0, &(ScreentonePixels){floats, 1, 1, 18, SCREENTONE_DEPTH_FLOATS}), "multiples");
  FAILS(screentone_set_input(shader, 1, &(ScreentonePixels){floats, 1, 1, 0, 0}), "1 free inputs");
  screentone_free(shader);
}

static void pictures(void) {
  ScreentoneShader *shader = screentone_compile("scale.glsl", SCALE);
  ScreentoneControl control;
  assert(screentone_control(shader, 0, &control) && strcmp(control.name, "gain") == 0);
  assert(control.count == 1 && control.defaults[0] == 1 && control.max == 4 && !control.is_whole);
  assert(!screentone_control(shader, 1, &control) && screentone_input_count(shader) == 1);

  /* The input lies bottom up, and the output has a gap after each row that must stay as it is. */
  uint8_t in[2][4] = {{1, 2, 3, 4}, {255, 0, 51, 102}};
  uint16_t shorts[2][6] = {{0, 0, 0, 0, 7, 7}, {0, 0, 0, 0, 7, 7}};
  assert(screentone_set_input(shader, 0, &(ScreentonePixels){in[1], 1, 2, -4, SCREENTONE_DEPTH_BYTES}));
  assert(screentone_render(shader, 0, &(ScreentonePixels){shorts, 1, 2, 12, SCREENTONE_DEPTH_SHORTS}));
  assert(memcmp(shorts, (uint16_t[]){65535, 0, 51 * 257, 65535, 7, 7, 257, 514, 771, 65535, 7, 7}, 24) == 0);

  float floats[2][4];
  ScreentonePixels out = {floats, 1, 2, 0, SCREENTONE_DEPTH_FLOATS};
  assert(screentone_set_numbers(shader, "gain", (double[]){3}, 1) && screentone_set_alpha(shader, true));
  assert(screentone_render(shader, 0, &out) && floats[0][0] == 3 && floats[0][3] > 1.19 && floats[0][3] < 1.21);
  assert(screentone_reset_values(shader) && screentone_render(shader, 0, &out) && floats[0][0] == 1);
  screentone_free(shader);
}

static void forks(void) {
  static uint8_t parent[256][256][4], child[256][256][4];
  ScreentoneShader *shader = screentone_open("woven");
  assert(screentone_render(shader, 0, &(ScreentonePixels){parent, 256, 256, 0, 0}));
  if (fork() == 0) {
    alarm(100);
    assert(screentone_render(shader, 0, &(ScreentonePixels){child, 256, 256, 0, 0}));
    _exit(memcmp(parent, child, sizeof child) != 0);
  }
  int status;
  assert(wait(&status) > 0 && status == 0);
  screentone_free(shader);
}

static atomic_bool is_drawing = true;

static void *keep_cancelling(void *shader) {
  while (is_drawing) {
    usleep(100000);
    assert(screentone_cancel(shader));
  }
  return NULL;
}

static void cancels(void) {
  ScreentoneShader *shader = screentone_compile(
      "slow.glsl", "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; for (int i = 0; i < 900000; i++) c = sin(c); }");
  pthread_t thread;
  assert(pthread_create(&thread, NULL, keep_cancelling, shader) == 0);
  assert(!screentone_save(shader, 0, 2000, 2000, "slow.png") && strcmp(screentone_error_code(), "CANCELLED") == 0);
  is_drawing = false;
  assert(pthread_join(thread, NULL) == 0 && access("slow.png", F_OK) != 0);
  assert(screentone_save(shader, 0, 1, 1, "slow.png"));
  screentone_free(shader);
}

int main(void) {
  refusals();
  pictures();
  forks();
  cancels();
  return 0;
}
