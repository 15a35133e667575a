// A line of text that stays crisp at any size.
// @sdf greeting "Hello, world!"
// @slider zoom .2 8 .9
// @slider weight -.2 .2 0
uniform sampler2D greeting;
uniform float greetingAspect, zoom, weight;

void mainImage(out vec4 colour, in vec2 pixel) {
  // At a zoom of 1 the text just fits in the picture.
  float height = zoom * min(iResolution.y, iResolution.x / greetingAspect);
  vec2 uv = .5 + (pixel - .5 * iResolution.xy) / (height * vec2(greetingAspect, 1));

  // The field is 0.5 on the outline. Dividing by its change over a pixel gives pixels from the edge.
  float field = texture(greeting, uv).a - .5 + weight;
  float ink = clamp(.5 + field / max(fwidth(field), 1e-4), 0., 1.);

  colour = vec4(mix(iBackground, iAccent, ink), 1);
}
