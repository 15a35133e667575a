// A visualiser: the spectrum of a sound as bars, from the bass on the left, over their reflection.
// @slider count 8 96 40 1
// @slider gain .5 2 1
#iChannel0 "sound"
#iChannel0::WrapMode "Clamp"
uniform float count, gain;

// The level of one bar. The ear hears ratios, so each bar covers more of the spectrum than the one before.
float level(float bar) {
  float loudest = 0.;
  for (int tap = 0; tap < 4; tap++) {
    float along = (bar + float(tap) / 4.) / count;
    loudest = max(loudest, texture(iChannel0, vec2(.004 * pow(200., along), .25)).r);
  }
  // Music has less treble than bass, so the right side is lifted.
  return clamp(gain * pow(loudest, mix(3., 1.4, bar / count)), .008, 1.);
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 uv = pixel / iResolution.xy;
  float across = (uv.x - .06) / .88 * count;
  float height = (uv.y - .26) / .62;
  float bar = clamp(floor(across), 0., count - 1.);
  float top = level(bar);

  float sides = clamp(.5 + (.36 - abs(across - bar - .5)) * iResolution.x * .88 / count, 0., 1.);
  float lit = sides * clamp(.5 + (top - abs(height)) * iResolution.y * .62, 0., 1.);
  vec3 paint = mix(iAccent * .75, mix(iAccent, vec3(1), .75), abs(height));
  float shown = height < 0. ? .3 * max(1. + 2.6 * height, 0.) : 1.;
  vec3 sky = iBackground + iAccent * .14 * level(count * .1) * exp(-3. * abs(height));
  colour = vec4(mix(sky, paint, lit * shown), 1);
}
