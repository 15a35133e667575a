// Materials whose lit pictures can be foretold.

/** A grey dome at the centre, with a red mark above it and a green one to its right. */
export const DOME = `@shader #dome {
  @profile extended;
  @uniform lift: float(0, 1, 1);
  @let across: float(uv_u - .5);
  @let up: float(uv_v - .5);
  @let above: float(step(.2, up) * step(abs(across), .1));
  @let beside: float(step(.2, across) * step(abs(up), .1));
  @fragment {
    color: mix(mix(#999, #f00, above), #0f0, beside);
    height: lift * clamp(1 - 40 * (across * across + up * up), 0, 1);
    relief: .05;
    roughness: .9;
  }
}
`;

export const material = (fields, declarations = "") =>
  `@shader #sample {\n  @profile extended;\n  ${declarations}\n  @fragment { ${fields} }\n}\n`;

export const EVERY_MAP = material(
  `color: mix(#248, #fa3, uv_u); height: uv_v * gain; roughness: gain; metallic: uv_u; occlusion: uv_v;
    emission: mix(#000, #300, time / 2);`,
  "@loop 2;\n  @uniform gain: float(0, 1, .5);",
);

/** The red, green and blue at a point, given as shares of the sides from the top left. */
export function colourAt({ width, height, data }, x, y) {
  const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
  return [...data.slice(at, at + 3)];
}

/** Which channel is much the strongest, if any is. */
export function hueOf([red, green, blue]) {
  if (red > 1.5 * Math.max(green, blue)) return "red";
  if (green > 1.5 * Math.max(red, blue)) return "green";
  return blue > 1.5 * Math.max(red, green) ? "blue" : "grey";
}
