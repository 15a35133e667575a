
// ---- The photo ----

// The photo's colour and alpha at this pixel. It keeps its shape, and is centred on the page.
vec4 photo() {
  vec2 texels = max(iChannelResolution[0].xy, 1.);
  vec2 ratios = texels / iResolution.xy;
  float texelsPerPixel = fit == 0 ? min(ratios.x, ratios.y) : max(ratios.x, ratios.y);
  vec2 uv = .5 + (gl_FragCoord.xy - .5 * iResolution.xy) * texelsPerPixel / texels;
  // A photo that is finer than the page is read from a smaller copy.
  float level = max(log2(texelsPerPixel / iPixelScale.x), 0.);
  vec2 margin = min(.5 * exp2(ceil(level)) / texels, .5);
  vec4 colour = clamp(textureLod(iChannel0, clamp(uv, margin, 1. - margin), level), 0., 1.);
  bool isOutside = any(greaterThan(abs(uv - .5), vec2(.5)));
  return isOutside ? vec4(0) : colour;
}
