// The passes of a bundle, and the order of drawing them: the buffers, frame by frame, and then the picture.

import type { Buffers } from "./buffers.ts";
import { type Bundle, passesOf } from "./bundle.ts";
import type { Compiled } from "./compiled.ts";
import { GL } from "./gl.ts";
import type { Feed, Images } from "./images.ts";
import { KEYBOARD_SIZE, type Keys } from "./keys.ts";
import type { Mouse } from "./mouse.ts";
import type { Area } from "./program.ts";
import type { Surface } from "./surface.ts";
import { type Settings, words } from "./uniforms.ts";

/** `HALF_FRAME` in the library. */
const HALF_FRAME = 0.500_001;

/** All that a picture is drawn from. */
export interface Scene extends Settings, Area {
  mouse: Mouse;
  keys: Keys;
  buffers: Buffers;
  /** Each takes the place of the flat image of that name, in every pass. */
  boundImages: Images;
}

/** The number of the frame that is nearest to a time. */
export function frameAt({ start }: Bundle, seconds: number): number {
  return Math.max(0, Math.floor(seconds * start.rate + HALF_FRAME));
}

export class Pipeline {
  readonly #bundle: Bundle;
  readonly #passes: Compiled[];

  constructor(surface: Surface, bundle: Bundle) {
    this.#bundle = bundle;
    this.#passes = passesOf(bundle).map((pass, at) => surface.use(pass, bundle.images, at < bundle.buffers.length));
  }

  /** Throws if the browser refuses a pass. */
  async build(): Promise<void> {
    await Promise.all(this.#passes.map((pass) => pass.build()));
  }

  /** False while the context is lost. */
  get isReady(): boolean {
    return this.#passes.every((pass) => pass.program);
  }

  /** Changes with whatever the buffers read, other than the clocks, the mouse and the keys. */
  digest(scene: Scene): string {
    const settings = { ...scene, time: 0, date: new Date(0) };
    return `${this.#bundle.buffers.map((pass) => new Uint32Array(words(pass.uniforms, this.#bundle, settings, null, () => [])))}`;
  }

  /** Draws the buffers of each frame after the one that they hold, up to `last`, and then the picture. */
  draw(gl: WebGL2RenderingContext, scene: Scene, last: number): void {
    const [count, { size, mouse, keys, buffers }] = [this.#bundle.buffers.length, scene];
    const drawPass = (at: number) => {
      const { pass, images, program } = this.#passes[at] as Compiled;
      const feeds = pass.channels.map(({ name, shape, kind, buffer, sampling }): Feed | undefined => {
        const texels = kind === "keyboard" ? keys.texels : buffers.pairs[buffer ?? -1]?.[0];
        if (texels && sampling) return { size: kind === "keyboard" ? KEYBOARD_SIZE : [...size, 1], sampling, texels };
        return (kind === "image" && shape === "flat" && scene.boundImages.get(name)) || images.get(name);
      });
      const sizeOf = (channel: string) =>
        feeds[pass.channels.findIndex(({ name }) => name === channel)]?.size ?? [0, 0, 1];
      const time = count > 0 ? buffers.frame / this.#bundle.start.rate : scene.time;
      program?.draw(words(pass.uniforms, this.#bundle, { ...scene, time }, mouse.inPixels(size), sizeOf), feeds, scene);
    };
    const drawPicture = () => {
      gl.clear(GL.COLOR_BUFFER_BIT);
      drawPass(count);
    };
    buffers.prepare(gl, count, size);
    if (!this.#bundle.feedback) buffers.frame = last - 1;
    if (buffers.frame >= last) drawPicture();
    while (buffers.frame < last) {
      buffers.frame++;
      buffers.draw(gl, drawPass);
      if (buffers.frame === last) drawPicture();
      // So a press waits for a frame in which the buffers can see it.
      mouse.endFrame();
      keys.endFrame();
    }
  }

  release(): void {
    for (const pass of this.#passes) pass.release();
  }
}
