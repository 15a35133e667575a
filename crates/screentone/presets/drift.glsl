// Clouds drifting through a grid of characters, which run from light to heavy.
// @tileset tiles " .:-=+*o%#@"
// @slider size 8 160 20
// @slider speed -20 20 4
// @slider scale 2 40 9
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, size, speed, scale;

// From 0 up to 1. Integer arithmetic gives the same numbers on every GPU too.
float random(vec2 cell, float turn) {
  uvec3 seed = uvec3(ivec3(cell, turn)) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
  uint bits = seed.x ^ seed.y ^ seed.z;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  bits = (bits ^ bits >> 13) * 0x297a2d39u;
  return float(bits >> 8) / 16777216.;
}

// The random numbers of whole points, blended between them.
float noise(vec2 at, float layer) {
  vec2 corner = floor(at), blend = smoothstep(0., 1., fract(at));
  float below = mix(random(corner, layer), random(corner + vec2(1, 0), layer), blend.x);
  float above = mix(random(corner + vec2(0, 1), layer), random(corner + 1., layer), blend.x);
  return mix(below, above, blend.y);
}

// How much of the pixel is covered by character `index`, at `inCell` (0 to 1) of a cell `size` pixels wide.
float letter(float index, vec2 inCell, float size) {
  vec2 tile = vec2(mod(index, tilesGrid.x), floor(index / tilesGrid.x));
  float field = texture(tiles, (tile + inCell) / tilesGrid).a;
  // The field runs from 0 to 1 over twice the spread, and a tile is 256 texels wide.
  return clamp(.5 + (field - .5) * 48. * size / 256., 0., 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  // The cells stay where they are. What moves is the place where each looks up its character.
  vec2 at = (floor(pixel / size) + iTime * speed * vec2(1, .3)) / scale;
  float density = smoothstep(.15, .85, .7 * noise(at, 0.) + .3 * noise(2.3 * at, 1.));
  float index = min(floor(density * tilesCount), tilesCount - 1.);

  colour = vec4(mix(iBackground, iAccent, letter(index, fract(pixel / size), size) * mix(.45, 1., density)), 1);
}
