// Turns a stored bundle of an earlier version into one of today's.
//
// In version 2 a uniform had a `source` of one of a few kinds in place of formulas. The player allows for the other
// differences where it meets them: an image's `file` was its `png`, there was no `halving`, and the shaders could not
// filter a buffer in their own code.

import { type Bundle, type Formula, type Uniform, uniformsOf } from "./bundle.ts";
import { HALF_STEP } from "./bundle-types.ts";

/** Each kind had only the members that it needed. */
interface Source {
  kind: string;
  value?: number[];
  rate: number;
  offset: number;
  start?: number[];
  origin?: number[] | null;
  channel?: string;
}

function formulasOf({ kind, value, rate, offset, origin, channel }: Source): Formula[] | null {
  const parts = (signal: string, count: number, channel?: string) =>
    [0, 1, 2, 3].slice(0, count).map((part) => [signal, part, channel] as Formula);
  if (kind === "control") return null;
  if (kind === "frame") return [["floor", ["+", ["*", ["time", 0], rate], offset + HALF_STEP]]];
  if (kind === "size") return parts("image", 2, channel);
  if (kind === "aspect") return [["/", ...parts("image", 2, channel)] as Formula];
  if (kind === "resolution") return [...parts("size", 2), 1];
  if (kind === "channelResolution") return [0, 1, 2, 3].flatMap((at) => parts("image", 3, `iChannel${at}`));
  // This origin stood for a date that nobody had set.
  if (origin && `${origin}` !== "2000,0,1,0")
    return origin.map((part, at) => (at === 3 ? ["+", ["time", 0], part] : part));
  // The kinds that had no fixed value were named as today's signals are.
  return value ?? parts(kind, 4);
}

/** Returns a copy, since a page may have given the element an object of its own. */
export function upgraded(stored: Bundle): Bundle {
  const bundle = JSON.parse(JSON.stringify(stored)) as Bundle;
  for (const uniform of uniformsOf(bundle) as (Uniform & { source: Source })[]) {
    uniform.formulas = formulasOf(uniform.source);
    uniform.hovers = uniform.name === "u_mouse";
    bundle.start.mouse ??= uniform.source.start;
  }
  return bundle;
}
