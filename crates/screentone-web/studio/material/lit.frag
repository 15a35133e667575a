#version 300 es
// A shape in a grey studio, shaded by glTF's metallic-roughness model. The shapes are simple enough to be hit by rays,
// so there is no mesh and no depth buffer. The viewer looks along -Z, and the lights stay where they are.
precision highp float;

uniform sampler2D colorMap, normalMap, ormMap, emissionMap;
uniform int shape;
uniform mat3 turn;
uniform vec2 size;
uniform float aspect, tiles;
out vec4 pixel;

const int SPHERE = 0, PLANE = 1;
const float PI = 3.14159265;
const float GAMMA = 2.2;
const vec3 EYE = vec3(0, 0, 5);
// Half of the canvas's shorter side, where the shape is.
const float HALF_VIEW = 1.38;
const float SPHERE_RADIUS = 1.08, PLANE_REACH = .96, CUBE_REACH = .71;

const vec3 KEY_DIRECTION = normalize(vec3(-.62, .62, .52)), KEY_LIGHT = vec3(3.1, 2.95, 2.7);
const vec3 RIM_DIRECTION = normalize(vec3(.85, .25, -.3)), RIM_LIGHT = vec3(.7, .8, 1.);
const vec3 SKY = vec3(.42, .45, .5), FLOOR = vec3(.1, .095, .09);

// Where a ray meets the shape, in the shape's own axes.
struct Hit {
  // It is 0 for a miss, and each flat face has a number of its own.
  int face;
  vec3 position, normal;
  // The direction of the picture's right.
  vec3 tangent;
  vec2 uv;
  // How fast u and v change over the surface.
  vec2 density;
};

const Hit MISS = Hit(0, vec3(0), vec3(0), vec3(0), vec2(0), vec2(0));

vec3 rayAt(vec2 point) {
  vec2 onScreen = (2. * point - size) / min(size.x, size.y);
  return normalize(vec3(HALF_VIEW * onScreen, 0) - EYE) * turn;
}

// The picture is centred on a flat face, fills its height, and keeps its shape.
Hit onFace(int face, vec3 position, vec3 normal, vec3 tangent, float height) {
  vec2 density = 1. / (height * vec2(aspect, 1));
  vec2 along = vec2(dot(position, tangent), dot(position, cross(normal, tangent)));
  return Hit(face, position, normal, tangent, .5 + along * density, density);
}

// `side` is -1 for where the ray enters, and 1 for where it leaves.
Hit hitSphere(vec3 eye, vec3 ray, float side) {
  float nearest = -dot(eye, ray);
  float gap = SPHERE_RADIUS * SPHERE_RADIUS - dot(eye, eye) + nearest * nearest;
  if (gap < 0.) return MISS;
  vec3 position = eye + (nearest + side * sqrt(gap)) * ray;
  vec3 normal = normalize(position);
  float ring = max(length(normal.xz), 1e-4);
  float longitude = atan(normal.x, normal.z + 1e-9);
  float copies = max(floor(2. / aspect + .5), 1.);
  vec2 uv = .5 + vec2(.5 * copies * longitude, atan(normal.y, ring)) / PI;
  vec2 density = vec2(.5 * copies / ring, 1) / (PI * SPHERE_RADIUS);
  return Hit(1, position, normal, vec3(cos(longitude), 0, -sin(longitude)), uv, density);
}

Hit hitPlane(vec3 eye, vec3 ray, float side) {
  vec2 reach = PLANE_REACH * vec2(aspect, 1) / max(aspect, 1.);
  if (side > 0. || abs(ray.z) < 1e-6) return MISS;
  vec3 position = eye - eye.z / ray.z * ray;
  if (any(greaterThan(abs(position.xy), reach))) return MISS;
  return onFace(1, position, vec3(0, 0, 1), vec3(1, 0, 0), 2. * reach.y);
}

