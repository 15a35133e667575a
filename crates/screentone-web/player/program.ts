// One pass on a WebGL2 context: its program, its buffer and its textures.

import type { Pass } from "./bundle.ts";
import { GL } from "./gl.ts";
import { type Feed, filtersFloats, hasLevels, levelsOf, upload } from "./images.ts";

// One triangle that covers the viewport.
const VERTEX = "void main(){gl_Position=vec4(gl_VertexID%2*4-1,gl_VertexID/2*4-1,0,1);}";

/**
 * A pass's text after its first line, fitted to this GPU. `zoom` lets a picture be drawn with fewer pixels than the
 * shader sees, so that its composition stays the same.
 */
function hosted(fragment: string, filters: boolean): string {
  const zoomed = fragment.replaceAll("gl_FragCoord", "(gl_FragCoord.xy*zoom)");
  return zoomed.replace(/.*/, `${filters ? "" : "#define FILTER_IN_CODE"}\nuniform highp vec2 zoom;`);
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

const TARGETS = { flat: GL.TEXTURE_2D, cube: GL.TEXTURE_CUBE_MAP, volume: GL.TEXTURE_3D };
/** What the numbers of a `Sampling` set. The last serves each axis. */
const PARAMETERS = [
  GL.TEXTURE_MAG_FILTER,
  GL.TEXTURE_MIN_FILTER,
  GL.TEXTURE_WRAP_S,
  GL.TEXTURE_WRAP_T,
  GL.TEXTURE_WRAP_R,
];

interface Slot {
  /** Its index among the pass's. */
  position: number;
  textureTarget: GLenum;
  texture: WebGLTexture;
  /** Apart from the texture, since two channels may read one buffer in different ways. */
  sampler: WebGLSampler;
  levels: WebGLUniformLocation | null;
  holds?: Feed;
}

export interface Area {
  /** The most loop iterations a pixel. */
  budget: number;
  /** The width and height as the shader sees them. */
  size: [number, number];
  /** The same on the canvas, where it may have fewer pixels. */
  drawnSize: [number, number];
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
  static async compile(gl: WebGL2RenderingContext, pass: Pass, isBuffer: boolean): Promise<Program | null> {
    // A pass of a version 2 bundle has no code of its own to filter with.
    const blends =
      !pass.fragment.includes("FILTER_IN_CODE") &&
      pass.channels.some(
        ({ kind, sampling }) => kind === "buffer" && sampling?.slice(0, 2).some((filter) => filter !== GL.NEAREST),
      );
    // Asking switches each on, and the mip levels of an image of floats need the first too.
    for (const [name, isNeeded] of Object.entries({
      EXT_color_buffer_float: isBuffer,
      OES_texture_float_linear: blends,
    })) {
      if (!gl.getExtension(name) && isNeeded && !gl.isContextLost()) {
        throw new Error(`This browser cannot draw the shader's float buffers: it lacks ${name}.`);
      }
    }
    const program = gl.createProgram();
    const attach = (type: GLenum, text: string): WebGLShader | null => {
      const shader = gl.createShader(type);
      if (shader) {
        gl.shaderSource(shader, `#version 300 es\n${text}`);
        gl.compileShader(shader);
        gl.attachShader(program, shader);
      }
      return shader;
    };
    const vertex = attach(GL.VERTEX_SHADER, VERTEX);
    const fragment = attach(GL.FRAGMENT_SHADER, hosted(pass.fragment, filtersFloats(gl)));
    if (!fragment || gl.isContextLost()) return null;
    gl.linkProgram(program);
    const parallel = gl.getExtension("KHR_parallel_shader_compile");
    while (parallel && gl.getProgramParameter(program, GL.COMPLETION_STATUS_KHR) === false) await sleep(2);

    // A program from before a loss belongs to no context.
    if (!gl.isProgram(program)) return null;
    const linked = gl.getProgramParameter(program, GL.LINK_STATUS);
    const log = linked ? "" : `${gl.getShaderInfoLog(fragment) || gl.getProgramInfoLog(program)}`;
    gl.deleteShader(vertex);
    gl.deleteShader(fragment);
    if (linked) return new Program(gl, program, pass);
    gl.deleteProgram(program);
    throw new Error(`This browser cannot compile the shader: ${log.split("\n")[0]}`);
  }

  private constructor(gl: WebGL2RenderingContext, program: WebGLProgram, pass: Pass) {
    this.#gl = gl;
    this.#program = program;
    this.#words = gl.createBuffer();
    this.#view = gl.getUniformLocation(program, "view");
    this.#zoom = gl.getUniformLocation(program, "zoom");
    this.#budget = gl.getUniformLocation(program, "budget");
    gl.useProgram(program);
    pass.channels.forEach(({ shape }, channel) => {
      const location = gl.getUniformLocation(program, `s${channel}`);
      if (!location) return;
      gl.uniform1i(location, this.#slots.length);
      this.#slots.push({
        position: channel,
        textureTarget: TARGETS[shape],
        texture: gl.createTexture(),
        sampler: gl.createSampler(),
        levels: gl.getUniformLocation(program, `n${channel}`),
      });
    });
  }

  /** Draws at the bottom left of the target. A channel with no feed reads black. */
  draw(words: Uint32Array, feeds: (Feed | undefined)[], { budget, size, drawnSize }: Area): void {
    const gl = this.#gl;
    gl.useProgram(this.#program);
    gl.bindBufferBase(GL.UNIFORM_BUFFER, 0, this.#words);
    gl.bufferData(GL.UNIFORM_BUFFER, words, GL.DYNAMIC_DRAW);
    gl.uniform1i(this.#budget, budget);
    this.#slots.forEach((slot, unit) => {
      const feed = feeds[slot.position];
      gl.activeTexture(GL.TEXTURE0 + unit);
      gl.bindTexture(
        slot.textureTarget,
        feed?.texels instanceof WebGLTexture ? feed.texels : feed ? slot.texture : null,
      );
      gl.bindSampler(unit, slot.sampler);
      gl.uniform1i(slot.levels, feed ? (hasLevels(feed) ? levelsOf(feed.size) : 1) : 0);
      if (!feed || feed === slot.holds) return;
      slot.holds = feed;
      upload(gl, slot.textureTarget, feed);
      PARAMETERS.forEach((name, at) => {
        gl.samplerParameteri(slot.sampler, name, feed.sampling[at] ?? feed.sampling[2]);
      });
    });
    gl.uniform2f(this.#zoom, size[0] / drawnSize[0], size[1] / drawnSize[1]);
    gl.uniform4f(this.#view, 0, 0, ...size);
    gl.viewport(0, 0, ...drawnSize);
    gl.drawArrays(GL.TRIANGLES, 0, 3);
  }

  release(): void {
    const gl = this.#gl;
    gl.useProgram(null);
    gl.deleteProgram(this.#program);
    gl.deleteBuffer(this.#words);
    for (const { texture, sampler } of this.#slots) {
      gl.deleteTexture(texture);
      gl.deleteSampler(sampler);
    }
  }
}
