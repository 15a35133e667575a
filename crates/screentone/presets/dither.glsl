// A filter: large pixels in a few levels, with an ordered dither between them.
// @slider rows 40 540 180 1
// @slider levels 2 8 3 1
// @slider saturation 0 1 1
uniform float rows, levels, saturation;
uniform vec3 dark = vec3(.08, .07, .12);
uniform vec3 light = vec3(1, .97, .9);

// The threshold of a place in Bayer's matrix of 8 by 8, between 0 and 1.
float bayer(ivec2 at) {
  int rank = 0;
  for (int bit = 0; bit < 3; bit++) rank = rank << 2 | ((at.x ^ at.y) >> bit & 1) << 1 | at.y >> bit & 1;
  return (float(rank) + .5) / 64.;
}

void mainImage(out vec4 colour, in vec2 pixel) {
  // A whole number of pixels a side keeps every large pixel the same size.
  float side = max(round(iResolution.y / rows), 1.);
  vec2 cell = floor(pixel / side);
  float blur = max(log2(side * iChannelResolution[0].y / iResolution.y) - 1., 0.);
  vec2 margin = .5 * exp2(blur) / iChannelResolution[0].xy;
  vec3 picture = textureLod(iChannel0, clamp((cell + .5) * side / iResolution.xy, margin, 1. - margin), blur).rgb;
  picture = mix(vec3(dot(picture, vec3(.2126, .7152, .0722))), picture, saturation);
  vec3 stepped = floor(picture * (levels - 1.) + bayer(ivec2(cell))) / (levels - 1.);
  colour = vec4(mix(dark, light, stepped), 1);
}
