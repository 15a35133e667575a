// Turns what a page writes into the numbers of a control, by the rules of `--set`.

import type { Control } from "../player/bundle.ts";
import { colourOf, errorIn } from "../player/widgets.ts";

export type Value = number | boolean | number[] | boolean[];

/** The attributes that the element gives a meaning to, and those of HTML that `HTMLElement` has no property for. */
const TAKEN =
  /^(class|exportparts|id|is|item(id|prop|ref|scope|type)|part|role|slot|controls|paused|poster|source|src|theme|time|uniforms)$/;
/** Of the texts that have only these characters, `Number` reads just the decimal numbers. */
const DECIMAL = /^[-+.\de]+$/i;

/** `NaN` unless the text is a decimal number. */
export function decimal(text: string): number {
  return DECIMAL.test(text.trim()) ? +text : Number.NaN;
}

/** The control that an attribute sets. HTML has put its name in lower case. */
export function controlOf(attribute: string, controls: Control[]): Control | undefined {
  const members = Object.entries(Object.getOwnPropertyDescriptors(HTMLElement.prototype));
  const isGlobal = members.some(([name, { set }]) => set && name.toLowerCase() === attribute);
  if (isGlobal || TAKEN.test(attribute)) return undefined;
  const alike = controls.filter(({ name }) => name.toLowerCase() === attribute);
  return alike.length === 1 ? alike[0] : alike.find(({ name }) => name === attribute);
}

function ofText(text: string, control: Control): number[] {
  const { scalar, options, values = [...options.keys()] } = control;
  if (options.includes(text)) return [values[options.indexOf(text)] as number];
  // An attribute with no value is true, as in HTML.
  const numeric = scalar === "bool" ? (text || "1").replace(/\btrue\b/g, "1").replace(/\bfalse\b/g, "0") : text;
  return colourOf(text, control) ?? numeric.split(",").map(decimal);
}

/** Throws if the control cannot take the value. Nothing is clamped. */
export function numbersOf(value: unknown, control: Control): number[] {
  const number = (item: unknown) => (typeof item === "number" || typeof item === "boolean" ? +item : Number.NaN);
  const items = Array.isArray(value) || ArrayBuffer.isView(value) ? [...(value as unknown[])] : [value];
  const numbers = typeof value === "string" ? ofText(value.trim(), control) : items.map(number);
  const problem = errorIn(control, numbers);
  if (!problem && control.values?.includes(numbers[0] as number) !== false) return numbers;
  const usual = control.type === "bool" ? "Write true or false." : problem;
  const advice = control.options.length > 0 ? `The choices are ${control.options.join(", ")}.` : usual;
  throw new Error(`${control.name} cannot be “${String(value)}”. ${advice}`);
}

/** As a property gives it. */
export function asValue(numbers: number[], { scalar }: Control): Value | undefined {
  const items = scalar === "bool" ? numbers.map(Boolean) : [...numbers];
  return items.length === 1 ? items[0] : items;
}

/** The names and values in the `uniforms` attribute, which holds what a `--values` file does. */
export function membersOf(json: string | null): Map<string, unknown> {
  let members: unknown;
  try {
    members = JSON.parse(json ?? "{}");
  } catch {}
  if (!members || typeof members !== "object" || Array.isArray(members)) {
    throw new Error("uniforms must be a JSON object.");
  }
  return new Map(Object.entries(members).filter(([name]) => name !== "$version"));
}
