// Shaders of several passes, for the player's tests and the studio's.

import { PNG } from "pngjs";
import { glsl } from "./fixture.ts";

export const own = (channel = 0) => `texelFetch(iChannel${channel}, ivec2(p), 0)`;

/** Red is 1 more than the number of the frame, in levels, and green is the sum of `gain`. */
export const COUNTER = {
  "a.glsl": glsl(`o = ${own()} / 255.;`, '#iChannel0 "file://count.glsl"'),
  "count.glsl": glsl(
    `o = ${own()} + vec4(1, gain, 0, 0);`,
    '#iChannel0 "self"\n#iUniform float gain = 1.0 in { 0.0, 3.0 } step 1.0',
  ),
};

const BUFFER_IDS = { A: "4dXGR8", B: "XsXGR8", C: "4sXGR8", D: "XdfGR8" };

export const buffer = (letter, sampler = {}) => ({ type: "buffer", id: BUFFER_IDS[letter], sampler });

/** In the site's shape. `tabs` has the code and the inputs of Common, Image, Sound and A to D. */
export function shadertoy(id, name, tabs) {
  const renderpass = Object.entries(tabs).map(([tab, [code, ...inputs]]) => ({
    type: tab in BUFFER_IDS ? "buffer" : tab.toLowerCase(),
    code,
    inputs: inputs.map((input, channel) => ({ ...input, channel })),
    outputs: [{ id: BUFFER_IDS[tab] }],
  }));
  return { ver: "0.1", info: { id, name, username: "someone" }, renderpass };
}

/** A and B each read the other, so the picture shows their order. A drifts, and holds values far outside 0 to 1. */
export const ORDERED = shadertoy("abc123", "In order", {
  Image: [glsl(`o = vec4(${own()}.x / 64., ${own(1)}.x / 64., fract(${own()}.y / 1e5), 1);`), buffer("A"), buffer("B")],
  Common: ["#define STEP 1."],
  A: [
    glsl(`o.x = ${own(1)}.x + STEP;
  o.y = iFrame == 0 ? -3e4 * floor(p.x / 8.) : texture(iChannel0, (p - vec2(2, 0)) / iResolution.xy).y + 999. * iTime;`),
    buffer("A", { filter: "nearest", wrap: "repeat" }),
    buffer("B"),
  ],
  B: [glsl(`o = ${own()} + STEP;`), buffer("A")],
});

export function noisePng(width, height, seed) {
  const image = new PNG({ width, height });
  image.data.forEach((_, at) => {
    image.data[at] = (at * 37 + seed * 101) % 251;
  });
  return PNG.sync.write(image);
}

/** The source that version 2 gave a uniform. It had one kind for each of Shadertoy's. */
function sourceInVersion2({ name, formulas }, { rate, mouse = [] }) {
  if (!formulas) return { kind: "control" };
  if (formulas.every((formula) => typeof formula === "number")) return { kind: "fixed", value: formulas };
  if (name === "iFrame") return { kind: "frame", rate, offset: 0 };
  if (name === "iMouse") return { kind: "mouse", start: mouse };
  if (name === "iDate") return { kind: "date", origin: [2000, 0, 1, 0] };
  if (name.endsWith("Aspect")) return { kind: "aspect", channel: name.replace("Aspect", "") };
  if (name === "u_tex0Resolution") return { kind: "size", channel: "u_tex0" };
  return { kind: name[1].toLowerCase() + name.slice(2) };
}

/** A bundle as version 2 stored it. Its images must be upright PNGs. */
export function asVersion2(json) {
  const { halving, images, start, ...bundle } = JSON.parse(json);
  for (const pass of [...bundle.buffers, bundle.image]) {
    pass.fragment = pass.fragment.replace(/#ifdef FILTER_IN_CODE.*#else\n(.*)#endif\n/s, "$1");
    pass.uniforms = pass.uniforms.map((uniform) => {
      const { name, scalar, length } = uniform;
      return { name, scalar, length, source: sourceInVersion2(uniform, start) };
    });
    pass.bytes = undefined;
  }
  const pngs = images.map(({ file, layers }) => ({ png: file, layers }));
  return JSON.stringify({ ...bundle, version: 2, start: { ...start, mouse: undefined }, images: pngs });
}

/** A script for a page whose GPU lacks an extension. Until one is asked for, WebGL behaves as if it did. */
export const without = (name) => `{ const gl = WebGL2RenderingContext.prototype, { getExtension } = gl;
  gl.getExtension = function (name) { return name === "${name}" ? null : getExtension.call(this, name); }; }`;
