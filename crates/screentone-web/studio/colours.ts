// A vector's field, made fit for colours: it takes `#RRGGBB`, and shows a byte's share of 255 in few digits.

import type { Control } from "../player/bundle.ts";
import type { Widget } from "../player/widgets.ts";

/** As `--set` reads it: three, six or eight digits. A colour with no alpha is opaque. */
function numbersOfHex(text: string, count: number): number[] | null {
  const digits = text.trim().match(/^#([\da-f]{3}|[\da-f]{6}|[\da-f]{8})$/i)?.[1];
  if (!digits) return null;
  const pairs = (digits.length === 3 ? digits.replace(/./g, "$&$&") : digits).match(/../g) ?? [];
  const numbers = pairs.map((pair) => Number.parseInt(pair, 16) / 255);
  return numbers.length < count ? [...numbers, 1] : numbers;
}

/** Four decimals tell every byte apart. Any other number is shown as it is. */
function shortened(number: number): number {
  return Math.round(255 * number) / 255 === number ? Number(number.toFixed(4)) : number;
}

export function fitForColours(widget: Widget, control: Control): Widget {
  const [field] = widget.inputs;
  const isField = field instanceof HTMLInputElement && field.type === "text";
  if (!isField || !["vec3", "vec4"].includes(control.type)) return widget;
  const spellOut = () => {
    field.value = numbersOfHex(field.value, control.default.length)?.join(", ") ?? field.value;
  };
  // Capturing comes before the field's own listener.
  field.addEventListener("change", spellOut, { capture: true });
  return { inputs: widget.inputs, show: (numbers) => widget.show(numbers.map(shortened)) };
}
