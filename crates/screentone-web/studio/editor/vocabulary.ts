// The words of each language. `#{name}` in a template is a place to fill in.

import { PROVIDED } from "./provided.ts";

export interface Vocabulary {
  keywords: string[];
  types: string[];
  /** What each is. */
  inputs: Record<string, string>;
  /** The parameters of each. */
  functions: Record<string, string>;
  declarations: string[];
  /** Those that stand in a comment. */
  directives: string[];
}

/** From pairs of a text and the names that it goes with. */
function table(...groups: [string, string][]): Record<string, string> {
  return Object.fromEntries(groups.flatMap(([text, names]) => names.split(" ").map((name) => [name, text])));
}

export const MATERIAL: Vocabulary = {
  keywords: [],
  types: ["float", "color", "vec2"],
  inputs: {
    uv_u: "0 at the left, 1 at the right",
    uv_v: "0 at the bottom, 1 at the top",
    uv: "extended: both, as a vec2",
    aspect: "extended: width over height",
    time: "extended: seconds, up to the @loop",
    ...table(["extended: a constant", "pi tau"]),
  },
  functions: table(
    ["x", "sin cos fract radians abs"],
    ["a, b", "min max"],
    ["x, low, high", "clamp"],
    ["a, b, t", "mix"],
    ["edge0, edge1, x", "smoothstep"],
    ["x, 2 to 8", "pow"],
    ["red, green, blue", "rgb"],
    // Those of the extended profile.
    ["x", "sqrt floor round sign exp log"],
    ["edge, x", "step aastep"],
    ["x, y", "mod"],
    ["y, x", "atan2"],
    ["p", "length"],
    ["p, q", "dot"],
    ["p, angle", "rotate"],
    ["p, period", "hash noise fbm voronoi"],
    ["x, edge, below, otherwise", "select"],
    ["a, b, t", "mix_oklab"],
    ["t, colors…", "ramp"],
  ),
  declarations: [
    "@uniform #{name}: float(#{min}, #{max}, #{default});",
    "@let #{name}: float(#{value});",
    "@fn #{name}(x: float(#{min}, #{max})): float(#{body});",
    "@fragment { color: #{value}; }",
    "@profile extended;",
    "@loop #{seconds};",
  ],
  directives: ["@step #{name} #{step}"],
};

export const GLSL: Vocabulary = {
  keywords: `const uniform varying in out inout lowp mediump highp precision invariant struct layout flat true false
    if else for while do switch case default break continue return discard`.split(/\s+/),
  types: [
    ..."void bool int uint float sampler2D sampler3D samplerCube".split(" "),
    ...["vec", "ivec", "uvec", "bvec", "mat", "mat2x", "mat3x", "mat4x"].flatMap((stem) =>
      [2, 3, 4].map((n) => stem + n),
    ),
  ],
  inputs: {
    ...PROVIDED,
    ...table(
      ["vec4", "gl_FragCoord gl_FragColor"],
      ["ISF: float", "TIME TIMEDELTA"],
      ["ISF: int", "FRAMEINDEX PASSINDEX"],
      ["ISF: vec2", "RENDERSIZE isf_FragNormCoord"],
      ["ISF: vec4", "DATE"],
      ["Ghostty: float", "iTimeCursorChange"],
      ["Ghostty: vec4", "iCurrentCursor iPreviousCursor iCurrentCursorColor iPreviousCursorColor"],
    ),
  },
  functions: table(
    ["x", "radians degrees sin cos tan asin acos sinh cosh tanh asinh acosh atanh exp log exp2 log2 sqrt inversesqrt"],
    ["x", "abs sign floor trunc round roundEven ceil fract isnan isinf length normalize dFdx dFdy fwidth any all not"],
    ["x", "floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat packSnorm2x16 packUnorm2x16 packHalf2x16"],
    ["bits", "unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16"],
    ["matrix", "transpose determinant inverse"],
    ["a, b", "min max distance dot cross matrixCompMult outerProduct equal notEqual"],
    ["a, b", "lessThan lessThanEqual greaterThan greaterThanEqual"],
    ["x, y", "pow mod"],
    ["y, x", "atan"],
    ["x, out whole", "modf"],
    ["x, low, high", "clamp"],
    ["a, b, t", "mix"],
    ["edge, x", "step"],
    ["edge0, edge1, x", "smoothstep"],
    ["incident, normal", "reflect"],
    ["incident, normal, eta", "refract"],
    ["normal, incident, reference", "faceforward"],
    ["sampler, uv", "texture textureProj"],
    ["sampler, uv, level", "textureLod"],
    ["sampler, uv, offset", "textureOffset"],
    ["sampler, uv, dx, dy", "textureGrad"],
    ["sampler, xy, level", "texelFetch"],
    ["sampler, level", "textureSize"],
    // Those of ISF, gl-transitions and twigl.
    ["image", "IMG_THIS_PIXEL IMG_THIS_NORM_PIXEL IMG_SIZE"],
    ["image, xy", "IMG_PIXEL"],
    ["image, uv", "IMG_NORM_PIXEL"],
    ["uv", "getFromColor getToColor"],
    ["p", "fsnoise snoise2D snoise3D snoise4D"],
    ["angle", "rotate2D"],
    ["angle, axis", "rotate3D"],
  ),
  declarations: ["mainImage (out vec4 fragColor, in vec2 fragCoord) {\n\t#{}\n}"],
  directives: [
    "@slider #{name} #{min} #{max} #{default}",
    "@select #{name} 0 #{first} #{second}",
    "@loop #{seconds}",
    '@glyph #{name} "#{text}"',
    '@sdf #{name} "#{text}"',
    '@tileset #{name} "#{characters}"',
  ],
};
