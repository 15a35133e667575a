// Lights a material's colour, normal and orm maps from the upper left, for the manual's pictures.
void mainImage(out vec4 colour, vec2 pixel) {
  vec2 uv = pixel / iResolution.xy;
  vec3 base = pow(texture(iChannel0, uv).rgb, vec3(2.2));
  vec3 normal = normalize(2. * texture(iChannel1, uv).rgb - 1.);
  vec3 orm = texture(iChannel2, uv).rgb;

  vec3 sun = normalize(vec3(-.5, .55, .67));
  float facing = max(dot(normal, normalize(sun + vec3(0, 0, 1))), 0.);
  float spread = pow(orm.g, 4.);
  float highlight = spread / (4. * pow(facing * facing * (spread - 1.) + 1., 2.));
  vec3 direct = 1.15 * base * (1. - orm.b) + highlight * mix(vec3(.04), base, orm.b);
  vec3 ambient = .35 * base * orm.r * (.7 + .3 * normal.z);
  colour = vec4(pow(direct * max(dot(normal, sun), 0.) + ambient, vec3(1. / 2.2)), 1);
}
