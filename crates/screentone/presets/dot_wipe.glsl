// A transition: the second picture grows through a screen of dots, from one side to the other.
// @slider dots 4 60 14 1
// @slider angle 0 360 20 1
// @slider spread .1 2 .8
uniform float dots, angle, spread;

vec4 transition(vec2 uv) {
  vec2 place = (uv - .5) * vec2(ratio, 1);
  vec2 heading = vec2(cos(radians(angle)), sin(radians(angle)));
  float along = .5 + dot(place, heading) / dot(abs(heading), vec2(ratio, 1));
  float grown = clamp((progress * (1. + spread) - along) / spread, 0., 1.);

  // The screen is turned by 45 degrees, as a printer's is. A dot fills its cell once it reaches the corners.
  vec2 cell = vec2(place.x + place.y, place.y - place.x) * .7071 * dots;
  float pixel = dots / iResolution.y;
  float covered = clamp((grown * (.7072 + pixel) - length(fract(cell) - .5)) / pixel, 0., 1.);
  return mix(getFromColor(uv), getToColor(uv), covered);
}
