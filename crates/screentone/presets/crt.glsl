// A filter: an old television's curved glass, scan lines and glowing phosphors.
// @slider curve 0 1 .35
// @slider lines 60 540 180 1
// @slider scan 0 1 .6
// @slider glow 0 1 .3
uniform float curve, lines, scan, glow;

// The picture as light. Its edge is kept from wrapping round.
vec3 light(vec2 uv, float blur) {
  vec2 margin = .5 * exp2(blur) / iChannelResolution[0].xy;
  vec3 colour = textureLod(iChannel0, clamp(uv, margin, 1. - margin), blur).rgb;
  return colour * colour;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 centred = 2. * pixel / iResolution.xy - 1.;
  centred *= 1. + curve * .2 * centred.yx * centred.yx;
  vec2 uv = .5 + .5 * centred;

  // The three guns do not quite meet. A picture that is larger than the screen is read from a smaller copy.
  float blur = max(log2(iChannelResolution[0].y / iResolution.y), 0.);
  vec2 stray = vec2(.0012 * centred.x, 0);
  vec3 beam = vec3(light(uv + stray, blur).r, light(uv, blur).g, light(uv - stray, blur).b);

  // A line needs three pixels, or it would beat against them. A bright one is wider than a dim one.
  float count = min(lines, iResolution.y / 3.);
  beam *= 1. - scan * (1. - .5 * min(beam, 1.)) * cos(6.2832 * uv.y * count);

  // Stripes of red, green and blue phosphor, which together take away no light.
  float pitch = 3. * max(floor(iResolution.y / 540.), 1.);
  beam *= 1. + .35 * scan * cos(6.2832 * (pixel.x / pitch - vec3(0, 1, 2) / 3.));

  beam += glow * .5 * light(uv, log2(iChannelResolution[0].y / 45.));
  beam *= 1. - .25 * dot(centred * centred, centred * centred);

  // The glass has round corners.
  vec2 past = (abs(centred) - 1.) * iResolution.xy / iResolution.y + .08;
  float outside = length(max(past, 0.)) - .08;
  colour = vec4(sqrt(beam) * clamp(.5 - outside * iResolution.y * .25, 0., 1.), 1);
}
