// The images of one view's buffers, and the frame that they hold. `pipeline.rs` in the IR crate has their rules.

import { GL } from "./gl.ts";

/** What `texStorage2D` takes. */
export type Layout = [levels: number, format: GLenum, width: number, height: number];

export class Buffers {
  /** The last that was drawn. */
  frame = -1;
  /** For each buffer, the image that is read and the one that is drawn to next. */
  pairs: WebGLTexture[][] = [];
  #gl?: WebGL2RenderingContext;
  #target: WebGLFramebuffer | null = null;
  #size = "";

  /** Makes them, of zeros, unless they have these layouts already. */
  prepare(gl: WebGL2RenderingContext, layouts: Layout[]): void {
    if (this.#size === `${layouts}`) return;
    this.release();
    this.#size = `${layouts}`;
    this.#gl = gl;
    this.#target = gl.createFramebuffer();
    this.pairs = layouts.map((layout) =>
      [0, 1].map(() => {
        const texture = gl.createTexture();
        gl.bindTexture(GL.TEXTURE_2D, texture);
        gl.texStorage2D(GL.TEXTURE_2D, ...layout);
        return texture;
      }),
    );
  }

  /** Has `draw` draw the next image of each, in order, and then its mip levels if they are among `layouts`. */
  draw(gl: WebGL2RenderingContext, layouts: Layout[], draw: (buffer: number, level: number) => void): void {
    gl.bindFramebuffer(GL.FRAMEBUFFER, this.#target);
    this.pairs.forEach((pair, buffer) => {
      const texture = pair[1] as WebGLTexture;
      const levels = layouts[buffer]?.[0] ?? 1;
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
    this.#size = "";
    this.frame = -1;
  }
}
