// The words that a pass reads, filled as the CPU renderer fills them.

import type { Bundle, Theme, Uniform, Values } from "./bundle.ts";

export interface Settings {
  /** The width and height that the shader sees. */
  size: [number, number];
  /** Before it wraps. */
  time: number;
  /** The moment that `iDate` gives. */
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

/** `mouse` is `iMouse`, or `null` until the pointer is used. `sizeOf` is as `iChannelResolution`. */
export function words(
  uniforms: Uniform[],
  bundle: Bundle,
  { size, time: unwrapped, date, theme, values }: Settings,
  mouse: number[] | null,
  sizeOf: (channel: string) => number[],
): Uint32Array {
  const time = wrappedTime(bundle, unwrapped);
  const numbersOf = ({ name, source }: Uniform): number[] => {
    switch (source.kind) {
      case "control":
        return values.get(name) ?? [];
      case "fixed":
        return source.value;
      case "frame":
        return [Math.round(time * source.rate) + source.offset];
      case "size":
        return sizeOf(source.channel).slice(0, 2);
      case "aspect": {
        const [width = 0, height = 0] = sizeOf(source.channel);
        return [width / height];
      }
      case "resolution":
        return [...size, 1];
      case "time":
        return [time];
      case "mouse":
        return (
          mouse ?? source.start.map((pixels, at) => pixels * ((size[at % 2] ?? 0) / (bundle.start.size[at % 2] ?? 1)))
        );
      case "date":
        // Version 2 wrote this origin for a date that nobody had set.
        if (!source.origin || (bundle.version < 3 && `${source.origin}` === "2000,0,1,0")) return localDate(date);
        return source.origin.map((part, at) => (at === 3 ? part + time : part));
      case "channelResolution":
        return [0, 1, 2, 3].flatMap((index) => sizeOf(`iChannel${index}`));
      case "accent":
      case "background":
        return theme?.[source.kind].map((byte) => byte / 255) ?? [];
    }
  };
  const count = uniforms.reduce((sum, uniform) => sum + uniform.length, 0);
  // The shader reads them in fours, and declares one four even if it reads none.
  const integers = new Uint32Array(count + 4);
  const floats = new Float32Array(integers.buffer);
  let at = 0;
  for (const uniform of uniforms) {
    (uniform.scalar === "float" ? floats : integers).set(numbersOf(uniform).slice(0, uniform.length), at);
    at += uniform.length;
  }
  return integers;
}
