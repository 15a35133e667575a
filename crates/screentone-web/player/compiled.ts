// A pass with its images, ready on a surface for as long as any view uses it.

import type { Bundle, Pass } from "./bundle.ts";
import { bundledImages, type Images } from "./images.ts";
import { Program } from "./program.ts";
import type { Surface } from "./surface.ts";

export class Compiled {
  /** `null` until it is built, and while the context is lost. */
  declare program?: Program | null;
  declare readonly pass: Pass;
  /** `undefined` until they are decoded. */
  declare textures?: Images;
  readonly #surface: Surface;
  readonly #bundled: Bundle["images"];
  readonly #isBuffer: boolean;
  readonly #forget: () => void;
  #building?: Promise<void> | null;
  #users = 0;

  constructor(surface: Surface, pass: Pass, bundled: Bundle["images"], isBuffer: boolean, forget: () => void) {
    this.#surface = surface;
    this.pass = pass;
    this.#bundled = bundled;
    this.#isBuffer = isBuffer;
    this.#forget = forget;
  }

  /** Throws if the browser refuses the pass. If the context is lost, it ends with no program. */
  build(): Promise<void> {
    // Building counts as a use, so that what it makes is released even if every view has left.
    this.#building ??= this.retain()
      .#build()
      .finally(() => {
        this.#building = null;
        this.release();
      });
    return this.#building;
  }

  async #build(): Promise<void> {
    this.textures ??= await bundledImages(this.pass, this.#bundled);
    for (const [name, { size }] of this.textures) this.#surface.checkFits(name, size);
    while (this.#surface.gl?.isContextLost() === false && !this.program) {
      this.program = await Program.compile(this.#surface.gl, this.pass, this.#isBuffer);
    }
  }

  retain(): this {
    this.#users++;
    return this;
  }

  release(): void {
    if (--this.#users > 0) return;
    this.#forget();
    this.program?.release();
    for (const { texels } of this.textures?.values() ?? []) texels.close?.();
  }
}
