// A compiled shader. `bundle.rs` in the emit crate writes it, and explains each field.

export type Language = "material" | "glsl";
export type Scalar = "float" | "int" | "uint" | "bool";
export type Filter = "nearest" | "linear" | "mipmap";
export type Wrap = "clamp" | "repeat" | "mirror";

export interface Control {
  name: string;
  type: string;
  scalar: Scalar;
  default: number[];
  slider: { min: number; max: number; step: number } | null;
  options: string[];
}

export type Clock = { kind: "control"; name: string; rate: number } | { kind: "time"; period: number | null };

export interface Theme {
  accent: number[];
  background: number[];
}

export type Source =
  | { kind: "fixed"; value: number[] }
  | { kind: "frame"; rate: number; offset: number }
  | { kind: "mouse"; start: number[] }
  | { kind: "date"; origin: number[] }
  | { kind: "size" | "aspect"; channel: string }
  | { kind: "control" | "resolution" | "time" | "channelResolution" | keyof Theme };

export interface Uniform {
  name: string;
  scalar: Scalar;
  length: number;
  source: Source;
}

export interface Channel {
  name: string;
  kind: "image" | "atlas" | "unsupported";
  image: { png: string; filter: Filter; wrap: Wrap } | null;
}

export interface Pass {
  fragment: string;
  loops: boolean;
  uniforms: Uniform[];
  channels: Channel[];
}

export interface Bundle {
  version: number;
  language: Language;
  controls: Control[];
  clock: Clock | null;
  themes: Record<string, Theme>;
  image: Pass;
  start: { size: [number, number]; time: number; theme: string | null; values: number[][] };
  budget?: number;
  poster?: string | null;
}

/** The numbers of each control, by name. */
export type Values = Map<string, number[]>;

export function defaults(bundle: Bundle): Values {
  return new Map(bundle.controls.map((control) => [control.name, control.default]));
}
