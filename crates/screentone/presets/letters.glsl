// A filter: the picture typed in characters, with heavier ones where it is brighter.
// @tileset tiles ".:-=+*o#%@"
// @slider rows 12 135 45 1
// @slider tint 0 1 0
uniform sampler2D tiles;
uniform vec2 tilesGrid;
uniform float tilesCount, rows, tint;

void mainImage(out vec4 colour, in vec2 pixel) {
  // A character is narrower than it is tall.
  vec2 size = vec2(.62, 1) * iResolution.y / rows;
  vec2 cell = floor(pixel / size);
  float blur = max(log2(iChannelResolution[0].y / rows) - 1., 0.);
  vec2 margin = .5 * exp2(blur) / iChannelResolution[0].xy;
  vec3 picture = textureLod(iChannel0, clamp((cell + .5) * size / iResolution.xy, margin, 1. - margin), blur).rgb;

  float level = dot(picture, vec3(.2126, .7152, .0722));
  float index = min(floor(level * 1.15 * tilesCount), tilesCount - 1.);
  vec2 tile = vec2(mod(index, tilesGrid.x), floor(index / tilesGrid.x));
  vec2 inTile = .5 + (fract(pixel / size) - .5) * vec2(.5, .8);
  float field = texture(tiles, (tile + inTile) / tilesGrid).a;
  // The field runs from 0 to 1 over twice the spread, and a tile is 256 texels wide. The strokes are made bolder.
  float ink = clamp(.5 + (field - .42) * 48. * size.y / (.8 * 256.), 0., 1.);

  // The character's weight already tells how bright the picture is, so its colour tells mostly the hue.
  vec3 hue = picture / mix(1., max(picture.r, max(picture.g, picture.b)) + .001, .7);
  colour = vec4(mix(mix(.15 * picture, iBackground, tint), mix(hue, iAccent, tint), ink), 1);
}
