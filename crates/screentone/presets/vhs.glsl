// A filter: a worn video tape, with smeared colour, a wobble and a band of bad tracking.
// @slider wear 0 1 .5
// @slider smear 0 1 .5
// @slider grain 0 1 .4
uniform float wear, smear, grain;

const mat3 TO_YIQ = mat3(.299, .596, .211, .587, -.274, -.523, .114, -.322, .312);
const mat3 TO_RGB = mat3(1, 1, 1, .956, -.272, -1.106, .621, -.647, 1.703);

// From 0 up to 1. Integer arithmetic gives the same numbers on every GPU too.
float random(vec3 cell) {
  uvec3 seed = uvec3(ivec3(floor(cell))) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
  uint bits = seed.x ^ seed.y ^ seed.z;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  bits = (bits ^ bits >> 13) * 0x297a2d39u;
  return float(bits >> 8) / 16777216.;
}

vec3 signal(vec2 uv) {
  vec2 margin = .5 / iChannelResolution[0].xy;
  float shrunk = max(log2(iChannelResolution[0].y / iResolution.y), 0.);
  return TO_YIQ * textureLod(iChannel0, clamp(uv, margin, 1. - margin), shrunk).rgb;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 uv = pixel / iResolution.xy;
  float line = floor(uv.y * 240.), field = floor(iTime * 30. + .5);

  // Each line starts a little early or late, most of all in the tracking band and where the heads switch.
  float band = 1. - smoothstep(0., .035, abs(uv.y - 1.3 + 1.6 * fract(iTime * .13 + .45)));
  float jitter = random(vec3(0, line, field)) - .5;
  uv.x += wear * (.002 * sin(uv.y * 11. + iTime * 2.3) + (.002 + .03 * band) * jitter);
  uv.x += wear * .03 * (1. - smoothstep(0., .025, uv.y));

  // Tape keeps far less detail of colour than of brightness, and the colour comes late.
  vec2 chroma = vec2(0);
  for (int tap = 0; tap < 5; tap++) chroma += signal(uv - vec2(smear * .005 * float(tap - 1), 0)).yz / 5.;

  // Sharpening leaves a bright echo beside each edge.
  float soft = (signal(uv + vec2(.0008, 0)).x + signal(uv - vec2(.0008, 0)).x) / 2.;
  float luma = soft + .35 * (soft - signal(uv - vec2(.004, 0)).x);
  luma += grain * .14 * (random(vec3(uv.x * 400., line, field)) - .5);
  luma += band * step(1. - .12 * wear, random(vec3(uv.x * 45. + 9. * jitter, line, field + 7.))) * .6;
  colour = vec4(TO_RGB * vec3(.04 + .92 * luma, chroma * (.9 - .6 * band * wear)), 1);
}
