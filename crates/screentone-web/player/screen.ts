// The canvas that one view shows. Browsers allow a page about 16 WebGL contexts, so the first view shows a
// context of its own, which costs no copy, and all the others draw on a second and copy from it.

import { GL } from "./gl.ts";
import { pictureCanvas, Surface, type SurfaceListener } from "./surface.ts";

/** Timing a frame among other views stalls the page, so this long and this many frames pass between. */
const TIMING_INTERVAL_MS = 1000;
const TIMING_FRAMES = 8;
/** A copy costs by the size of the shared canvas, which may be this many times that of the picture. */
const MAX_WASTE = 4;

let isFirstTaken = false;
let shared: Surface | undefined;

export class Screen {
  declare readonly surface: Surface;
  /** For the pacer. Frames on the shared context must be shorter, since they can hold up the page. */
  readonly patience: number = 1;
  readonly #copy?: CanvasRenderingContext2D | null;
  #timedAt = -Infinity;
  #framesUntimed = 0;

  constructor() {
    if (isFirstTaken) {
      shared ??= new Surface();
      this.surface = shared;
      this.patience = 0.5;
      this.#copy = pictureCanvas().getContext("2d", { alpha: false });
    } else {
      this.surface = new Surface();
      isFirstTaken = true;
    }
  }

  get canvas(): HTMLCanvasElement {
    return (this.#copy ?? this.surface).canvas;
  }

  listen(listener: SurfaceListener): void {
    this.surface.listeners.add(listener);
    // A reset of the GPU clears the copy too, and that may come back after the surface has.
    this.canvas.oncontextrestored = () => this.surface.gl && listener.restored();
  }

  /** Drops the picture. The shared surface lets go of the listener too, or it would keep the view alive. */
  clear(listener: SurfaceListener): void {
    if (this.#copy) {
      resize(this.canvas, 1, 1);
      this.surface.listeners.delete(listener);
    } else this.surface.gl?.clear(GL.COLOR_BUFFER_BIT);
  }

  /** Shows what `draw` draws. Once the GPU is done it gives the milliseconds that took, if they are known. */
  async show(width: number, height: number, draw: () => void, mustTime: boolean): Promise<number | null> {
    const isResized = resize(this.canvas, width, height);
    const start = performance.now();
    if (!this.#copy && !shared?.listeners.size) {
      draw();
      await this.surface.finished();
      // A hidden page's timers are slowed.
      return document.hidden ? null : performance.now() - start;
    }
    // Among other views, the wait for a fence would count their frames too.
    if (this.#copy) this.#makeRoom(width, height);
    const isDue = ++this.#framesUntimed > TIMING_FRAMES && start - this.#timedAt > TIMING_INTERVAL_MS;
    let ms: number | null = null;
    if (mustTime || isResized || isDue) ms = this.#timed(draw);
    else draw();
    this.#copy?.drawImage(this.surface.canvas, 0, height - this.surface.canvas.height);
    await this.surface.finished();
    return ms;
  }

  #makeRoom(width: number, height: number): void {
    const { canvas } = this.surface;
    const wider = Math.max(width, canvas.width);
    const taller = Math.max(height, canvas.height);
    if (wider * taller > MAX_WASTE * width * height) resize(canvas, width, height);
    else resize(canvas, wider, taller);
  }

  #timed(draw: () => void): number {
    const { gl } = this.surface;
    // Reading a pixel waits for all that came before it.
    const whenIdle = () => {
      gl?.readPixels(0, 0, 1, 1, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array(4));
      return performance.now();
    };
    const start = whenIdle();
    draw();
    this.#timedAt = whenIdle();
    this.#framesUntimed = 0;
    return this.#timedAt - start;
  }
}

/** Says whether the size changed. Setting a side clears a canvas even if it stays the same. */
function resize(canvas: HTMLCanvasElement, width: number, height: number): boolean {
  const differs = canvas.width !== width || canvas.height !== height;
  if (differs) Object.assign(canvas, { width, height });
  return differs;
}
