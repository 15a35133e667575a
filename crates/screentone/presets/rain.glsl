// Streams of characters falling down the picture, each at its own speed. Try the green theme.
// @tileset tiles "0123456789ΔΘΛΞΠΣΦΨΩБДЖЗИЛФЦЧШЭЮЯ¥£§±÷≠≡∞"
// @slider size 8 160 26
// @slider speed 0 40 10
// @slider trail 2 60 22
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, size, speed, trail;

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
  // Columns stand closer than a tile is wide, so each shows the middle of its tile.
  const float NARROW = .7;
  vec2 at = pixel / (size * vec2(NARROW, 1)), cell = floor(at), column = vec2(cell.x, 0);
  vec2 inCell = .5 + (fract(at) - .5) * vec2(NARROW, 1);

  // Each column is an endless ribbon of characters, with a bright head every so many rows.
  float fallen = iTime * speed * mix(.4, 1.4, random(column, 0.)) + 100. * random(column, 1.);
  float along = floor(cell.y + fallen);
  float behindHead = mod(along, floor(trail * mix(1.2, 2.4, random(column, 2.))));
  float ink = letter(floor(random(column, along) * tilesCount), inCell, size);

  float fade = pow(max(1. - behindHead / trail, 0.), 1.5);
  vec3 tint = behindHead == 0. ? mix(iAccent, 1. - iBackground, .8) : iAccent;
  colour = vec4(mix(iBackground, tint, ink * fade), 1);
}
