// A texture that is filled anew for each frame, and is made again after its context was lost.

import type { Levels } from "./analyser.ts";
import type { Sampling } from "./bundle.ts";
import { GL } from "./gl.ts";
import { filtersFloats } from "./images.ts";

export class LiveTexture {
  #gl?: WebGL2RenderingContext;
  #texture: WebGLTexture | null = null;
  /** Aborted when the texture is gone. */
  #life?: AbortController;

  /** As it was last filled, if it has been. */
  get last(): WebGLTexture | null {
    return this.#texture;
  }

  /** It throws if the picture is from another origin, or too large. */
  ofPicture(gl: WebGL2RenderingContext, picture: TexImageSource, size: number[], [, minify]: Sampling): WebGLTexture {
    const maxSide = gl.getParameter(GL.MAX_TEXTURE_SIZE) ?? Infinity;
    if (Math.max(...size) > maxSide) throw new Error(`it is ${size.join("×")}, and this GPU takes ${maxSide} a side.`);
    const texture = this.#bind(gl);
    gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, true);
    try {
      gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA, GL.RGBA, GL.UNSIGNED_BYTE, picture);
    } finally {
      gl.pixelStorei(GL.UNPACK_FLIP_Y_WEBGL, false);
    }
    // Otherwise the program makes them, as it does for a buffer.
    if (minify > GL.LINEAR && !filtersFloats(gl)) gl.generateMipmap(GL.TEXTURE_2D);
    return texture;
  }

  ofLevels(gl: WebGL2RenderingContext, { size, texels }: Levels): WebGLTexture {
    const texture = this.#bind(gl);
    const floats = filtersFloats(gl) ? GL.RGBA32F : GL.RGBA16F;
    const [format, type] = texels instanceof Float32Array ? [floats, GL.FLOAT] : [GL.RGBA, GL.UNSIGNED_BYTE];
    gl.texImage2D(GL.TEXTURE_2D, 0, format, ...size, 0, GL.RGBA, type, texels);
    if (!filtersFloats(gl)) gl.generateMipmap(GL.TEXTURE_2D);
    return texture;
  }

  #bind(gl: WebGL2RenderingContext): WebGLTexture {
    if (gl !== this.#gl) this.release();
    if (!this.#texture) {
      this.#gl = gl;
      this.#texture = gl.createTexture();
      this.#life = new AbortController();
      gl.canvas.addEventListener("webglcontextlost", () => this.release(), { signal: this.#life.signal });
    }
    gl.bindTexture(GL.TEXTURE_2D, this.#texture);
    return this.#texture;
  }

  release(): void {
    this.#life?.abort();
    this.#gl?.deleteTexture(this.#texture);
    this.#texture = null;
  }
}
