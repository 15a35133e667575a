// The words that a pass reads, filled from the same formulas that the CPU renderer evaluates.

import type { Bundle, Formula, Theme, Uniform, Values } from "./bundle.ts";

export interface Settings {
  /** The width and height that the shader sees. */
  size: [number, number];
  /** Before it wraps. */
  time: number;
  /** The moment that the date signal gives. */
  date: Date;
  theme: Theme | undefined;
  values: Values;
}

export function wrap(value: number, period: number): number {
  return value - period * Math.floor(value / period);
}

export function wrappedTime({ clock }: Bundle, seconds: number): number {
  return clock?.kind === "time" && clock.period ? wrap(seconds, clock.period) : seconds;
}

/** The year, the month from 0, the day from 1, and the seconds that the reader's clock shows since midnight. */
function localDate(date: Date): number[] {
  const seconds = wrap(+date / 1000 - 60 * date.getTimezoneOffset(), 86_400);
  return [date.getFullYear(), date.getMonth(), date.getDate(), seconds];
}

/**
 * Returns a function that evaluates formulas. `sizeOf` gives the width, the height and the depth of what a sampler
 * reads. Without it or `mouse`, those read as zeros.
 */
export function evaluator(
  bundle: Bundle,
  { size, time, date, theme, values }: Settings,
  mouse?: number[],
  sizeOf?: (sampler: string) => number[],
): (formula: Formula) => number {
  const evaluate = (formula: Formula): number => {
    if (!Array.isArray(formula)) return formula;
    // A name is not a list either, so it comes through as it is.
    const [name, first, second] = (formula as Formula[]).map(evaluate) as unknown as [string, number, number & string];
    const results: Record<string, number | undefined> = {
      "+": first + second,
      "-": first - second,
      "*": first * second,
      "/": first / second,
      control: values.get(second)?.[first],
      size: size[first] ?? 0,
      image: sizeOf?.(second)[first] ?? 0,
      time: wrappedTime(bundle, time),
      mouse: mouse?.[first] ?? 0,
      date: localDate(date)[first] ?? 0,
    };
    // What is left is a function of `Math` or one of the theme's colours, so a name that is unknown throws.
    return (
      results[name] ?? Math[name as "pow"]?.(first, second) ?? ((theme as Theme)[name as keyof Theme][first] ?? 0) / 255
    );
  };
  return evaluate;
}

export function words(uniforms: Uniform[], values: Values, evaluate: (formula: Formula) => number): Uint32Array {
  const count = uniforms.reduce((sum, uniform) => sum + uniform.length, 0);
  // The shader reads them in fours, and declares one four even if it reads none.
  const integers = new Uint32Array(count + 4);
  const floats = new Float32Array(integers.buffer);
  let at = 0;
  for (const { name, scalar, length, formulas } of uniforms) {
    const numbers = formulas?.map(evaluate) ?? values.get(name) ?? [];
    (scalar === "float" ? floats : integers).set(numbers.slice(0, length), at);
    at += length;
  }
  return integers;
}
