// A ray-marched still life, with soft shadows, that the camera circles.
// @slider melt .01 1 .3
// @slider sun 5 85 35
// @loop 20
uniform float melt, sun;

const float FAR = 30.;
const vec3 SKY = vec3(.62, .72, .86);

float smoothMin(float a, float b, float reach) {
  float overlap = max(reach - abs(a - b), 0.) / reach;
  return min(a, b) - .25 * reach * overlap * overlap;
}

// The distance to a ring, a ball that bobs through it, and the plinth that they stand on.
float sculpture(vec3 at) {
  float ring = length(vec2(length(at.xy - vec2(0, 1.25)) - .75, at.z)) - .17;
  float ball = length(at - vec3(0, 1.25, .7 * cos(radians(72.) * iTime))) - .36;
  float plinth = length(max(abs(at) - vec3(.7, .25, .7), 0.)) - .08;
  return smoothMin(smoothMin(ring, ball, melt), plinth, melt);
}

float scene(vec3 at) {
  return min(sculpture(at), at.y);
}

vec3 normalAt(vec3 at) {
  vec2 nudge = vec2(.002, 0);
  return normalize(vec3(scene(at + nudge.xyy), scene(at + nudge.yxy), scene(at + nudge.yyx)) - scene(at));
}

// How much of the sun is seen: the nearer the ray passes to the sculpture, the less.
float sunlight(vec3 at, vec3 toSun) {
  float light = 1., travelled = .03;
  for (int i = 0; i < 48 && travelled < 8. && light > 0.; i++) {
    float gap = sculpture(at + toSun * travelled);
    light = min(light, 12. * gap / travelled);
    travelled += max(gap, .02);
  }
  return smoothstep(0., 1., light);
}

vec3 shade(vec3 at, vec3 ray) {
  vec3 normal = normalAt(at), toSun = vec3(cos(radians(sun)) * vec2(-.6, .8), sin(radians(sun))).xzy;
  vec3 paint = at.y < .003 ? vec3(.55, .52, .48) : iAccent * iAccent;
  float direct = max(dot(normal, toSun), 0.) * sunlight(at + .01 * normal, toSun);
  float open = .5 + .25 * (scene(at + .12 * normal) / .12 + scene(at + .45 * normal) / .45);
  float gleam = pow(max(dot(normal, normalize(toSun - ray)), 0.), 60.);
  return paint * (vec3(1.3, 1.15, .95) * direct + SKY * (.35 + .15 * normal.y) * open * open) + gleam * direct;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  float turn = radians(360.) * iTime / 20. + .6;
  vec3 eye = vec3(4.6 * sin(turn), 2., 4.6 * cos(turn)), forward = normalize(vec3(0, .95, 0) - eye);
  vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
  vec2 screen = (pixel - .5 * iResolution.xy) / iResolution.y;
  vec3 ray = normalize(mat3(right, cross(right, forward), forward) * vec3(screen, 1.5));

  // The ground is found exactly, so only the sculpture is marched.
  float limit = ray.y < 0. ? min(-eye.y / ray.y, FAR) : FAR, travelled = 0.;
  for (int i = 0; i < 96 && travelled < limit; i++) {
    float gap = sculpture(eye + ray * travelled);
    if (gap < .001) break;
    travelled += gap;
  }
  travelled = min(travelled, limit);

  vec3 light = SKY - .9 * max(ray.y, 0.) * vec3(1, .8, .4);
  if (travelled < FAR) light = mix(shade(eye + ray * travelled, ray), light, smoothstep(5., FAR, travelled));
  colour = vec4(pow(max(light, 0.), vec3(1. / 2.2)), 1);
}
