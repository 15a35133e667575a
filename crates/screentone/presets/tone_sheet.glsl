// For print: a sheet of one flat tone, at a true ruling in lines an inch.
// @slider tone 0 1 .3
// @slider lpi 5 300 60 .5
// @slider angle -180 180 45 .5
// @select shape 0 round elliptical square line stochastic
uniform float tone, lpi, angle;
uniform int shape;
#iUniform color3 ink = color3(0, 0, 0) in { 0, 1 }
#iUniform color3 paper = color3(1, 1, 1) in { 0, 1 }

float screen(float share, float degrees, int plate);
vec4 printed(float inked);

void mainImage(out vec4 colour, in vec2 pixel) {
  colour = printed(screen(tone, angle, 0));
}