Hit hitCube(vec3 eye, vec3 ray, float side) {
  vec3 steps = 1. / mix(ray, vec3(1e-9), lessThan(abs(ray), vec3(1e-9)));
  vec3 entries = -eye * steps - CUBE_REACH * abs(steps);
  vec3 exits = -eye * steps + CUBE_REACH * abs(steps);
  float entering = max(entries.x, max(entries.y, entries.z));
  float leaving = min(exits.x, min(exits.y, exits.z));
  if (entering > leaving) return MISS;
  vec3 position = eye + (side < 0. ? entering : leaving) * ray;
  vec3 reach = abs(position);
  int axis = reach.x > max(reach.y, reach.z) ? 0 : reach.y > reach.z ? 1 : 2;
  vec3 normal = sign(position) * vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
  vec3 tangent = axis == 1 ? vec3(1, 0, 0) : vec3(normal.z, 0, -normal.x);
  return onFace(1 + axis, position, normal, tangent, 2. * CUBE_REACH);
}

Hit trace(vec2 point, float side) {
  vec3 eye = EYE * turn;
  vec3 ray = rayAt(point);
  if (shape == SPHERE) return hitSphere(eye, ray, side);
  if (shape == PLANE) return hitPlane(eye, ray, side);
  return hitCube(eye, ray, side);
}

// How u and v differ for the ray through another point, on the plane that touches the hit. The GPU's own derivatives
// would jump at each edge.
vec2 uvStep(Hit hit, vec2 point) {
  vec3 eye = EYE * turn;
  vec3 ray = rayAt(point);
  float slant = dot(ray, hit.normal);
  if (abs(slant) < 1e-4) return vec2(1);
  vec3 offset = eye + dot(hit.position - eye, hit.normal) / slant * ray - hit.position;
  return tiles * hit.density * vec2(dot(offset, hit.tangent), dot(offset, cross(hit.normal, hit.tangent)));
}

// What a lamp adds: Lambert's diffuse term, and GGX with Smith's masking and Schlick's Fresnel term.
vec3 lamp(vec3 light, vec3 normal, vec3 view, vec3 diffuse, vec3 specular, float spread) {
  vec3 halfway = normalize(light + view);
  float lit = max(dot(normal, light), 0.);
  float seen = max(dot(normal, view), 1e-3);
  float aligned = max(dot(normal, halfway), 0.);
  // A lamp has a size, so even a mirror shows it as a patch.
  float square = spread * spread + .002;
  float peak = aligned * aligned * (square - 1.) + 1.;
  float facets = square / (PI * peak * peak);
  float visible = .5 / (lit * sqrt(mix(seen * seen, 1., square)) + seen * sqrt(mix(lit * lit, 1., square)));
  vec3 fresnel = mix(specular, vec3(1), pow(clamp(1. - dot(view, halfway), 0., 1.), 5.));
  return lit * ((1. - fresnel) * diffuse / PI + fresnel * facets * visible);
}

// The room in one direction, as a surface of this spread blurs it: a sky, a floor and a tall window.
vec3 room(vec3 direction, float spread) {
  float blur = .04 + 1.3 * spread;
  vec3 walls = mix(FLOOR, SKY * (1. + .35 * direction.y), smoothstep(-blur, blur, direction.y + .12));
  float window = smoothstep(-blur, blur, dot(direction, normalize(vec3(.6, .3, .75))) - .9);
  return walls + window * .9 / (1. + 9. * spread);
}

