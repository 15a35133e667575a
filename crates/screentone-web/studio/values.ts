// Which of the user's values a new source takes.

import type { Bundle, Values } from "../player/bundle.ts";
import type { Chosen } from "./api.ts";

export class OutOfRange extends Error {}

/**
 * The values that the user has set and that a bundle still has a control for. It throws if one is out of range,
 * unless told to clamp. Every other control follows its default.
 */
export function valuesFor(chosen: ReadonlyMap<string, Chosen>, bundle: Bundle, clamps: boolean): Values {
  const values: Values = new Map();
  const errors: string[] = [];
  for (const { name, type, slider, values: listed, default: first } of bundle.controls) {
    const value = chosen.get(name);
    if (value?.type !== type || value.numbers.length !== first.length) continue;
    const { numbers, isPlayed } = value;
    // An option that is gone has no nearest one.
    if (listed && !numbers.every((number) => listed.includes(number))) continue;
    const within = numbers.map((number) => (slider ? Math.min(Math.max(number, slider.min), slider.max) : number));
    if (slider && within.some((number, at) => number !== numbers[at])) {
      if (isPlayed) continue;
      errors.push(`\`${name}\` is ${numbers}, outside its new range [${slider.min}, ${slider.max}]`);
    }
    values.set(name, within);
  }
  if (errors.length > 0 && !clamps) throw new OutOfRange(`${errors.join("; ")}.`);
  return values;
}

/** The lines that say something, without their indentation. */
export function linesOf(source: string): Set<string> {
  const lines = source.split("\n").map((line) => line.trim());
  return new Set(lines.filter((line) => /\w/.test(line)));
}

/** Whether one text is an edit of the other, and not something else written in its place. */
export function areRelated(one: string, other: string): boolean {
  const ours = linesOf(one);
  const theirs = linesOf(other);
  const shared = [...ours].filter((line) => theirs.has(line));
  return 2 * shared.length > Math.min(ours.size, theirs.size);
}
