// A table of hexadecimal digits, all dealt afresh on each beat.
// @tileset tiles "0123456789ABCDEF"
// @slider size 8 160 48
// @slider rate 0 30 6
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, size, rate;

// From 0 up to 1. Integer arithmetic gives the same numbers on every GPU too.
float random(vec2 cell, float turn) {
  uvec3 seed = uvec3(ivec3(cell, turn)) * uvec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
  uint bits = seed.x ^ seed.y ^ seed.z;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  bits = (bits ^ bits >> 13) * 0x297a2d39u;
  return float(bits >> 8) / 16777216.;
}

// How much of the pixel is covered by character `index`, at `inCell` (0 to 1) of a cell `size` pixels wide.
float letter(float index, vec2 inCell, float size) {
  vec2 tile = vec2(mod(index, tilesGrid.x), floor(index / tilesGrid.x));
  float field = texture(tiles, (tile + inCell) / tilesGrid).a;
  // The field runs from 0 to 1 over twice the spread, and a tile is 256 texels wide.
  return clamp(.5 + (field - .5) * 48. * size / 256., 0., 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 cell = floor(pixel / size);
  float beat = floor(iTime * rate);
  float index = floor(random(cell, beat) * tilesCount);
  float ink = letter(index, fract(pixel / size), size);

  // A few cells are picked out in reverse, and the higher a digit, the brighter.
  bool picked = random(cell, -1. - beat) < .04;
  colour = vec4(mix(iBackground, iAccent, picked ? 1. - ink : ink * mix(.25, 1., index / tilesCount)), 1);
}
