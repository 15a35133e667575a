// How the parts of a trace are written.

import { passTitle } from "../tabs.ts";
import type { Focus, Hazard, Scope, Value } from "./trace.ts";

/** A 32-bit float needs no more digits than this. */
export const ALL_DIGITS = 9;

function numberText(number: number | null, type: Value["type"], digits: number): string {
  if (number === null) return "NaN";
  if (type === "bool") return String(number !== 0);
  if (type !== "float") return String(number);
  if (!Number.isFinite(Math.fround(number))) return number < 0 ? "-∞" : "∞";
  // The whole part is never rounded, since a pixel's coordinate must keep its half.
  const size = Math.abs(number);
  const needed = size >= 100 && size < 1e6 ? Math.floor(Math.log10(size)) + 2 : 0;
  const rounded = Number(number.toPrecision(Math.max(digits, needed)));
  return size >= 1e9 || (size > 0 && size < 1e-4) ? rounded.toExponential() : String(rounded);
}

/** With `most`, any further components are left out. */
export function valueText({ value, type }: Pick<Value, "value" | "type">, digits: number, most = Infinity): string {
  const numbers = value.slice(0, most).map((number) => numberText(number, type, digits));
  if (value.length > most) numbers.push("…");
  return value.length === 1 ? numbers.join() : `(${numbers.join(", ")})`;
}

export function hasNan({ value }: Value): boolean {
  return value.includes(null);
}

/** What the user calls a file or a pass that the compiler has named. */
export function titleOf(name: string, isOfExport: boolean): string {
  const fileName = name.replace(/^.*[/\\]/, "");
  return isOfExport ? passTitle(fileName.replace(/^.*#/, "")) : fileName;
}

/** What was done, without the pixel that did it. */
export function deedOf({ message }: Hazard): string {
  return message.replace(/, in pixel \d.*/s, "");
}

/** Such as `mainImage › turn 5 of line 11 › scene at line 12`. */
export function pathText(focus: Focus, scope: Scope | undefined): string {
  const steps = focus.pathTo(scope).flatMap((step, at, path) => {
    const outer = path[at - 1];
    if (step.kind === "call") return outer ? `${step.function}, called at line ${step.line}` : step.function;
    return step.kind === "turn" && outer?.kind === "loop" ? `turn ${step.turn} of the loop at line ${outer.line}` : [];
  });
  return steps.join(" › ");
}
