// A wall of characters, each changing on its own clock, under a wave of light.
// @tileset tiles "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!?@#$%&*+=<>/~"
// @slider size 8 160 40
// @slider pace 0 4 1
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, size, pace;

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

  // A cell holds its character for anything from a fifth of a second to three seconds.
  float hold = mix(.2, 3., random(cell, -1.));
  float turn = floor(iTime * pace / hold + random(cell, -2.));
  float index = floor(random(cell, turn) * tilesCount);

  float light = .62 + .38 * sin(dot(cell * size, vec2(.004, .0025)) - 1.4 * iTime);
  colour = vec4(mix(iBackground, iAccent, light * letter(index, fract(pixel / size), size)), 1);
}
