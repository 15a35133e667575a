// Small shaders and pictures for the tests of other hosts.

export const isf = (header, body, globals = "") =>
  `/*${JSON.stringify(header)}*/\n${globals}\nvoid main() { ${body} }\n`;

/** A filter with an input of each type. */
export const FILTER = isf(
  {
    INPUTS: [
      { NAME: "inputImage", TYPE: "image" },
      { NAME: "gain", TYPE: "float", MIN: 0, MAX: 2, DEFAULT: 1 },
      { NAME: "mode", TYPE: "long", VALUES: [30, 10, 20], LABELS: ["high", "low", "middle"], DEFAULT: 10 },
      { NAME: "tint", TYPE: "color", DEFAULT: [1, 0.5, 0, 0.25] },
      { NAME: "centre", TYPE: "point2D", MIN: [0, 0], MAX: [1, 1], DEFAULT: [0.123, 0.5] },
      { NAME: "invert", TYPE: "bool", DEFAULT: false },
    ],
  },
  `vec2 uv = isf_FragNormCoord;
  vec3 read = gain * IMG_NORM_PIXEL(inputImage, 1.5 * uv - centre).rgb;
  gl_FragColor.rgb = uv.y < .2 ? tint.rgb * tint.a : uv.y < .4 ? vec3(float(mode) / 40., centre) : invert ? 1. - read : read;
  gl_FragColor.a = 1.;`,
);

/** Its red counts the frames in which the event was true. */
export const TALLY = isf(
  { INPUTS: [{ NAME: "bump", TYPE: "event" }], PASSES: [{ TARGET: "sum", PERSISTENT: true }] },
  "gl_FragColor = IMG_THIS_PIXEL(sum) + vec4(bump ? 1. / 255. : 0., 0., 0., 1.);",
);

export const LIFTED = {
  "a.fs": isf({ INPUTS: [] }, "gl_FragColor = vec4(lift, 0.25, 1.);", "varying vec2 lift;"),
  "a.vs": "varying vec2 lift;\nvoid main() { isf_vertShaderInit(); lift = 0.5 * isf_FragNormCoord.yx; }\n",
};

export const TRANSITION = `uniform float softness; // = 0.25
vec4 transition(vec2 uv) {
  return mix(getToColor(uv), getFromColor(uv), smoothstep(-softness, softness, uv.x - progress));
}
`;

export const SANDBOX = `uniform vec2 mouse, resolution;
void main() { gl_FragColor = vec4(mouse, gl_FragCoord.x / resolution.x, 1.); }
`;

/** A Radiance file of 4×2 pixels, whose channels run up to 4. */
export const HDR = Buffer.concat([
  Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"),
  Buffer.from([...Array(8).keys()].flatMap((at) => [255 - 30 * at, 128 + 16 * at, 20 * at, 130])),
]);

/** Red and green above, blue and white below. */
export const TGA = Buffer.from([
  ...[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 24, 0],
  ...[255, 0, 0, 255, 255, 255, 0, 0, 255, 0, 255, 0],
]);
