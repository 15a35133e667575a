// Lowers the resolution of a heavy shader, so that no frame keeps the GPU for long.

/** The longest frame while the picture moves, and once it is still. */
const MOVING_MS = 100;
const STILL_MS = 1000;
/** Each level has half the pixels of the one before. */
const COARSEST_LEVEL = 10;
/** A finer level must fit with this much to spare, or the picture would flicker between two. */
const MARGIN = 0.6;
/** The first frames of a shader whose cost is unknown have about this many pixels. */
const PROBE_PIXELS = 4096;
/** A still picture is timed again so often before it is left coarse, since the machine may only have stalled. */
const RETRIES = 2;

export class Pacer {
  readonly #patience: number;
  #msPerPixel: number;
  /** Whether the cost is unknown, and so taken to be high. */
  #isProbing: boolean;
  /** That of the last frame. */
  #level?: number;
  #isWarm = false;
  /** The still frames in a row that were no finer than the one before. */
  #repeats = 0;

  /** `patience` scales the longest frames. */
  constructor(estimatedMsPerPixel: number | null, patience: number) {
    this.#patience = patience;
    this.#isProbing = estimatedMsPerPixel === null;
    this.#msPerPixel = estimatedMsPerPixel ?? (patience * MOVING_MS) / PROBE_PIXELS;
  }

  /** A guess from a small frame may be far out, so the pixels at most grow fourfold at a time. */
  #choose(pixels: number, isStill: boolean): number {
    const last = this.#level;
    const longest = this.#patience * (isStill && !this.#isProbing ? STILL_MS : MOVING_MS);
    const limit = (level: number) => longest * (level < (last ?? 0) ? MARGIN : 1);
    let level = Math.max(0, (last ?? 0) - 2);
    while (level < COARSEST_LEVEL && this.predict(pixels / 2 ** level) > limit(level)) level++;
    return level;
  }

  predict(pixels: number): number {
    return this.#msPerPixel * pixels;
  }

  /** The share of each side at which to draw the next frame. */
  nextScale(pixels: number, isStill: boolean): number {
    const last = this.#level ?? Infinity;
    this.#level = this.#choose(pixels, isStill);
    this.#repeats = isStill && !this.#isProbing && this.#level >= last ? this.#repeats + 1 : 0;
    return 2 ** (-this.#level / 2);
  }

  canRefine(pixels: number, isStill: boolean): boolean {
    const isInDoubt = this.#isProbing || (isStill && this.#repeats < RETRIES);
    return (isInDoubt ? 0 : this.#choose(pixels, isStill)) < (this.#level ?? 0);
  }

  /** Whether the next frame's time is needed, to replace a guess. */
  get isProbing(): boolean {
    return this.#isProbing;
  }

  /** The first frame is left out, because a driver may finish compiling inside it. */
  record(pixels: number, ms: number): void {
    if (this.#isWarm) {
      this.#msPerPixel = Math.min(ms / pixels, this.#repeats > 0 ? this.#msPerPixel : Infinity);
      this.#isProbing = false;
    }
    this.#isWarm = true;
  }

  /** A context may have been lost because a frame took too long. */
  retreat(): void {
    this.#msPerPixel *= 4;
    this.#isWarm = false;
  }
}
