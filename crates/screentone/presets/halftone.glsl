// A filter: the picture printed in dots of cyan, magenta, yellow and black.
// @slider dots 20 240 70 1
// @slider black 0 1 .8
uniform float dots, black;
uniform vec3 paper = vec3(.97, .95, .9);

// The share of the paper that each of the four inks covers, at a place that is measured in heights.
vec4 inks(vec2 place) {
  // A picture that is larger than the sheet is read from a smaller copy.
  float blur = max(log2(iChannelResolution[0].y / iResolution.y), 0.);
  vec2 margin = .5 * exp2(blur) / iChannelResolution[0].xy;
  vec2 uv = clamp(place * iResolution.y / iResolution.xy, margin, 1. - margin);
  vec3 cmy = 1. - textureLod(iChannel0, uv, blur).rgb;
  float key = black * min(cmy.x, min(cmy.y, cmy.z));
  return vec4((cmy - key) / max(1. - key, .001), key);
}

// How much of the pixel one ink covers. Its dots grow, meet as a chequerboard, and leave shrinking holes.
float screen(vec2 place, float degrees, vec4 which) {
  float angle = radians(degrees);
  vec2 cell = mat2(cos(angle), -sin(angle), sin(angle), cos(angle)) * place * dots;
  float spot = .5 - .25 * (cos(6.2832 * cell.x) + cos(6.2832 * cell.y));
  float softness = 1.2 * dots / iResolution.y;
  // Dots grow fastest where they meet, which this evens out.
  float ink = dot(inks(place), which);
  ink += .07 * sin(6.2832 * ink);
  return clamp((ink * (1. + softness) - spot) / softness, 0., 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 place = pixel / iResolution.y;
  vec3 sheet = paper;
  sheet *= mix(vec3(1), vec3(0, .68, .94), screen(place, 15., vec4(1, 0, 0, 0)));
  sheet *= mix(vec3(1), vec3(.93, .08, .55), screen(place, 75., vec4(0, 1, 0, 0)));
  sheet *= mix(vec3(1), vec3(1, .94, .05), screen(place, 0., vec4(0, 0, 1, 0)));
  sheet *= mix(vec3(1), vec3(.1), screen(place, 45., vec4(0, 0, 0, 1)));
  colour = vec4(sheet, 1);
}
