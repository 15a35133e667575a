
// ---- The ink ----

// The colour of paper that has this much ink. One bit holds only black and white, so the darker of the two becomes
// black there, however light it is.
vec3 printed(float inked) {
  if (iBitDepth != 1) return mix(paper, ink, inked);
  bool isInkDarker = dot(ink - paper, vec3(.2126, .7152, .0722)) <= 0.;
  return vec3(isInkDarker ? 1. - inked : inked);
}
