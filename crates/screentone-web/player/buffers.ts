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

  /** Makes this many, of zeros, unless they have this size and these mip levels already. */
  prepare(gl: WebGL2RenderingContext, count: number, size: [number, number], levels: number): void {
    if (!count || this.#size === `${[size, levels]}`) return;
    this.release();
    this.#size = `${[size, levels]}`;
    this.#gl = gl;
    this.#target = gl.createFramebuffer();
    while (this.pairs.length < count) this.pairs.push([gl.createTexture(), gl.createTexture()]);
    for (const texture of this.pairs.flat()) {
      gl.bindTexture(GL.TEXTURE_2D, texture);
      gl.texStorage2D(GL.TEXTURE_2D, levels, GL.RGBA32F, ...size);
    }
  }

  /** Has `draw` draw the next image of each, in order, and then its mip levels up to this many. */
  draw(gl: WebGL2RenderingContext, levels: number, draw: (buffer: number, level: number) => void): void {
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.#target);
    this.pairs.forEach((pair, buffer) => {
      const texture = pair[1] as WebGLTexture;
      for (let level = 0; level < levels; level++) {
        gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, level);
        draw(buffer, level);
        if (level === 0) pair.reverse();
        if (levels === 1) break;
        // The next level may be drawn only while it cannot be read.
        gl.bindTexture(GL.TEXTURE_2D, texture);
        gl.texParameteri(GL.TEXTURE_2D, GL.TEXTURE_MAX_LEVEL, level);
      }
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
