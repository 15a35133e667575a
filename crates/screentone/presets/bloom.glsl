// A filter: the brightest parts of the picture spill their light around them.
// @slider strength 0 3 1.2
// @slider threshold 0 1 .35
// @slider reach .1 2 1
uniform float strength, threshold, reach;

// The light above the threshold, on a ring of this radius in heights. Smaller copies of the picture do the blurring.
vec3 halo(vec2 uv, float radius) {
  float blur = max(log2(radius * iChannelResolution[0].y), 0.);
  vec2 margin = min(exp2(blur) / iChannelResolution[0].xy, .5);
  vec3 sum = vec3(0);
  for (int tap = 0; tap < 6; tap++) {
    float angle = radians(60.) * float(tap);
    vec2 offset = radius * vec2(cos(angle) * iResolution.y / iResolution.x, sin(angle));
    vec3 seen = textureLod(iChannel0, clamp(uv + offset, margin, 1. - margin), blur).rgb;
    sum += max(seen * seen - threshold, 0.);
  }
  return sum / 6.;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  vec2 uv = pixel / iResolution.xy;
  vec2 margin = .5 / iChannelResolution[0].xy;
  vec4 picture = texture(iChannel0, clamp(uv, margin, 1. - margin));
  vec3 spilt = strength * (halo(uv, .008 * reach) + halo(uv, .024 * reach) + halo(uv, .07 * reach)) / 2.;
  // Light is added as on film, so that it nears white and never clips.
  colour = vec4(sqrt(1. - (1. - picture.rgb * picture.rgb) * exp(-spilt)), picture.a);
}
