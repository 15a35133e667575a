// The picture's aspect ratio, and the size of an export, which starts from it. A material with maps is a texture, and
// nearly always square, so such materials have a ratio and a size of their own.

import { part } from "./dom.ts";
import type { ExportSize } from "./size.ts";
import type { StudioView } from "./view.ts";

interface Memory {
  aspectKey: string;
  sizeKey: string;
  usualAspect: string;
}

const OF_PICTURES: Memory = { aspectKey: "screentone.aspect", sizeKey: "screentone.size", usualAspect: "1280x840" };
const OF_MAPS: Memory = {
  aspectKey: "screentone.aspect-of-maps",
  sizeKey: "screentone.size-of-maps",
  usualAspect: "1024x1024",
};

export class Proportions {
  readonly #view: StudioView;
  readonly #size: ExportSize;
  readonly #aspect = part("aspect", HTMLSelectElement);
  #memory = OF_PICTURES;

  constructor(view: StudioView, size: ExportSize) {
    this.#view = view;
    this.#size = size;
    this.#aspect.onchange = () => {
      localStorage.setItem(this.#memory.aspectKey, this.#aspect.value);
      size.set(...this.#shapeView());
    };
    this.#recall();
  }

  /** Follows the view's bundle. */
  update(): void {
    const memory = this.#view.bundle?.maps.size ? OF_MAPS : OF_PICTURES;
    if (memory === this.#memory) return;
    this.#memory = memory;
    this.#recall();
  }

  #recall(): void {
    const { aspectKey, sizeKey, usualAspect } = this.#memory;
    const stored = localStorage.getItem(aspectKey);
    this.#aspect.value = [...this.#aspect.options].find(({ value }) => value === stored)?.value ?? usualAspect;
    this.#size.remember(sizeKey, this.#shapeView());
  }

  /** Gives the size that goes with the ratio. */
  #shapeView(): [number, number] {
    const [width = 1, height = 1] = this.#aspect.value.split("x").map(Number);
    this.#view.style.setProperty("--aspect", String(width / height));
    return [width, height];
  }
}
