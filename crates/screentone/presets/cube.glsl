// A transition: the two pictures are faces of a box that turns.
// @slider retreat 0 1 .45
// @slider gloss 0 1 .35
uniform float retreat, gloss;

// The place on a face, from 0 to 1, at which a ray meets it. The box is 2 wide and 2 tall, and `turn` is the face's.
vec2 onFace(vec2 screen, float turn, float eye) {
  vec2 normal = vec2(sin(turn), cos(turn));
  vec2 ray = vec2(screen.x, -3.);
  float travelled = (1. - eye * normal.y) / dot(ray, normal);
  vec2 hit = vec2(0, eye) + travelled * ray;
  bool faces = eye * normal.y > 1. && travelled > 0.;
  return faces ? .5 + .5 * vec2(dot(hit, vec2(normal.y, -normal.x)), screen.y * travelled) : vec2(-9);
}

// How much of the pixel lies within a face.
float within(vec2 uv) {
  vec2 inside = clamp(.5 + min(uv, 1. - uv) / clamp(fwidth(uv), 1e-6, .02), 0., 1.);
  return inside.x * inside.y;
}

// A face below its lower edge is its reflection in the floor.
vec2 mirrored(vec2 uv) {
  return vec2(uv.x, abs(uv.y));
}

float shown(vec2 uv) {
  return within(uv) + gloss * within(vec2(uv.x, -uv.y)) * max(1. + 3. * uv.y, 0.);
}

vec4 transition(vec2 uv) {
  float turn = radians(90.) * smoothstep(0., 1., progress);
  float eye = 4. + (.6 + 3. * retreat) * sin(2. * turn);
  vec2 leaving = onFace(2. * uv - 1., -turn, eye);
  vec2 coming = onFace(2. * uv - 1., radians(90.) - turn, eye);
  vec3 colour = getFromColor(mirrored(leaving)).rgb * shown(leaving) * mix(.45, 1., cos(turn));
  colour += getToColor(mirrored(coming)).rgb * shown(coming) * mix(.45, 1., sin(turn));
  return vec4(colour, 1);
}
