// A transition: the camera whips sideways from one picture to the next, in a streak.
// @slider streak 0 1 .5
uniform float streak;

// The two pictures lie side by side.
vec4 strip(vec2 at) {
  return at.x < 1. ? getFromColor(at) : getToColor(at - vec2(1, 0));
}

vec4 transition(vec2 uv) {
  float moved = progress * progress * progress * (10. + progress * (6. * progress - 15.));
  float speed = 16. * progress * progress * (1. - progress) * (1. - progress);

  // Each row takes its samples at other places, which turns what would be steps into fine streaks.
  float offset = fract(floor(uv.y * iResolution.y) * .618);
  vec4 sum = vec4(0);
  for (int tap = 0; tap < 16; tap++) {
    float along = (float(tap) + offset) / 16. - .5;
    sum += strip(uv + vec2(moved + .4 * streak * speed * along, 0));
  }
  return sum / 16.;
}
