// Gives Mesa the results that Screentone defines where GLSL does not. Mesa assumes that no value is NaN, so
// these look at bits.

bool defined_nan(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }

float defined_pow(float x, float y) {
  float sign = mod(y, 2.) == 1. && x < 0. ? -1. : 1.;
  if (y == 0.) return 1.;
  if (y == floor(y) && abs(y) <= 16.) return sign * pow(abs(x), y);
  return x < 0. || defined_nan(x) ? uintBitsToFloat(0x7fc00000u) : pow(x, y);
}
float defined_mod(float x, float y) { return y == 0. ? x : mod(x, y); }
float defined_tanh(float x) { return defined_nan(x) ? x : tanh(clamp(x, -10., 10.)); }
float defined_min(float x, float y) { return defined_nan(x) ? y : defined_nan(y) ? x : min(x, y); }
float defined_max(float x, float y) { return defined_nan(x) ? y : defined_nan(y) ? x : max(x, y); }

#define DEFINED_BY_PARTS(f) \
  vec2 f(vec2 x, vec2 y) { return vec2(f(x.x, y.x), f(x.y, y.y)); } \
  vec3 f(vec3 x, vec3 y) { return vec3(f(x.xy, y.xy), f(x.z, y.z)); } \
  vec4 f(vec4 x, vec4 y) { return vec4(f(x.xy, y.xy), f(x.zw, y.zw)); }
DEFINED_BY_PARTS(defined_pow)
DEFINED_BY_PARTS(defined_mod)
DEFINED_BY_PARTS(defined_min)
DEFINED_BY_PARTS(defined_max)
vec2 defined_tanh(vec2 x) { return vec2(defined_tanh(x.x), defined_tanh(x.y)); }
vec3 defined_tanh(vec3 x) { return vec3(defined_tanh(x.xy), defined_tanh(x.z)); }
vec4 defined_tanh(vec4 x) { return vec4(defined_tanh(x.xy), defined_tanh(x.zw)); }

#define DEFINED_FLOATS(T, S) \
  T defined_clamp(T x, S low, S high) { return defined_min(defined_max(x, T(low)), T(high)); } \
  T defined_smoothstep(S low, S high, T x) { \
    T t = defined_clamp((x - low) / (high - low), T(0), T(1)); \
    return t * t * (3. - 2. * t); \
  }
#define DEFINED_VECTORS(T) \
  T defined_mod(T x, float y) { return defined_mod(x, T(y)); } \
  T defined_min(T x, float y) { return defined_min(x, T(y)); } \
  T defined_max(T x, float y) { return defined_max(x, T(y)); } \
  DEFINED_FLOATS(T, T) DEFINED_FLOATS(T, float)
DEFINED_FLOATS(float, float)
DEFINED_VECTORS(vec2) DEFINED_VECTORS(vec3) DEFINED_VECTORS(vec4)

#define DEFINED_WHOLE(T, S) \
  T defined_min(T x, S y) { return min(x, y); } \
  T defined_max(T x, S y) { return max(x, y); } \
  T defined_clamp(T x, S low, S high) { return clamp(x, low, high); }
DEFINED_WHOLE(int, int) DEFINED_WHOLE(uint, uint)
DEFINED_WHOLE(ivec2, ivec2) DEFINED_WHOLE(ivec3, ivec3) DEFINED_WHOLE(ivec2, int) DEFINED_WHOLE(ivec3, int)