// The light from a hit, and its alpha.
vec4 shade(Hit hit, vec2 point) {
  vec2 uv = tiles * hit.uv;
  vec2 across = uvStep(hit, point + vec2(1, 0));
  vec2 up = uvStep(hit, point + vec2(0, 1));
  vec4 colour = textureGrad(colorMap, uv, across, up);
  vec3 bump = (255. * textureGrad(normalMap, uv, across, up).xyz - 128.) / 127.;
  vec3 orm = textureGrad(ormMap, uv, across, up).xyz;
  vec3 emission = pow(textureGrad(emissionMap, uv, across, up).rgb, vec3(GAMMA));

  mat3 frame = turn * mat3(hit.tangent, cross(hit.normal, hit.tangent), hit.normal);
  vec3 view = normalize(EYE - turn * hit.position);
  // As in glTF, a back face has its normals reversed.
  if (dot(frame[2], view) < 0.) frame = -frame;
  vec3 normal = normalize(frame * bump);
  vec3 base = pow(colour.rgb, vec3(GAMMA));
  vec3 diffuse = base * (1. - orm.b);
  vec3 specular = mix(vec3(.04), base, orm.b);
  // Bumps that are too small to be seen shorten the mean normal. They roughen the surface, which would else glitter.
  float spread = min(sqrt(pow(orm.g, 4.) + max(.99 - length(bump), 0.)), 1.);

  float grazing = pow(clamp(1. - dot(normal, view), 0., 1.), 5.);
  vec3 mirrored = mix(specular, max(vec3(1. - orm.g), specular), grazing);
  vec3 reflection = normalize(mix(reflect(-view, normal), normal, .8 * spread));
  vec3 light = orm.r * ((1. - mirrored) * diffuse * room(normal, 1.) + mirrored * room(reflection, spread));
  // A bump on the far side of the shape is in its shadow, however it leans.
  float key = smoothstep(-.15, .1, dot(frame[2], KEY_DIRECTION));
  float rim = smoothstep(-.15, .1, dot(frame[2], RIM_DIRECTION));
  light += key * KEY_LIGHT * lamp(KEY_DIRECTION, normal, view, diffuse, specular, spread);
  light += rim * RIM_LIGHT * lamp(RIM_DIRECTION, normal, view, diffuse, specular, spread);
  return vec4(light + emission, colour.a);
}

// It leaves a colour as it is up to a knee, and eases what is brighter towards white.
vec3 toneMapped(vec3 light) {
  const float KNEE = .75;
  vec3 excess = max(light - KNEE, 0.);
  return min(light, KNEE) + (1. - KNEE) * excess / (excess + 1. - KNEE);
}

vec3 backdrop(vec2 point) {
  vec2 at = (2. * point - size) / min(size.x, size.y);
  vec2 fromGlow = at - vec2(-.25, .3);
  vec2 fromShadow = (at - vec2(.14, -.84)) / vec2(.62, .11);
  float grey = .035 + .06 * exp(-.6 * dot(fromGlow, fromGlow)) + .025 * smoothstep(.45, 1., -at.y);
  return vec3(grey * (1. - .7 * exp(-dot(fromShadow, fromShadow))));
}

vec3 colourAt(vec2 point) {
  vec3 colour = vec3(0);
  float clear = 1.;
  // The far side shows where the near one is transparent.
  for (float side = -1.; side < 2. && clear > 0.; side += 2.) {
    Hit hit = trace(point, side);
    if (hit.face == 0) break;
    vec4 shaded = shade(hit, point);
    colour += clear * shaded.a * toneMapped(shaded.rgb);
    clear *= 1. - shaded.a;
  }
  return colour + clear * backdrop(point);
}

void main() {
  const vec2 OFFSETS[4] = vec2[](vec2(-.375, .125), vec2(.125, .375), vec2(.375, -.125), vec2(-.125, -.375));
  // Only a pixel with an edge in it is shaded more than once.
  int face = trace(gl_FragCoord.xy + OFFSETS[0], -1.).face;
  int samples = 1;
  for (int at = 1; at < 4; at++) {
    if (trace(gl_FragCoord.xy + OFFSETS[at], -1.).face != face) samples = 4;
  }
  vec3 sum = vec3(0);
  for (int at = 0; at < samples; at++) sum += colourAt(gl_FragCoord.xy + (samples > 1 ? OFFSETS[at] : vec2(0)));
  // Half a level of noise hides the steps of the backdrop.
  float noise = fract(dot(gl_FragCoord.xy, vec2(.7548777, .5698403))) - .5;
  pixel = vec4(pow(sum / float(samples), vec3(1. / GAMMA)) + noise / 255., 1);
}
