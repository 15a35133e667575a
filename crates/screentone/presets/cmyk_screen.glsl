// For print: a photo halftoned in cyan, magenta, yellow and black, with no colour management.
// @slider lpi 5 300 60 .5
// @slider angle -180 180 45 .5
// @select shape 0 round elliptical square line stochastic
// @select fit 0 cover contain
// @slider black_generation 0 1 .8
// @slider ink_limit 100 400 300 5
uniform float lpi, angle;
uniform int shape, fit;
uniform float black_generation, ink_limit;

// `--map` picks one of these. A TIFF or a PDF takes `cmyk` by itself.
layout(location = 0) out vec4 proof;
layout(location = 1) out vec4 cyan;
layout(location = 2) out vec4 magenta;
layout(location = 3) out vec4 yellow;
layout(location = 4) out vec4 black;
layout(location = 5) out vec4 cmyk;

float screen(float share, float degrees, int plate);
vec4 photo();

// The share of the paper that each ink is to cover.
vec4 separate(vec3 rgb) {
  // Pure black is taken as the darkest of the greys, and so has their colours under it.
  rgb = max(rgb, 1e-9);
  // Black starts where the brightest channel falls below `black_generation`, and the colours make up the rest.
  float uncovered = min(max(rgb.r, max(rgb.g, rgb.b)) / max(black_generation, 1e-12), 1.);
  float key = 1. - uncovered;
  vec3 colours = 1. - rgb / uncovered;
  float total = max(colours.x + colours.y + colours.z, 1e-9);
  return vec4(colours * min((ink_limit / 100. - key) / total, 1.), key);
}

void main() {
  vec4 seen = photo();
  vec4 inks = separate(seen.rgb * seen.a + (1. - seen.a));
  // With black at 45 degrees, cyan is at 15, magenta at 75 and yellow at 0.
  cmyk = vec4(
    screen(inks.x, angle - 30., 1),
    screen(inks.y, angle + 30., 2),
    screen(inks.z, angle - 45., 3),
    screen(inks.w, angle, 0)
  );
  cyan = vec4(1. - cmyk.xxx, 1);
  magenta = vec4(1. - cmyk.yyy, 1);
  yellow = vec4(1. - cmyk.zzz, 1);
  black = vec4(1. - cmyk.www, 1);

  // Each ink filters the light that the others leave.
  proof = vec4(1);
  proof.rgb *= mix(vec3(1), vec3(0, .72, .95), cmyk.x);
  proof.rgb *= mix(vec3(1), vec3(.93, .1, .6), cmyk.y);
  proof.rgb *= mix(vec3(1), vec3(1, .95, .05), cmyk.z);
  proof.rgb *= mix(vec3(1), vec3(.1), cmyk.w);
}
