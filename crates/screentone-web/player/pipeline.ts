// The passes of a bundle, and the order of drawing them: the buffers, frame by frame, and then the picture.

import type { Buffers, Layout } from "./buffers.ts";
import { type Bundle, type Channel, passesOf, type Sampling } from "./bundle.ts";
import { HALF_STEP } from "./bundle-types.ts";
import type { Compiled } from "./compiled.ts";
import { GL } from "./gl.ts";
import { type Feed, filtersFloats, type Images, levelsOf } from "./images.ts";
import { KEYBOARD_SIZE, type Keys } from "./keys.ts";
import type { Mouse } from "./mouse.ts";
import type { Area } from "./program.ts";
import type { Surface } from "./surface.ts";
import { evaluator, type Settings, words } from "./uniforms.ts";

/** All that a picture is drawn from. */
export interface Scene extends Settings, Area {
  mouse: Mouse;
  keys: Keys;
  buffers: Buffers;
  /** Each takes the place of the flat image of that name, in every pass. */
  boundImages?: Images;
}

/** What a channel reads at a time, given the still image that it would read otherwise. */
export type FeedOf = (channel: Channel, still: Feed | undefined, time: number) => Feed | undefined;

/** The number of the frame that is nearest to a time. */
export function frameAt({ start }: Bundle, seconds: number): number {
  return Math.max(0, Math.floor(seconds * start.rate + HALF_STEP));
}

/** The nearest texel of the nearest level, for a shader that does its own filtering. */
function unfiltered([, minify, wrap]: Sampling): Sampling {
  return [GL.NEAREST, minify > GL.LINEAR ? GL.NEAREST_MIPMAP_NEAREST : GL.NEAREST, wrap];
}

export class Pipeline {
  readonly #bundle: Bundle;
  readonly #passes: Compiled[];
  readonly #maxSide: number;

  constructor(surface: Surface, bundle: Bundle) {
    this.#bundle = bundle;
    this.#maxSide = surface.maxSide;
    const passes = passesOf(bundle).concat(bundle.halving ?? []);
    this.#passes = passes.map((pass, at) => surface.use(pass, bundle.images, at < bundle.buffers.length));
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
    const evaluate = evaluator(this.#bundle, { ...scene, time: 0, date: new Date(0) });
    return `${this.#bundle.buffers.map((pass) => words(pass.uniforms, scene.values, evaluate))}`;
  }

  /** Draws the buffers of each frame after the one that they hold, up to `last`, and then the picture. */
  draw(gl: WebGL2RenderingContext, scene: Scene, last: number, feedOf?: FeedOf): void {
    const bundle = this.#bundle;
    const { start } = bundle;
    const count = bundle.buffers.length;
    const { size, mouse, keys, buffers, values } = scene;
    const filters = filtersFloats(gl);
    const layouts = bundle.buffers.map((pass): Layout => {
      const asked = pass.size?.map(evaluator(bundle, scene)) ?? size;
      const sides = asked.map((side) => Math.min(Math.max(side | 0, 1), this.#maxSide)) as typeof size;
      // Version 2 does not say whether mip levels are read.
      return [bundle.halving === null ? 1 : levelsOf(sides), pass.bytes ? GL.RGBA8 : GL.RGBA32F, ...sides];
    });
    const sizes = layouts.map((layout) => layout.slice(2) as [number, number]);
    const drawPass = (at: number, level = 0) => {
      // The pass that draws mip levels comes after the picture's.
      const { pass, textures, program } = this.#passes[level ? count + 1 : at] as Compiled;
      const time = count > 0 ? buffers.frame / start.rate : scene.time;
      const feeds = pass.channels.map((channel): Feed | undefined => {
        const { name, shape, kind, buffer, sampling } = channel;
        if (kind === "keyboard" && sampling) return { size: KEYBOARD_SIZE, sampling, texels: keys.texels };
        if (kind === "buffer" && sampling) {
          const texels = buffers.pairs[buffer ?? at]?.[0] as WebGLTexture;
          return {
            size: [...(sizes[buffer ?? at] as number[]), 1],
            sampling: filters ? sampling : unfiltered(sampling),
            texels,
          };
        }
        const still =
          (IS_STUDIO && kind === "image" && shape === "flat" && scene.boundImages?.get(name)) || textures?.get(name);
        return feedOf?.(channel, still, time) ?? still;
      });
      const sizeOf = (channel: string) =>
        feeds[pass.channels.findIndex(({ name }) => name === channel)]?.size ?? [0, 0, 1];
      const settings = { ...scene, time, budget: level || scene.budget };
      if (sizes[at]) settings.size = settings.drawnSize = sizes[at];
      const pointer =
        mouse.inPixels(size) ??
        start.mouse?.map((part, at) => (part * (size[at % 2] as number)) / (start.size[at % 2] as number));
      program?.draw(words(pass.uniforms, values, evaluator(bundle, settings, pointer, sizeOf)), feeds, settings);
    };
    const drawPicture = () => {
      gl.clear(GL.COLOR_BUFFER_BIT);
      drawPass(count);
    };
    buffers.prepare(gl, layouts);
    if (!bundle.feedback) buffers.frame = last - 1;
    if (buffers.frame >= last) drawPicture();
    while (buffers.frame < last) {
      buffers.frame++;
      buffers.draw(gl, bundle.halving && !filters ? layouts : [], drawPass);
      if (buffers.frame === last) drawPicture();
      // So a press or an event waits for a frame in which the buffers can see it.
      mouse.endFrame(buffers.frame, size);
      keys.endFrame();
      for (const { name, event } of bundle.controls) if (event) values.set(name, [0]);
    }
  }

  release(): void {
    for (const pass of this.#passes) pass.release();
  }
}
