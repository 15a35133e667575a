// Rings of characters that spread from the centre.
// @tileset tiles "@0Oo*+-·. "
// @slider size 8 160 24
// @loop 2.5
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, size;

// How much of the pixel is covered by character `index`, at `inCell` (0 to 1) of a cell `size` pixels wide.
float letter(float index, vec2 inCell, float size) {
  vec2 tile = vec2(mod(index, tilesGrid.x), floor(index / tilesGrid.x));
  float field = texture(tiles, (tile + inCell) / tilesGrid).a;
  // The field runs from 0 to 1 over twice the spread, and a tile is 256 texels wide.
  return clamp(.5 + (field - .5) * 48. * size / 256., 0., 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 at = (pixel - .5 * iResolution.xy) / size + .5;
  float radius = length(floor(at));

  // The rings move out by one whole set of characters in each loop.
  float index = mod(floor((iTime / 2.5) * tilesCount - radius), tilesCount);

  float light = (1. - .6 * index / tilesCount) / (1. + pow(radius * size / iResolution.y, 2.));
  colour = vec4(mix(iBackground, iAccent, light * letter(index, fract(at), size)), 1);
}
