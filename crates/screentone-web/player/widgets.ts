// The inputs for one control.

import type { Control } from "./bundle.ts";
import { make } from "./dom.ts";

export interface Widget {
  inputs: HTMLElement[];
  show(numbers: number[]): void;
}

type Change = (numbers: number[]) => void;

/** What is wrong with these numbers for the control; empty if nothing is. */
export function errorIn({ slider, scalar, default: { length } }: Control, numbers: number[]): string {
  if (numbers.length !== length || !numbers.every((number) => Number.isFinite(Math.fround(number)))) {
    return length === 1 ? "Write a number, with a decimal point." : `Write ${length} numbers between commas.`;
  }
  const limits = { float: [-Infinity, Infinity], int: [-(2 ** 31), 2 ** 31 - 1], uint: [0, 2 ** 32 - 1], bool: [0, 1] };
  const [min = 0, max = 0] = slider ? [slider.min, slider.max] : limits[scalar];
  if (numbers.some((number) => number < min || number > max)) return `It must be within [${min}, ${max}].`;
  return scalar !== "float" && !numbers.every(Number.isInteger) ? "It must be a whole number." : "";
}

/** The numbers of `#RGB`, `#RRGGBB` or `#RRGGBBAA`, if the text is one and the control can be a colour. */
export function colourOf(text: string, { scalar, default: { length } }: Control): number[] | null {
  if (scalar !== "float" || length < 3 || !/^#([\da-f]{3}|[\da-f]{6}|[\da-f]{8})$/i.test(text)) return null;
  const pairs = (text.length === 4 ? text.replace(/\w/g, "$&$&") : text).match(/\w\w/g) ?? [];
  const colour = pairs.map((pair) => Number.parseInt(pair, 16) / 255);
  return colour.length < length ? [...colour, 1] : colour;
}

/** A field for exact values. What it refuses stays in it, marked, and changes nothing. */
function field(control: Control, change: Change): Widget {
  const isSingle = control.default.length === 1;
  const input = make("input", { type: isSingle ? "number" : "text", step: "any", ariaLabel: `${control.name} value` });
  const mark = (message: string) => {
    input.setCustomValidity(message);
    input.ariaInvalid = message ? "true" : null;
  };
  let shown = "";
  input.onchange = () => {
    const typed = input.value.trim();
    const numbers = colourOf(typed, control) ?? typed.split(",").map((text) => (text.trim() ? +text : Number.NaN));
    mark(errorIn(control, numbers));
    shown = "";
    if (input.reportValidity()) change(numbers);
  };
  const show = (numbers: number[]) => {
    if (shown === numbers.join(", ")) return;
    input.value = shown = numbers.join(", ");
    mark("");
  };
  return { inputs: [input], show };
}

/** The input that suits the control, beside the field. */
export function picker(control: Control, change: Change): Widget | null {
  const { name: ariaLabel, type, slider, options, values = [...options.keys()] } = control;
  if (options.length > 0) {
    const select = make("select", { ariaLabel }, ...options.map((option) => make("option", {}, option)));
    select.onchange = () => change([values[select.selectedIndex] as number]);
    return { inputs: [select], show: ([number]) => (select.selectedIndex = values.indexOf(number as number)) };
  }
  const input = make("input", { ariaLabel });
  if (slider && control.default.length === 1) {
    const { min, max, step } = slider;
    const oninput = () => change([Math.min(Math.max(+input.value, min), max)]);
    Object.assign(input, { type: "range", min, max, step: step > max - min ? "any" : step, oninput });
    return { inputs: [input], show: ([number]) => (input.value = String(number)) };
  }
  if (control.event) {
    Object.assign(input, { type: "button", value: "Fire", onclick: () => change([1]) });
    return { inputs: [input], show: () => {} };
  }
  if (type === "bool") {
    Object.assign(input, { type: "checkbox", onchange: () => change([+input.checked]) });
    return { inputs: [input], show: ([number]) => (input.checked = number !== 0) };
  }
  if (type === "vec3") {
    Object.assign(input, { type: "color", oninput: () => change(colourOf(input.value, control) ?? []) });
    return { inputs: [input], show: (numbers) => (input.value = hex(numbers.map((number) => 255 * number))) };
  }
  return null;
}

export function hex(bytes: number[]): string {
  return `#${[...new Uint8ClampedArray(bytes)].map((byte) => (256 + byte).toString(16).slice(1)).join("")}`;
}

export function widgetsOf(control: Control, change: Change): Widget[] {
  const needsField = control.options.length === 0 && control.type !== "bool";
  return [picker(control, change), needsField ? field(control, change) : null].filter((one) => one !== null);
}
