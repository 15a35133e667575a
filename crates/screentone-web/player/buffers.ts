// The float images of one view's buffers, and the frame that they hold. `pipeline.rs` in the IR crate has their rules.

import { GL } from "./gl.ts";

export class Buffers {
  /** The last that was drawn. */
  frame = -1;
  /** For each buffer, the image that is read and the one that is drawn to next. */
  pairs: WebGLTexture[][] = [];
  #gl: WebGL2RenderingContext | null = null;
  #target: WebGLFramebuffer | null = null;
  #size = "";

  /** Makes this many, of zeros, unless they have this size already. */
  prepare(gl: WebGL2RenderingContext, count: number, size: [number, number]): void {
    if (!count || this.#size === `${size}`) return;
    this.release();
    this.#size = `${size}`;
    this.#gl = gl;
    this.#target = gl.createFramebuffer();
    while (this.pairs.length < count) this.pairs.push([gl.createTexture(), gl.createTexture()]);
    for (const texture of this.pairs.flat()) {
      gl.bindTexture(GL.TEXTURE_2D, texture);
      gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA32F, ...size, 0, GL.RGBA, GL.FLOAT, null);
    }
  }

  /** Has `draw` draw the next image of each, in order. */
  draw(gl: WebGL2RenderingContext, draw: (buffer: number) => void): void {
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.#target);
    this.pairs.forEach((pair, buffer) => {
      gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, pair[1] ?? null, 0);
      draw(buffer);
      pair.reverse();
    });
    gl.bindFramebuffer(GL.FRAMEBUFFER, null);
  }

  release(): void {
    this.#gl?.deleteFramebuffer(this.#target);
    for (const texture of this.pairs.flat()) this.#gl?.deleteTexture(texture);
    this.pairs = [];
    this.#target = null;
    this.#size = "";
    this.frame = -1;
  }
}
