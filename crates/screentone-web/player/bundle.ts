// Questions about a compiled shader. Its types are generated from the Rust that writes it.

import type { Bundle, Channel, Image, Pass, Signal, Uniform } from "./bundle-types.ts";

export type * from "./bundle-types.ts";

/** WebGL's numbers for the magnifying filter, the minifying filter and the wrap. */
export type Sampling = NonNullable<Channel["sampling"]>;

/** Files that make a picture when each is drawn in its place. */
export type Drawing = Extract<Image, { parts: unknown }>;

/** In the order that they run. */
export function passesOf({ buffers, image }: Bundle): Pass[] {
  return [...buffers, image];
}

export function uniformsOf(bundle: Bundle): Uniform[] {
  return passesOf(bundle).flatMap(({ uniforms }) => uniforms);
}

/** The uniforms of every pass that depend on a signal. */
export function readersOf(bundle: Bundle, signal: Signal): Uniform[] {
  return uniformsOf(bundle).filter(({ formulas }) => JSON.stringify(formulas).includes(`["${signal}",`));
}

export function readsKeys(bundle: Bundle | null): boolean {
  return !!bundle && passesOf(bundle).some(({ channels }) => channels.some(({ kind }) => kind === "keyboard"));
}

/** The numbers of each control, by name. */
export type Values = Map<string, number[]>;

export function defaults(bundle: Bundle): Values {
  return new Map(bundle.controls.map((control) => [control.name, control.default]));
}
