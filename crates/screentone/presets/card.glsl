// A social card, whose title and subtitle wrap and shrink to fit.
// @sdf title "Many pictures from one shader" 6 box=1260x400 size=116 leading=1.15 align=start valign=top
// @sdf subtitle "Give it a title and a subtitle, or a spreadsheet of them." 6 box=1260x150 size=46 leading=1.35 align=start valign=top
// @slider seed 0 100 0 1
uniform sampler2D title, subtitle;
uniform float titleAspect, subtitleAspect, seed;
uniform vec2 titleExtent, subtitleExtent;

// The card is laid out 960 by 504, and scaled to fit the picture.
const vec2 CARD = vec2(960, 504);
const float LEFT = 72., WIDTH = 720., GAP = 18.;

// The ink of a text whose box has its top left corner at the origin, in a picture that has `scale` pixels to a unit.
float ink(sampler2D text, float aspect, vec2 at, float scale) {
  float field = texture(text, at / WIDTH * vec2(1, aspect) + vec2(0, 1)).a;
  // The field is 0.5 on the outline, and runs from 0 to 1 over 12 of the box's 1260 texels.
  return clamp(.5 + (field - .5) * max(12. / 1260. * WIDTH * scale, 1.), 0., 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  float scale = min(iResolution.x / CARD.x, iResolution.y / CARD.y);
  vec2 at = (pixel - .5 * iResolution.xy) / scale + .5 * CARD;

  // A halftone screen swells towards the right, along a wave that the seed moves.
  const float PITCH = 15.;
  mat2 turn = mat2(1, 1, -1, 1) * sqrt(.5);
  vec2 cell = round(turn * at / PITCH);
  vec2 centre = cell * PITCH * turn;
  float shore = 745. + .22 * (centre.y - 252.) + 34. * sin(centre.y / 90. + 2.4 * seed);
  float radius = PITCH * .62 * clamp((centre.x - shore) / 270., 0., 1.);
  float dots = clamp(.5 + (radius - distance(at, centre)) * scale, 0., 1.) * min(radius * scale, 1.);
  vec3 paint = mix(iBackground, iAccent, dots * smoothstep(720., 940., at.x));

  // The rule, the title and the subtitle stand one under another, and are centred together.
  float titleHeight = titleExtent.y * WIDTH / titleAspect;
  float subtitleHeight = subtitleExtent.y * WIDTH / subtitleAspect;
  float gap = titleHeight > 0. && subtitleHeight > 0. ? GAP : 0.;
  float top = .5 * (CARD.y + titleHeight + gap + subtitleHeight) - 12.;
  vec2 fromRule = abs(at - vec2(LEFT + 40., top + 24.)) - vec2(32, 0);
  paint = mix(paint, iAccent, clamp(.5 + (4. - length(max(fromRule, 0.))) * scale, 0., 1.));
  paint = mix(paint, vec3(.97), ink(title, titleAspect, at - vec2(LEFT, top), scale));
  vec2 subtitleCorner = vec2(LEFT, top - titleHeight - gap);
  paint = mix(paint, mix(iAccent, vec3(.8), .55), ink(subtitle, subtitleAspect, at - subtitleCorner, scale));

  colour = vec4(paint, 1);
}
