// A visualiser: a sound's wave bent into a glowing ring, which swells with the bass inside rays of its spectrum.
// @slider swing 0 1 .4
// @slider glow 0 1 .5
#iChannel0 "sound"
#iChannel0::WrapMode "Clamp"
uniform float swing, glow;

float spectrum(float along) {
  return texture(iChannel0, vec2(.004 * pow(160., along), .25)).r;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 place = (2. * pixel - iResolution.xy) / min(iResolution.x, iResolution.y);
  float radius = length(place);
  // The two halves mirror each other, so the ring has no seam.
  float around = abs(atan(place.x, -place.y)) / radians(180.);
  float bass = pow(.5 * (spectrum(0.) + spectrum(.12)), 4.);
  float ring = .36 + .1 * bass;

  float gap = radius - ring - swing * .6 * (texture(iChannel0, vec2(around, .75)).r - .5);
  float pixels = abs(gap) / max(length(vec2(dFdx(gap), dFdy(gap))), 1e-6);
  float line = clamp(.5 + iResolution.y / 400. - pixels, 0., 1.);
  float halo = glow * .6 * exp(-22. * abs(gap));

  float ray = floor(around * 48.);
  float reach = ring + .16 + .36 * pow(spectrum(ray / 48.), mix(3., 1.4, ray / 48.));
  float inset = min(min(radius - ring - .15, reach - radius), (.3 - abs(fract(around * 48.) - .5)) * radius * .0654);
  float rays = clamp(.5 + .5 * inset * iResolution.y, 0., 1.);

  vec3 lit = mix(iBackground, iAccent, min(halo + .8 * rays + .15 * bass * exp(-2. * radius), 1.));
  colour = vec4(mix(lit, mix(iAccent, vec3(1), .7), line), 1);
}
