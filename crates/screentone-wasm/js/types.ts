// The data that the API takes and gives. What it takes is typed loosely, so that plain literals fit, and is
// checked when it is called. What it gives is deeply frozen.

/** An error in a source. */
export interface Diagnostic {
  readonly code: "SYNTAX" | "TYPE" | "RANGE" | "BUDGET" | "INPUT";
  readonly message: string;
  /** `source.slice(start, end)` is the place. */
  readonly start: number;
  readonly end: number;
  /** Explanations and fixes. */
  readonly hints: readonly string[];
}

export type CompileResult =
  | { readonly ok: true; readonly material: MaterialIR }
  | { readonly ok: false; readonly diagnostics: readonly [Diagnostic, ...Diagnostic[]] };

/** A compiled material. Its `source` is the authority: an IR that was edited in any other way is refused. */
export interface MaterialIR {
  readonly format: string;
  readonly version: number;
  readonly profile: string;
  readonly source: string;
  readonly shaderId: string;
  readonly uniforms: readonly MaterialUniform[];
  readonly expression: MaterialNode;
}

/** The base profile has only floats. A colour's three numbers are as a display takes them, and a choice counts from 0. */
export type MaterialUniform = Readonly<
  { name: string; min: number; max: number } & (
    | { type: "float" | "int"; default: number }
    | { type: "choice"; default: number; options: readonly string[] }
    | { type: "color"; default: Rgb }
  )
>;

/** The floats that an extended material's fragment may give besides its alpha. */
export type MaterialField = "height" | "relief" | "roughness" | "metallic" | "occlusion";

export type Rgb = readonly [red: number, green: number, blue: number];

export type MaterialNode = Readonly<
  | { kind: "float"; type: "float"; value: number }
  | { kind: "color"; type: "color"; hex: string; linear: Rgb }
  | { kind: "uniform" | "input"; type: "float"; name: string }
  | { kind: "unary"; type: "float"; operator: "+" | "-"; value: MaterialNode }
  | { kind: "binary"; type: "float"; operator: "+" | "-" | "*"; left: MaterialNode; right: MaterialNode }
  | { kind: "call"; type: "float" | "color"; name: string; args: readonly MaterialNode[] }
  // All of an extended material, which has no nodes.
  | { kind: "source"; type: "color"; alpha: boolean; period: number | null }
>;

/** A colour is three numbers from 0 to 1, or `#RRGGBB`. A choice is a number or the name of an option. */
export type UniformValues = Readonly<Record<string, number | Rgb | string>>;

/** A material in GLSL ES 3.00, for a host to put in its own fragment shader. */
export interface LoweredMaterial {
  /** A `vec3` in linear light. */
  readonly expression: string;
  readonly uniformDeclarations: string;
  readonly uniformLayout: readonly (MaterialUniform & { readonly glslName: string })[];
  readonly inputDeclarations: string;
  /** The extended profile has these. The functions go after the other declarations. */
  readonly functionDeclarations?: string;
  readonly alphaExpression?: string;
  /** A `float` for each further field of the fragment, and a `vec3` for the emission. */
  readonly mapExpressions?: Readonly<Partial<Record<MaterialField | "emission", string>>>;
  /** The `sampler2D` of each image, if there are any. */
  readonly imageLayout?: readonly { readonly name: string; readonly glslName: string }[];
}

export interface SampleRequest {
  readonly material: MaterialIR;
  /** Uniforms that are left out take their defaults. */
  readonly uniforms: UniformValues;
  /** Two numbers within ±1000; in the extended profile, from 0 to 1. */
  readonly uv: readonly number[];
  /** For the extended profile: seconds, 0 by default, and width over height, 1 by default. */
  readonly time?: number;
  readonly aspect?: number;
}

/** A material's colour at one point, with all that it was worked out from. */
export interface Sample {
  readonly format: string;
  readonly version: number;
  readonly profile: string;
  readonly colorSpace: string;
  readonly uvUnit: string;
  /** The extended profile has these. */
  readonly alpha?: number;
  readonly time?: number;
  readonly aspect?: number;
  /** It has each of these that its fragment gives. */
  readonly height?: number;
  readonly relief?: number;
  readonly roughness?: number;
  readonly metallic?: number;
  readonly occlusion?: number;
  readonly emission?: Rgb;
  readonly source: string;
  readonly material: MaterialIR;
  /** Every declared uniform. */
  readonly uniforms: UniformValues;
  readonly uv: readonly [u: number, v: number];
  readonly linearRGB: Rgb;
}

export interface Scene {
  readonly format: string;
  readonly version: number;
  readonly id: string;
  readonly coordinateSystem: string;
  readonly positionUnit: string;
  readonly background: readonly number[];
  readonly camera: SceneCamera;
  readonly geometries: readonly SceneGeometry[];
  readonly materials: readonly SceneMaterial[];
  readonly nodes: readonly SceneNode[];
}

export interface SceneCamera {
  readonly eye: readonly number[];
  readonly target: readonly number[];
  readonly up: readonly number[];
  readonly fovYDegrees: number;
  readonly near: number;
  readonly far: number;
}

export interface SceneGeometry {
  readonly format: string;
  readonly version: number;
  readonly id: string;
  readonly coordinateSystem: string;
  readonly positionUnit: string;
  readonly winding: string;
  readonly positions: readonly number[];
  readonly normals: readonly number[];
  readonly uvs: readonly number[];
  readonly indices: readonly number[];
}

export interface SceneMaterial {
  readonly id: string;
  readonly type: string;
  readonly colorSpace: string;
  readonly color: readonly number[];
}

export interface SceneNode {
  readonly id: string;
  /** `group`, or `mesh`, which alone has `geometryId` and `materialId`. */
  readonly type: string;
  readonly parentId: string | null;
  readonly translation: readonly number[];
  readonly rotationXYZW: readonly number[];
  readonly scale: readonly number[];
  readonly visible: boolean;
  readonly geometryId?: string;
  readonly materialId?: string;
}

export interface Binding {
  readonly material: MaterialIR;
  readonly uniforms: UniformValues;
}

export interface MaterialBindings {
  readonly format: string;
  readonly version: number;
  readonly sceneId: string;
  readonly bindings: readonly (Binding & { readonly materialId: string })[];
}

export interface PreparedBindings {
  /** `draws` has the meshes that are visible along with all their ancestors. */
  readonly scene: Scene & { readonly draws: readonly Required<SceneNode>[] };
  readonly materialBindings: MaterialBindings;
  /** With a value for every declared uniform. */
  readonly resolvedBindings: readonly { readonly materialId: string; readonly binding: Binding }[];
  readonly loweredBindings: readonly { readonly materialId: string; readonly lowered: LoweredMaterial }[];
}

/** `<screentone-view>`. */
export interface ScreentoneViewElement extends HTMLElement {
  /** A material, compiled in the page. It takes the place of `src`. */
  source: string;
  /** The URL of a bundle, or of a material in a `.tone` file. */
  src: string;
  /** The parsed bundle, or `null`. Setting it takes the place of `source` and `src`. */
  bundle: unknown;
  uniforms: Record<string, unknown>;
  controls: boolean;
  paused: boolean;
  /** In seconds. */
  time: number;
  theme: string;
  play(): void;
  pause(): void;
}

declare global {
  // This lets a project without the DOM's types import the package.
  interface HTMLElement {}
  interface HTMLElementTagNameMap {
    "screentone-view": ScreentoneViewElement;
  }
}
