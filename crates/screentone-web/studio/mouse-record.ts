// Records what a shader with feedback sees of the mouse at each step, so that an export can paint the same picture.

import { type Bundle, readersOf } from "../player/bundle.ts";
import { Mouse } from "../player/mouse.ts";
import type { PathPoint } from "./api.ts";
import { isSame } from "./dom.ts";

type Place = PathPoint["at"];

/** Whether a buffer reads the mouse, and so keeps a trace of where it has been. */
function canBePainted(bundle: Bundle | null): bundle is Bundle {
  if (!bundle?.feedback) return false;
  const readers = readersOf(bundle, "mouse");
  return bundle.buffers.some(({ uniforms }) => uniforms.some((uniform) => readers.includes(uniform)));
}

export class RecordedMouse extends Mouse {
  /** As `$mouse` in a values file has it. It is empty while the pointer has not been used. */
  path: PathPoint[] = [];
  readonly #bundle: () => Bundle | null;
  /** The base class gives these only as signs, which a press on the picture's edge does not have. */
  #isDown = false;
  #isNewPress = false;
  #wasEverPressed = false;
  /** What the buffers last read, and at what size. */
  #seen: { pixels: number[] | null; size: [number, number] } | null = null;

  constructor(bundle: () => Bundle | null) {
    super();
    this.#bundle = bundle;
  }

  /** Whether it has moved since the buffers last read it, as it may while they are paused. */
  get isAheadOfPath(): boolean {
    return !!this.#seen && !isSame(this.inPixels(this.#seen.size)?.slice(0, 2), this.#seen.pixels?.slice(0, 2));
  }

  override press(uv: number[]): void {
    super.press(uv);
    this.#isDown = this.#isNewPress = this.#wasEverPressed = true;
  }

  override release(): void {
    this.#isDown = false;
    // In a path, a click that is over within one step is held for that step. So it is here.
    if (!(this.#isNewPress && canBePainted(this.#bundle()))) super.release();
  }

  /** The buffers have been emptied. */
  forget(): void {
    this.path = [];
    this.#seen = null;
  }

  override endFrame(step: number, size: [number, number]): void {
    const bundle = this.#bundle();
    if (step === 0) this.forget();
    if (canBePainted(bundle)) this.#record(bundle, step, size);
    super.endFrame(step, size);
    this.#isNewPress = false;
    if (!this.#isDown) super.release();
  }

  #record({ start }: Bundle, step: number, size: [number, number]): void {
    const pixels = this.inPixels(size);
    this.#seen = { pixels, size };
    if (!pixels) return;
    // The renderer does not round a place to a pixel, so the shares are those of whole pixels.
    const shareOf = ([x = 0, y = 0]: number[], [width, height] = size): Place => [
      Math.abs(x) / width,
      Math.abs(y) / height,
    ];
    const add = (when: number, at: Place, down: boolean) => this.path.push({ time: when / start.rate, at, down });
    const at = shareOf(pixels);
    const pressedAt = shareOf(pixels.slice(2));
    const down = this.#isDown || this.#isNewPress;
    const last = this.path.at(-1);
    if (last && !this.#isNewPress && isSame([last.at, last.down], [at, down])) return;

    // A path moves evenly between its points, so a rest needs a point at its end too.
    if (last && Math.round(last.time * start.rate) < step - 1) add(step - 1, last.at, last.down);
    if (!last && step > 0) add(step - 1, shareOf(start.mouse ?? [], start.size), false);
    if (this.#isNewPress) {
      if (last?.down) add(step, last.at, false);
      if (!isSame(pressedAt, at)) add(step, pressedAt, true);
    } else if (!last && this.#wasEverPressed) {
      // The press was before the buffers were emptied, and the shader can still read where.
      add(step - 1, pressedAt, true);
    }
    add(step, at, down);
  }
}
