// A sound as the images that hosts give to shaders. `sound/analyser.rs` in the media crate has the same rules.
//
// Web Audio's own spectrum is smoothed once for each time that it is read, so it would depend on the frame rate, and
// it has only Shadertoy's window. This works from the samples instead.

import type { SoundLayout } from "./bundle.ts";
import { magnitudesOf } from "./fft.ts";

export const SAMPLE_RATE = 44_100;
/** Every host looks at this many of the latest samples. */
export const WINDOW = 2048;
/** Smoothing takes a step after this many samples, which is 60 times a second. */
export const TICK = SAMPLE_RATE / 60;
const BINS = WINDOW / 2;
/** Bonzomatic's running sums wrap here. */
const MAX_INTEGRAL = 1024;
/** The share of the last spectrum that each tick keeps, for the layouts that smooth. */
const KEPT: Partial<Record<SoundLayout["layout"], number>> = { analyser: 0.8, smoothed: 0.9, integrated: 0.6 };
/** What came before this many ticks has faded from every smoothed spectrum. */
const MEMORY = 120;

/** Some of the recent past of a sound. */
export interface Heard {
  /** How many ticks have passed. */
  ticks: number;
  /** The first tick whose window is known. */
  earliest: number;
  /** The latest samples at the end of a tick, for left and for right. */
  windowAt(tick: number): [Float32Array, Float32Array];
}

/** The image of a sound, in RGBA. */
export interface Levels {
  size: [number, number];
  texels: Uint8Array | Float32Array;
}

/** Shadertoy's image, whose levels are rounded down to bytes. */
function inBytes(levels: number[]): Levels {
  const texels = new Uint8Array(4 * levels.length);
  levels.forEach((level, at) => {
    texels[4 * at] = Math.min(Math.max(255 * level, 0), 255);
    texels[4 * at + 3] = 255;
  });
  return { size: [512, 2], texels };
}

function inGrey(rows: number[][]): Levels {
  const texels = new Float32Array(rows.flat().flatMap((level) => [level, level, level, 1]));
  return { size: [texels.length / 8, 2], texels };
}

function inRed(levels: Float32Array): Levels {
  return { size: [BINS, 1], texels: new Float32Array([...levels].flatMap((level) => [level, 0, 0, 1])) };
}

/** What Shadertoy's channel of music reads when it has no sound. `sound.rs` in the load crate has the same formulas. */
export function standIn(seconds: number): Levels {
  const beat = Math.exp(-4 * (2 * seconds - Math.floor(2 * seconds)));
  const sine = (turns: number) => Math.sin(2 * Math.PI * turns);
  const spectrum = (x: number) => {
    const ripple = sine(7 * x - 0.4 * seconds) * sine(23 * x + 0.7 * seconds);
    return (0.8 - 0.55 * Math.sqrt(x)) * (0.7 + 0.3 * beat) + 0.12 * ripple;
  };
  const wave = (x: number) => 0.5 + (0.08 + 0.12 * beat) * (sine(2 * x + seconds) + 0.5 * sine(9 * x - 1.5 * seconds));
  const places = Array.from({ length: 512 }, (_, column) => column / 512);
  return inBytes([...places.map(spectrum), ...places.map(wave)]);
}

function mono([left, right]: [Float32Array, Float32Array]): Float32Array {
  return left.map((sample, at) => 0.5 * (sample + (right[at] as number)));
}

export class Analyser {
  readonly #layout: SoundLayout;
  /** What each sample is multiplied by before the transform. */
  readonly #taper: Float32Array;
  readonly #smoothed = new Float32Array(BINS);
  readonly #integrated = new Float32Array(BINS);
  #ticks = 0;

  constructor(layout: SoundLayout) {
    this.#layout = layout;
    this.#taper = new Float32Array(WINDOW).map((_, at) => {
      const turn = (2 * Math.PI * at) / WINDOW;
      const blackman = 0.42 - 0.5 * Math.cos(turn) + 0.08 * Math.cos(2 * turn);
      if (layout.layout === "analyser") return blackman / WINDOW;
      // In ISF's, a sine at full scale has a magnitude of 1.
      return (layout.layout === "spectrum" ? (2 * blackman) / 0.42 : 4) / WINDOW;
    });
  }

  levels(heard: Heard): Levels {
    this.#catchUp(heard);
    const layout = this.#layout;
    const latest = heard.windowAt(heard.ticks);
    switch (layout.layout) {
      case "analyser": {
        // Web Audio spreads -100 to -30 dB over a byte, and puts a wave's rest at 128.
        const spectrum = Array.from(this.#smoothed.subarray(0, 512), (level) => (20 * Math.log10(level) + 100) / 70);
        const wave = Array.from(
          mono(latest).subarray(0, 512),
          (sample) => (Math.floor(128 * (1 + sample)) + 0.5) / 255,
        );
        return inBytes([...spectrum, ...wave]);
      }
      case "wave":
        return inGrey(latest.map((side) => Array.from(side.subarray(-layout.width), (sample) => 0.5 + 0.5 * sample)));
      case "spectrum":
        return inGrey(latest.map((side) => bandsOf(this.#magnitudes(side), layout.width)));
      case "fft":
        return inRed(this.#magnitudes(mono(latest)));
      case "smoothed":
        return inRed(this.#smoothed);
      case "integrated":
        return inRed(this.#integrated);
    }
  }

  #catchUp({ ticks, earliest, windowAt }: Heard): void {
    const kept = KEPT[this.#layout.layout];
    if (!kept) return;
    if (ticks < this.#ticks) {
      this.#smoothed.fill(0);
      this.#integrated.fill(0);
      this.#ticks = 0;
    }
    const needed = this.#layout.layout === "integrated" ? 0 : ticks - MEMORY;
    for (let tick = Math.max(this.#ticks + 1, earliest, needed); tick <= ticks; tick++) {
      this.#magnitudes(mono(windowAt(tick))).forEach((magnitude, bin) => {
        const smoothed = kept * (this.#smoothed[bin] as number) + (1 - kept) * magnitude;
        const integral = (this.#integrated[bin] as number) + smoothed;
        this.#smoothed[bin] = smoothed;
        this.#integrated[bin] = integral > MAX_INTEGRAL ? integral - MAX_INTEGRAL : integral;
      });
    }
    this.#ticks = ticks;
  }

  #magnitudes(samples: Float32Array): Float32Array {
    return magnitudesOf(samples.map((sample, at) => sample * (this.#taper[at] as number)));
  }
}

/** The square root of the greatest magnitude in each band. */
function bandsOf(magnitudes: Float32Array, count: number): number[] {
  return Array.from({ length: count }, (_, band) => {
    const bins = magnitudes.subarray(Math.floor((band * BINS) / count), Math.ceil(((band + 1) * BINS) / count));
    return Math.min(Math.sqrt(Math.max(...bins)), 1);
  });
}
