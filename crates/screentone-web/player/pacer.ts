// Lowers the resolution of a heavy shader, so that no frame keeps the GPU for long.

/** The longest frame while the picture moves, and once it is still. */
const MOVING_MS = 100;
const STILL_MS = 1000;
/** Each level has half the pixels of the one before. */
const COARSEST_LEVEL = 10;
/** A finer level must fit with this much to spare, or the picture would flicker between two. */
const MARGIN = 0.6;

export class Pacer {
  #msPerPixel: number;
  /** That of the last frame. */
  #level: number | null = null;
  #isWarm = false;

  constructor(estimatedMsPerPixel: number) {
    this.#msPerPixel = estimatedMsPerPixel;
  }

  /** A guess from a small frame may be far out, so the pixels at most grow fourfold at a time. */
  #choose(pixels: number, isStill: boolean): number {
    const last = this.#level;
    const limit = (level: number) => (isStill ? STILL_MS : MOVING_MS) * (last !== null && level < last ? MARGIN : 1);
    let level = Math.max(0, (last ?? 0) - 2);
    while (level < COARSEST_LEVEL && this.predict(pixels / 2 ** level) > limit(level)) level++;
    return level;
  }

  predict(pixels: number): number {
    return this.#msPerPixel * pixels;
  }

  /** The share of each side at which to draw the next frame. */
  nextScale(pixels: number, isStill: boolean): number {
    this.#level = this.#choose(pixels, isStill);
    return 2 ** (-this.#level / 2);
  }

  canRefine(pixels: number): boolean {
    return this.#choose(pixels, true) < (this.#level ?? 0);
  }

  /** The first frame is left out, because a driver may finish compiling inside it. */
  record(pixels: number, ms: number): void {
    if (this.#isWarm) this.#msPerPixel = ms / pixels;
    this.#isWarm = true;
  }

  /** A context may have been lost because a frame took too long. */
  retreat(): void {
    this.#msPerPixel *= 4;
    this.#isWarm = false;
  }
}
