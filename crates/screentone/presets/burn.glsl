// A transition: the first picture burns away like paper, with a glowing edge.
// @slider holes 1 12 3
uniform float holes;
uniform vec3 ember = vec3(1, .48, .1);

// From 0 up to 1. Integer arithmetic gives the same numbers on every GPU too.
float random(vec2 cell) {
  uvec2 seed = uvec2(ivec2(cell)) * uvec2(0x9e3779b1u, 0x85ebca77u);
  uint bits = seed.x ^ seed.y;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  return float((bits ^ bits >> 13) * 0x297a2d39u >> 8) / 16777216.;
}

float noise(vec2 at) {
  vec2 cell = floor(at), share = smoothstep(0., 1., fract(at));
  float below = mix(random(cell), random(cell + vec2(1, 0)), share.x);
  float above = mix(random(cell + vec2(0, 1)), random(cell + 1.), share.x);
  return mix(below, above, share.y);
}

vec4 transition(vec2 uv) {
  vec2 at = uv * vec2(ratio, 1) * holes + 17.;
  float fuel = .55 * noise(at) + .27 * noise(2.1 * at) + .12 * noise(4.7 * at) + .06 * noise(11. * at);
  // This is how far the fire still has to come. It starts short of every place, and ends past them all.
  float ahead = clamp(fuel, .15, .85) - mix(.03, .86, progress);
  vec4 paper = getFromColor(uv);
  paper.rgb *= mix(.08, 1., smoothstep(.015, .12, ahead));
  paper.rgb += (ember + .6 * (1. - smoothstep(0., .008, ahead))) * (1. - smoothstep(0., .025, ahead));
  return mix(getToColor(uv), paper, smoothstep(-.003, 0., ahead));
}
