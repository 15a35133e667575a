// Gives Mesa the results that Screentone defines where GLSL does not. Each macro takes its arguments once.

float defined_pow(float x, float y) {
  float sign = mod(y, 2.) == 1. && x < 0. ? -1. : 1.;
  return y == 0. ? 1. : y == floor(y) && abs(y) <= 16. ? sign * pow(abs(x), y) : x < 0. ? uintBitsToFloat(0x7fc00000u) : pow(x, y);
}
vec2 defined_pow(vec2 x, vec2 y) { return vec2(defined_pow(x.x, y.x), defined_pow(x.y, y.y)); }
vec3 defined_pow(vec3 x, vec3 y) { return vec3(defined_pow(x.xy, y.xy), defined_pow(x.z, y.z)); }
vec4 defined_pow(vec4 x, vec4 y) { return vec4(defined_pow(x.xy, y.xy), defined_pow(x.zw, y.zw)); }
#define pow(x, y) defined_pow(x, y)
