// Draws the samples of a Sound pass.

import { SAMPLE_RATE } from "./analyser.ts";
import type { Bundle, Pass } from "./bundle.ts";
import type { Compiled } from "./compiled.ts";
import { GL } from "./gl.ts";
import type { Scene } from "./pipeline.ts";
import { Surface } from "./surface.ts";
import { evaluator, words } from "./uniforms.ts";

const SIZE: [number, number] = [128, 64];
/** The samples that are drawn at once, which last for about a fifth of a second. */
export const BLOCK = SIZE[0] * SIZE[1];

/** All the sounds of a page share a context, on which they need not wait for its pictures. */
let shared: Surface | undefined;

export class Synthesiser {
  readonly bundle: Bundle;
  readonly #surface: Surface;
  readonly #compiled: Compiled;

  constructor(bundle: Bundle, pass: Pass) {
    shared ??= new Surface();
    this.bundle = bundle;
    this.#surface = shared;
    this.#compiled = shared.use(pass, bundle.images, true);
  }

  /** The block that starts at this sample, or `null` if the context is lost. It throws if it cannot be drawn. */
  async block(first: number, scene: Scene): Promise<AudioBuffer | null> {
    await this.#compiled.build();
    const { gl } = this.#surface;
    const { pass, program, textures } = this.#compiled;
    if (!gl || !program) return null;
    const target = gl.createFramebuffer();
    const texture = gl.createTexture();
    gl.bindTexture(GL.TEXTURE_2D, texture);
    gl.texStorage2D(GL.TEXTURE_2D, 1, GL.RGBA32F, ...SIZE);
    gl.bindFramebuffer(GL.FRAMEBUFFER, target);
    gl.framebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0);
    const settings = { ...scene, size: SIZE, drawnSize: SIZE, time: first / SAMPLE_RATE };
    const sizeOf = (name: string) => textures?.get(name)?.size ?? [0, 0, 1];
    // With no clock, the time is not wrapped by the picture's period.
    const evaluate = evaluator({ ...this.bundle, clock: null }, settings, undefined, sizeOf);
    const feeds = pass.channels.map(({ name }) => textures?.get(name));
    program.draw(words(pass.uniforms, scene.values, evaluate), feeds, settings);

    await this.#surface.finished();
    if (gl !== this.#surface.gl) return null;
    const pixels = new Float32Array(4 * BLOCK);
    gl.bindFramebuffer(GL.FRAMEBUFFER, target);
    gl.readPixels(0, 0, ...SIZE, GL.RGBA, GL.FLOAT, pixels);
    gl.deleteFramebuffer(target);
    gl.deleteTexture(texture);
    // Only a pixel that ran out of steps has any blue, and its stripes would be a loud whistle.
    if (pixels.some((level, at) => at % 4 === 2 && level > 0)) {
      throw new Error(`A sample needs more than ${scene.budget} loop iterations.`);
    }
    const block = new AudioBuffer({ length: BLOCK, numberOfChannels: 2, sampleRate: SAMPLE_RATE });
    for (const side of [0, 1]) {
      const clipped = (_: number, at: number) => Math.min(Math.max(pixels[4 * at + side] || 0, -1), 1);
      block.copyToChannel(new Float32Array(BLOCK).map(clipped), side);
    }
    return block;
  }

  release(): void {
    this.#compiled.release();
  }
}
