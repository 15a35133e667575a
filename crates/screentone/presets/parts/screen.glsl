
// ---- The screen ----
//
// A threshold on a spot function lays the wrong ink when a cell has few pixels, and beats against their grid. So each
// pixel finds its rank among those of its cell, and a dot takes just as many pixels as its tone asks for.

const int ROUND = 0, ELLIPTICAL = 1, SQUARE = 2, LINE = 3, STOCHASTIC = 4;

// The unit vector at an angle. Some drivers' sines are rough enough to move a dot at the far side of a page.
vec2 direction(float degrees) {
  float quarters = floor(degrees / 90. + .5);
  float x = radians(degrees - 90. * quarters);
  float sine = x * (1. - x * x / 6. * (1. - x * x / 20. * (1. - x * x / 42. * (1. - x * x / 72.))));
  vec2 way = vec2(sqrt(1. - sine * sine), sine);
  if (mod(quarters, 2.) == 1.) way = vec2(-way.y, way.x);
  return mod(quarters, 4.) < 2. ? way : -way;
}

// Three numbers between 0 and 1 that differ much between neighbours and form no pattern. They are sequences of low
// discrepancy, laid along a Hilbert curve in tiles of 256 a side.
vec3 blueNoise(vec2 place, int plate) {
  uvec2 at = uvec2(ivec2(place) + 131072 + plate * ivec2(37, 101));
  uint along = (at.x >> 8) * 7919u + (at.y >> 8);
  for (int bit = 7; bit >= 0; bit--) {
    uvec2 quadrant = (at >> bit) & 1u;
    along = (along << 2) | ((3u * quadrant.x) ^ quadrant.y);
    if (quadrant.y == 0u) at = (quadrant.x == 1u ? ~at : at).yx;
  }
  return (vec3((along * uvec3(0x9e3779b9u, 0xc13fa9a9u, 0x91e10da6u)) >> 16) + .5) / 65536.;
}

// How many pixels of a cell a growing dot takes before this one. The pixel lies at `inCell` from the cell's centre and
// at `inDot` from the dot's. `toCell` maps the cell to a unit square, and after `toDot` the dot is the overlap of a
// diamond and a circle, which is smaller the greater `roundness` is.
float rank(vec2 inCell, mat2 toCell, vec2 inDot, mat2 toDot, float roundness) {
  vec2 own = toDot * inDot;
  // The margin keeps the pixel from counting itself.
  float reach = max(roundness * length(own), abs(own.x) + abs(own.y)) - 5e-5;

  // The diamond and the cell are two strips each. A strip or the circle crosses a row in one span.
  vec4 normalX = vec4(toDot[0].x + toDot[0].y, toDot[0].x - toDot[0].y, toCell[0]);
  vec4 normalY = vec4(toDot[1].x + toDot[1].y, toDot[1].x - toDot[1].y, toCell[1]);
  normalX = mix(normalX, vec4(1e-9), lessThan(abs(normalX), vec4(1e-9)));
  vec4 slopes = -normalY / normalX;
  vec4 halves = vec4(reach, reach, .5, .5) / abs(normalX);
  float narrowness = dot(toDot[0], toDot[0]);
  float lean = -dot(toDot[0], toDot[1]) / narrowness;
  float taper = determinant(toDot) / narrowness;
  float widest = reach * reach / (roundness * roundness * narrowness);

  float height = (abs(toCell[0].x) + abs(toCell[0].y)) / abs(determinant(toCell));
  float firstRow = ceil(-.5 * height - inCell.y);
  float count = 0.;
  for (int index = 0; index <= int(height); index++) {
    float row = firstRow + float(index);
    float y = inDot.y + row;
    vec4 middles = slopes * vec4(y, y, inCell.yy + row) - vec4(inDot.xx, inCell.xx);
    vec4 lefts = middles - halves;
    vec4 rights = middles + halves;
    float middle = lean * y - inDot.x;
    float chord = sqrt(max(widest - taper * taper * y * y, 0.));
    float left = max(max(max(lefts.x, lefts.y), max(lefts.z, lefts.w)), middle - chord);
    float right = min(min(min(rights.x, rights.y), min(rights.z, rights.w)), middle + chord);
    count += max(floor(right) - floor(left), 0.);
  }
  return count;
}

// Gives 1 where a screen of this tone has ink, and 0 elsewhere. Each plate of a print has a number of its own.
float screen(float share, float degrees, int plate) {
  vec2 pixel = floor(gl_FragCoord.xy * iPixelScale);
  float period = iDpi * iPixelScale.x / lpi;
  // A cell of less than two pixels a side cannot hold a dot.
  if (shape == STOCHASTIC || period < 1.999) {
    float grain = max(floor(period / 4. + .001), 1.);
    return float(blueNoise(floor((pixel + .5) / grain), plate).x < share);
  }

  // Past a half, the paper is screened in place of the ink, as holes at the corners of the cells.
  bool isHole = share > .5;
  if (isHole) share = 1. - share;
  vec2 along = direction(degrees);
  vec2 across = vec2(-along.y, along.x);
  // A line is cut into lengths of whole columns or rows, so that each has the same area.
  vec2 axis = abs(along.x) > .7 ? vec2(1, 0) : vec2(0, 1);
  mat2 toCell = transpose(mat2(shape == LINE ? axis / ceil(period - .001) : along / period, across / period));
  // The odd offset keeps pixels off the edges of cells, and keeps opposite pixels from having the same rank.
  pixel += vec2(.17, .31);
  float corner = isHole ? .5 : 0.;
  vec2 cell = floor(toCell * pixel + .5 - corner);
  vec2 inCell = pixel - inverse(toCell) * (cell + corner);
  vec3 noise = blueNoise(cell, plate);

  // An edge that runs along the pixels jumps a whole row at once, and those jumps would line up as moiré. So such a dot
  // is turned until its edge climbs one pixel, and every dot strays a little, the smallest ones most. Cells of whole
  // pixels are all alike, and need neither.
  bool canBeat = distance(period * along, floor(period * along + .5)) > 1e-4;
  float edge = shape == LINE ? period : period * sqrt(max(share, .05));
  float slant = radians(degrees - 45. * floor(degrees / 45. + .5));
  float turn = max(canBeat ? min(1. / edge, .4) - abs(slant) : 0., .1 / period) * (slant < 0. ? -1. : 1.);
  float stray = !canBeat ? 0. : period < 3.4 ? 1. : .4;
  vec2 inDot = inCell + stray * (noise.yz - .5);

  float stretch = shape == LINE ? .001 : shape == ELLIPTICAL ? .75 : 1.;
  mat2 toDot = transpose(mat2(stretch * (along + turn * across), across - turn * along));
  // Round dots square up as they near a half, to meet at their corners.
  float roundness = shape == SQUARE || shape == LINE ? .5 : mix(1.42, 1.1, smoothstep(.3, .5, share));
  // The noise decides which cells get the last pixel, so that the tone is right on average.
  bool isInDot = rank(inCell, toCell, inDot, toDot, roundness) + noise.x < share / abs(determinant(toCell));
  return float(isInDot != isHole);
}
