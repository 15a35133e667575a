// A canvas whose WebGL2 context comes back when it is lost.

import { sleep } from "./program.ts";

/** How long the browser gets to restore a context, and then again after being asked to. */
const PATIENCE_MS = 1500;
/** `EXHAUSTED` in the emit crate: the colour of a pixel that ran out of loop steps. */
const EXHAUSTED = [254, 1, 253];

export interface SurfaceListener {
  lost(): void;
  restored(): void;
}

export class Surface {
  canvas = document.createElement("canvas");
  /** `null` while the context is lost, and in a browser without WebGL2. */
  gl: WebGL2RenderingContext | null = null;
  readonly isSupported: boolean;
  readonly #listener: SurfaceListener;

  constructor(listener: SurfaceListener) {
    this.#listener = listener;
    this.#open();
    this.isSupported = this.gl !== null;
  }

  #open(): void {
    const { canvas } = this;
    Object.assign(canvas, { role: "img", ariaLabel: "The shader's picture" });
    canvas.style.cssText = "position:absolute;inset:0;width:100%;height:100%";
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
      this.#listener.lost();
      timer = window.setTimeout(() => {
        switcher?.restoreContext();
        timer = window.setTimeout(() => this.#replace(), PATIENCE_MS);
      }, PATIENCE_MS);
    });
    canvas.addEventListener("webglcontextrestored", () => {
      if (canvas !== this.canvas) return;
      clearTimeout(timer);
      this.gl = gl;
      this.#listener.restored();
    });
  }

  #replace(): void {
    const old = this.canvas;
    this.canvas = document.createElement("canvas");
    old.replaceWith(this.canvas);
    this.#open();
    if (this.gl) this.#listener.restored();
    else setTimeout(() => this.#replace(), 4 * PATIENCE_MS);
  }

  /** Setting a side clears the canvas even if it stays the same. */
  resize(width: number, height: number): void {
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
  }

  /** Waits, without blocking the page, until all that was drawn is done. */
  async finished(): Promise<void> {
    const { gl } = this;
    const fence = gl?.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!gl || !fence) return;
    gl.flush();
    do await sleep(1);
    while (this.gl === gl && gl.clientWaitSync(fence, 0, 0) === gl.TIMEOUT_EXPIRED);
    if (this.gl === gl) gl.deleteSync(fence);
  }

  /** RGBA bytes, counted from the bottom left. */
  read(x: number, y: number, width: number, height: number): Uint8Array {
    const bytes = new Uint8Array(4 * width * height);
    this.gl?.readPixels(x, y, width, height, this.gl.RGBA, this.gl.UNSIGNED_BYTE, bytes);
    return bytes;
  }

  showsExhaustion(): boolean {
    const bytes = this.read(0, 0, this.canvas.width, this.canvas.height);
    const [red, green, blue] = EXHAUSTED;
    for (let at = 0; at < bytes.length; at += 4) {
      if (bytes[at] === red && bytes[at + 1] === green && bytes[at + 2] === blue) return true;
    }
    return false;
  }
}
