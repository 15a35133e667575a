// A WebGL2 context that comes back when it is lost, with the passes and the views that take turns on it.

import type { Bundle, Pass } from "./bundle.ts";
import { Compiled } from "./compiled.ts";
import { make } from "./dom.ts";
import { GL } from "./gl.ts";
import { sleep } from "./program.ts";

/** How long the browser gets to restore a context, and then again after being asked to. */
const PATIENCE_MS = 1500;
/** What WebGL2 promises. */
const LEAST_MAX_SIDE = 2048;
/** Once a slice of a display frame is spent, the views still waiting go first in the next. */
const SHORTEST_SLICE_MS = 12;
const LONGEST_SLICE_MS = 100;

export interface SurfaceListener {
  lost(): void;
  restored(): void;
}

/** If it draws, it gives the milliseconds that it expects the GPU to take. */
type Turn = () => number | null;

export function pictureCanvas(): HTMLCanvasElement {
  // On a page, the element names the picture.
  const canvas = make("canvas", IS_STUDIO ? { role: "img", ariaLabel: "Shader" } : {});
  canvas.style = "position:absolute;inset:0;width:100%;height:100%;object-fit:cover";
  return canvas;
}

export class Surface {
  canvas = pictureCanvas();
  /** `null` while the context is lost, and in a browser without WebGL2. */
  gl: WebGL2RenderingContext | null = null;
  /** The most pixels on a side of a texture or of the canvas. It is 0 in a browser without WebGL2. */
  declare readonly maxSide: number;
  readonly listeners = new Set<SurfaceListener>();
  /** By the JSON of the pass and its images. */
  readonly #passes = new Map<string, Compiled>();
  readonly #turns = new Set<Turn>();
  #animationFrame = 0;
  #sliceEndedAt = 0;

  constructor() {
    this.#open();
    this.maxSide = this.gl ? (this.gl.getParameter(GL.MAX_TEXTURE_SIZE) ?? LEAST_MAX_SIDE) : 0;
  }

  /** Views of equal passes share one program and its textures. Each must release it. */
  use(pass: Pass, images: Bundle["images"], isBuffer: boolean): Compiled {
    const key = JSON.stringify([pass, pass.channels.map(({ image }) => images[image ?? -1])]);
    const compiled =
      this.#passes.get(key) ?? new Compiled(this, pass, images, isBuffer, () => this.#passes.delete(key));
    this.#passes.set(key, compiled);
    return compiled.retain();
  }

  checkFits(channel: string, [width = 0, height = 0]: number[]): void {
    if (Math.max(width, height) > this.maxSide) {
      throw new Error(`The image of ${channel} is ${width}×${height}, and this GPU takes ${this.maxSide} a side.`);
    }
  }

  /** Calls `turn` once, in a coming display frame. */
  request(turn: Turn): void {
    this.#turns.add(turn);
    this.#animationFrame ||= requestAnimationFrame(() => this.#takeTurns());
  }

  #takeTurns(): void {
    this.#animationFrame = 0;
    // On a page that paints slowly, a short slice would leave almost no time for drawing.
    const slice = Math.min(Math.max(performance.now() - this.#sliceEndedAt, SHORTEST_SLICE_MS), LONGEST_SLICE_MS);
    let start = Infinity;
    let expected = 0;
    for (const turn of [...this.#turns]) {
      if (Math.max(expected, performance.now() - start) > slice) {
        this.request(turn);
        continue;
      }
      this.#turns.delete(turn);
      const ms = turn();
      expected += ms ?? 0;
      // The first to draw may have waited for the GPU to paint the page, which is not its cost.
      if (ms !== null) start = Math.min(start, performance.now());
    }
    this.#sliceEndedAt = performance.now();
  }

  #open(): void {
    const { canvas } = this;
    const gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      preserveDrawingBuffer: true,
    });
    this.gl = gl;
    const switcher = gl?.getExtension("WEBGL_lose_context");
    let timer = 0;
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();
      this.gl = null;
      for (const compiled of this.#passes.values()) compiled.program = null;
      for (const listener of this.listeners) listener.lost();
      timer = window.setTimeout(() => {
        switcher?.restoreContext();
        timer = window.setTimeout(() => this.#replace(), PATIENCE_MS);
      }, PATIENCE_MS);
    });
    canvas.addEventListener("webglcontextrestored", () => {
      if (canvas !== this.canvas) return;
      clearTimeout(timer);
      this.gl = gl;
      void this.#restore();
    });
  }

  #replace(): void {
    const old = this.canvas;
    this.canvas = pictureCanvas();
    old.replaceWith(this.canvas);
    this.#open();
    if (this.gl) void this.#restore();
    else setTimeout(() => this.#replace(), 4 * PATIENCE_MS);
  }

  async #restore(): Promise<void> {
    await Promise.allSettled([...this.#passes.values()].map((compiled) => compiled.build()));
    if (this.gl) for (const listener of this.listeners) listener.restored();
  }

  /** Waits, without blocking the page, until all that was drawn is done. */
  async finished(): Promise<void> {
    const { gl } = this;
    const fence = gl?.fenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!gl || !fence) return;
    gl.flush();
    do await sleep(1);
    while (this.gl === gl && gl.clientWaitSync(fence, 0, 0) === GL.TIMEOUT_EXPIRED);
    if (this.gl === gl) gl.deleteSync(fence);
  }
}
