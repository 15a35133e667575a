// Draws a shape with a material's baked maps on it.

import FRAGMENT from "./lit.frag";

/** In the order of the shader's numbers for them. They are laid out as the meshes of a glTF export are. */
export const SHAPES = ["sphere", "plane", "cube"] as const;
export type Shape = (typeof SHAPES)[number];

/** One triangle that covers the viewport. */
const VERTEX = `#version 300 es
void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }`;

export interface Pose {
  shape: Shape;
  /** The rotation from the shape's axes to the viewer's, column by column. */
  turn: number[];
  /** That of the canvas. */
  size: [number, number];
  /** The width of the maps over their height. */
  aspect: number;
  /** How many copies of the maps take the place of one, along each side. */
  tiles: number;
}

export class Shading {
  readonly #gl: WebGL2RenderingContext;
  readonly #program: WebGLProgram;

  /** It throws if the browser refuses the shader. */
  constructor(gl: WebGL2RenderingContext) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const sources = new Map<GLenum, string>([
      [gl.VERTEX_SHADER, VERTEX],
      [gl.FRAGMENT_SHADER, FRAGMENT],
    ]);
    for (const [type, source] of sources) {
      const shader = gl.createShader(type);
      if (!shader) continue;
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      gl.deleteShader(shader);
    }
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(`This browser cannot compile the lighting: ${gl.getProgramInfoLog(this.#program)}`);
    }
  }

  /** `textures` are by the name of their map. */
  draw(textures: Map<string, WebGLTexture>, { shape, turn, size, aspect, tiles }: Pose): void {
    const gl = this.#gl;
    const uniform = (name: string) => gl.getUniformLocation(this.#program, name);
    gl.useProgram(this.#program);
    for (const [unit, [map, texture]] of [...textures].entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      // A pass that reads an image leaves that one's sampler on the unit.
      gl.bindSampler(unit, null);
      gl.uniform1i(uniform(`${map}Map`), unit);
    }
    gl.uniform1i(uniform("shape"), SHAPES.indexOf(shape));
    gl.uniformMatrix3fv(uniform("turn"), false, turn);
    gl.uniform2f(uniform("size"), ...size);
    gl.uniform1f(uniform("aspect"), aspect);
    gl.uniform1f(uniform("tiles"), tiles);
    gl.viewport(0, 0, ...size);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }
}
