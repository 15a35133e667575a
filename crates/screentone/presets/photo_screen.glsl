// For print: a photo halftoned in one ink, at a true ruling in lines an inch.
// @slider lpi 5 300 60 .5
// @slider angle -180 180 45 .5
// @select shape 0 round elliptical square line stochastic
// @select fit 0 cover contain
uniform float lpi, angle;
uniform int shape, fit;
#iUniform color3 ink = color3(0, 0, 0) in { 0, 1 }
#iUniform color3 paper = color3(1, 1, 1) in { 0, 1 }

float screen(float share, float degrees, int plate);
vec4 photo();
float luma(vec3 rgb);
vec4 printed(float inked);

void mainImage(out vec4 colour, in vec2 pixel) {
  vec4 seen = photo();
  // An ink that is lighter than the paper draws the lights, and any other the shadows.
  float tone = luma(ink) > luma(paper) ? luma(seen.rgb) : 1. - luma(seen.rgb);
  colour = printed(screen(tone * seen.a, angle, 0));
}
