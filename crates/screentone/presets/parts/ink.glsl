
// ---- The ink ----

// These are the weights of BT.709, arranged so that a grey stays exact.
float luma(vec3 rgb) {
  return rgb.g + .2126 * (rgb.r - rgb.g) + .0722 * (rgb.b - rgb.g);
}

// The colour of paper that has this much ink. With `--alpha` the paper is clear.
vec4 printed(float inked) {
  // One bit cannot hold other colours than black and white, so the picture is then a plate, on which ink is black.
  bool isPlate = iBitDepth == 1 && !(ink == vec3(1) && paper == vec3(0));
  return vec4(isPlate ? vec3(1. - inked) : mix(paper, ink, inked), inked);
}
