// A ball on a floor, by ray marching.
float scene(vec3 p) {
  float ball = length(p) - 1.;
  return min(ball, p.y + 1.);
}

void mainImage(out vec4 colour, vec2 pixel) {
  vec2 uv = 2. * pixel - iResolution.xy;
  vec3 ray = normalize(vec3(uv / iResolution.y, 1.8));
  vec3 p = vec3(0, .1, -3);
  for (int i = 0; i < 99; i++) {
    float gap = scene(p);
    if (gap < .002 || p.z > 9.) break;
    p += gap * ray;
  }
  float light = scene(p + vec3(-.05, .07, -.05)) / .1;
  vec3 lit = clamp(light, .1, 1.) * vec3(.9, .6, .25);
  float fog = smoothstep(0., 8., p.z);
  colour = vec4(mix(lit, vec3(.1, .15, .2), fog), 1);
}
