// A compiled shader. `bundle.rs` in the emit crate writes it, and explains each field.

export type Language = "material" | "glsl";
export type Scalar = "float" | "int" | "uint" | "bool";
/** WebGL's numbers for them. */
export type Sampling = [magnify: number, minify: number, wrap: number];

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
  | { kind: "date"; origin: number[] | null }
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
  shape: "flat" | "cube" | "volume";
  kind: "image" | "atlas" | "buffer" | "keyboard" | "unsupported";
  buffer: number | null;
  image: number | null;
  sampling: Sampling | null;
}

export interface Pass {
  name: string;
  fragment: string;
  loops: boolean;
  uniforms: Uniform[];
  channels: Channel[];
}

/** Files that make a picture when each is drawn in its place. */
export interface Drawing {
  size: [number, number];
  parts: { file: string; transform: [number, number, number, number, number, number] }[];
}

/** It has a `file`, which version 2 calls `png`, or else it is a drawing. */
export interface BundledImage extends Partial<Drawing> {
  png?: string;
  file?: string;
  layers: number;
}

export interface Bundle {
  version: number;
  language: Language;
  controls: Control[];
  clock: Clock | null;
  themes: Record<string, Theme>;
  buffers: Pass[];
  feedback: boolean;
  image: Pass;
  halving?: Pass | null;
  images: BundledImage[];
  start: { size: [number, number]; rate: number; time: number; theme: string | null; values: number[][] };
  budget?: number;
  poster?: string | null;
}

/** In the order that they run. */
export function passesOf({ buffers, image }: Bundle): Pass[] {
  return [...buffers, image];
}

/** Those of every pass that come from one of these kinds of source. */
export function uniformsFrom(bundle: Bundle, ...kinds: Source["kind"][]): Uniform[] {
  return passesOf(bundle).flatMap(({ uniforms }) => uniforms.filter(({ source }) => kinds.includes(source.kind)));
}

export function readsKeys(bundle: Bundle | null): boolean {
  return !!bundle && passesOf(bundle).some(({ channels }) => channels.some(({ kind }) => kind === "keyboard"));
}

/** The numbers of each control, by name. */
export type Values = Map<string, number[]>;

export function defaults(bundle: Bundle): Values {
  return new Map(bundle.controls.map((control) => [control.name, control.default]));
}
