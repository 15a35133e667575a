// For print: a photo halftoned in one ink, at a true ruling in lines an inch.
// @slider lpi 5 300 60 .5
// @slider angle -180 180 45 .5
// @select shape 0 round elliptical square line stochastic
// @select fit 0 cover contain
uniform float lpi, angle;
uniform int shape, fit;
#iUniform color3 ink = color3(0, 0, 0)
#iUniform color3 paper = color3(1, 1, 1)

float screen(float share, float degrees, int plate);
vec3 photo();
vec3 printed(float inked);

void mainImage(out vec4 colour, in vec2 pixel) {
  vec3 rgb = photo();
  // These are the weights of BT.709, arranged so that a grey stays exact.
  float grey = rgb.g + .2126 * (rgb.r - rgb.g) + .0722 * (rgb.b - rgb.g);
  colour = vec4(printed(screen(1. - grey, angle, 0)), 1);
}
