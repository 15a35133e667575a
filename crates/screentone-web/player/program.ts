// One pass on a WebGL2 context: its program, its buffer and its textures.

import type { Pass } from "./bundle.ts";
import type { ChannelImage } from "./images.ts";

// One triangle that covers the viewport.
const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3. : -1., gl_VertexID == 2 ? 3. : -1., 0., 1.); }`;

/** Lets a picture be drawn with fewer pixels than the shader sees, so that its composition stays the same. */
function zoomable(fragment: string): string {
  const zoomed = fragment.replaceAll("gl_FragCoord", "(gl_FragCoord.xy * zoom)");
  return zoomed.replace("\n", "\nuniform highp vec2 zoom;\n");
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

interface Slot {
  channel: string;
  texture: WebGLTexture;
  levels: WebGLUniformLocation | null;
  /** What the texture holds: `null` is a black texel, and `undefined` nothing yet. */
  holds?: ChannelImage | null;
}

export interface Drawing {
  words: ArrayBuffer;
  imageOf(channel: string): ChannelImage | null;
  /** The most loop iterations a pixel. */
  budget: number;
  /** The width and height of one copy, as the shader sees it. */
  size: [number, number];
  /** The same on the canvas, where it may have fewer pixels. */
  drawnSize: [number, number];
  tiles: number;
}

export class Program {
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;
  readonly #words: WebGLBuffer;
  readonly #view: WebGLUniformLocation | null;
  readonly #zoom: WebGLUniformLocation | null;
  readonly #budget: WebGLUniformLocation | null;
  /** By texture unit. */
  readonly #slots: Slot[] = [];

  /** Gives `null` if the context is lost meanwhile, and throws if the browser refuses the text. */
  static async compile(gl: WebGL2RenderingContext, pass: Pass): Promise<Program | null> {
    const program = gl.createProgram();
    const attach = (type: GLenum, text: string): WebGLShader[] => {
      const shader = gl.createShader(type);
      if (!shader) return [];
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return [shader];
    };
    const shaders = [...attach(gl.VERTEX_SHADER, VERTEX), ...attach(gl.FRAGMENT_SHADER, zoomable(pass.fragment))];
    if (gl.isContextLost()) return null;
    gl.linkProgram(program);
    const parallel = gl.getExtension("KHR_parallel_shader_compile");
    while (parallel && gl.getProgramParameter(program, parallel.COMPLETION_STATUS_KHR) === false) await sleep(2);

    // A program from before a loss belongs to no context.
    if (!gl.isProgram(program)) return null;
    const linked = gl.getProgramParameter(program, gl.LINK_STATUS) === true;
    const logs = linked ? [] : [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)];
    for (const shader of shaders) gl.deleteShader(shader);
    if (linked) return new Program(gl, program, pass);
    gl.deleteProgram(program);
    throw new Error(`This browser cannot compile the shader: ${logs.join("").trim().split("\n")[0]}`);
  }

  private constructor(gl: WebGL2RenderingContext, program: WebGLProgram, pass: Pass) {
    this.#gl = gl;
    this.#program = program;
    this.#words = gl.createBuffer();
    this.#view = gl.getUniformLocation(program, "view");
    this.#zoom = gl.getUniformLocation(program, "zoom");
    this.#budget = gl.getUniformLocation(program, "budget");
    gl.useProgram(program);
    pass.channels.forEach(({ name }, index) => {
      const sampler = gl.getUniformLocation(program, `s${index}`);
      if (!sampler) return;
      gl.uniform1i(sampler, this.#slots.length);
      this.#slots.push({
        channel: name,
        texture: gl.createTexture(),
        levels: gl.getUniformLocation(program, `n${index}`),
      });
    });
  }

  /** Draws `tiles` × `tiles` copies of the picture, from the bottom left of the canvas. */
  draw({ words, imageOf, budget, size: [width, height], drawnSize, tiles }: Drawing): void {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, 0, this.#words);
    gl.bufferData(gl.UNIFORM_BUFFER, words, gl.DYNAMIC_DRAW);
    gl.uniform1i(this.#budget, budget);
    this.#slots.forEach((slot, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, slot.texture);
      const image = imageOf(slot.channel);
      if (slot.holds !== image) upload(gl, image);
      slot.holds = image;
      gl.uniform1i(slot.levels, image ? levelsOf(image) : 0);
    });
    gl.clear(gl.COLOR_BUFFER_BIT);
    const [drawnWidth, drawnHeight] = drawnSize;
    gl.uniform2f(this.#zoom, width / drawnWidth, height / drawnHeight);
    for (let tile = 0; tile < tiles * tiles; tile++) {
      const [column, row] = [tile % tiles, Math.floor(tile / tiles)];
      gl.viewport(column * drawnWidth, row * drawnHeight, drawnWidth, drawnHeight);
      gl.uniform4f(this.#view, column * width, row * height, width, height);
      gl.drawArrays(gl.TRIANGLES, 0, 3);
    }
  }

  release(): void {
    const gl = this.#gl;
    gl.useProgram(null);
    gl.deleteProgram(this.#program);
    gl.deleteBuffer(this.#words);
    for (const { texture } of this.#slots) gl.deleteTexture(texture);
  }
}

function levelsOf({ bitmap, filter }: ChannelImage): number {
  return filter === "mipmap" ? 32 - Math.clz32(Math.max(bitmap.width, bitmap.height)) : 1;
}

function upload(gl: WebGL2RenderingContext, image: ChannelImage | null): void {
  if (image) gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image.bitmap);
  else gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, Uint8Array.of(0, 0, 0, 255));
  const { filter, wrap } = image ?? { filter: "nearest", wrap: "clamp" };
  if (filter === "mipmap") gl.generateMipmap(gl.TEXTURE_2D);
  const shrinking = { nearest: gl.NEAREST, linear: gl.LINEAR, mipmap: gl.LINEAR_MIPMAP_LINEAR }[filter];
  const outside = { clamp: gl.CLAMP_TO_EDGE, repeat: gl.REPEAT, mirror: gl.MIRRORED_REPEAT }[wrap];
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, shrinking);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter === "nearest" ? gl.NEAREST : gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, outside);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, outside);
}
