// Draws the maps that light a material into textures. They are those that a glTF export holds.

import type { Compiled } from "../../player/compiled.ts";
import type { Surface } from "../../player/surface.ts";
import { evaluator, words } from "../../player/uniforms.ts";
import type { StudioView } from "../view.ts";
import type { MappedBundle } from "./maps.ts";

/** The texel of each map in a material that leaves it out. */
const USUAL = {
  color: [0, 0, 0, 255],
  normal: [128, 128, 255, 255],
  orm: [255, 255, 0, 255],
  emission: [0, 0, 0, 255],
};
const ANISOTROPY = 8;

export class Baker {
  /** By the name of the map. */
  readonly textures = new Map<string, WebGLTexture>();
  /** The width of the maps over their height. */
  aspect = 1;
  readonly #surface: Surface;
  readonly #gl: WebGL2RenderingContext;
  readonly #target: WebGLFramebuffer;
  #bundle: MappedBundle | null = null;
  #passes = new Map<string, Compiled>();

  constructor(surface: Surface, gl: WebGL2RenderingContext) {
    this.#surface = surface;
    this.#gl = gl;
    this.#target = gl.createFramebuffer();
    const sharpening = gl.getExtension("EXT_texture_filter_anisotropic");
    for (const map of Object.keys(USUAL)) {
      const texture = gl.createTexture();
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
      if (sharpening) gl.texParameterf(gl.TEXTURE_2D, sharpening.TEXTURE_MAX_ANISOTROPY_EXT, ANISOTROPY);
      this.textures.set(map, texture);
    }
  }

  /** Compiles the passes that have changed. It throws if the browser refuses one. */
  async load(bundle: MappedBundle): Promise<void> {
    if (bundle !== this.#bundle) {
      const wanted = [...bundle.maps].filter(([map]) => this.textures.has(map));
      const passes = new Map(wanted.map(([map, pass]) => [map, this.#surface.use(pass, bundle.images, false)]));
      this.release();
      this.#bundle = bundle;
      this.#passes = passes;
    }
    await Promise.all([...this.#passes.values()].map((pass) => pass.build()));
  }

  release(): void {
    for (const pass of this.#passes.values()) pass.release();
    this.#passes = new Map();
    this.#bundle = null;
  }

  /** Draws each map with the view's time, values and images. */
  bake(view: StudioView, size: [number, number]): void {
    const gl = this.#gl;
    this.aspect = size[0] / size[1];
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#target);
    for (const [map, usual] of Object.entries(USUAL)) {
      const texture = this.textures.get(map) ?? null;
      const pass = this.#passes.get(map);
      const [width, height] = pass ? size : [1, 1];
      const texels = pass ? null : new Uint8Array(usual);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, texels);
      if (!pass) continue;
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
      this.#draw(pass, view, size);
      gl.bindTexture(gl.TEXTURE_2D, texture);
      gl.generateMipmap(gl.TEXTURE_2D);
    }
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  }

  #draw({ pass, program, textures }: Compiled, view: StudioView, size: [number, number]): void {
    if (!this.#bundle) return;
    const values = new Map(view.values);
    const evaluate = evaluator(this.#bundle, { size, time: view.time, date: view.shownDate, theme: undefined, values });
    const feeds = pass.channels.map(({ name }) => view.imageOn(name) ?? textures?.get(name));
    // A material has no loops, so it needs no budget for them.
    program?.draw(words(pass.uniforms, values, evaluate), feeds, { budget: 0, size, drawnSize: size });
  }
}
