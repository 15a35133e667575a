// The size of what is downloaded or exported. It has fields in two places, which always agree.

import { part } from "./dom.ts";

export class ExportSize extends EventTarget {
  readonly #widths = [part("png-width", HTMLInputElement), part("export-width", HTMLInputElement)] as const;
  readonly #heights = [part("png-height", HTMLInputElement), part("export-height", HTMLInputElement)] as const;
  #storageKey: string | null = null;

  constructor() {
    super();
    this.addEventListener("change", () => {
      if (this.sides && this.#storageKey) localStorage.setItem(this.#storageKey, this.sides.join("x"));
    });
    for (const fields of [this.#widths, this.#heights]) {
      for (const field of fields) {
        field.oninput = () => {
          for (const twin of fields) if (twin !== field) twin.value = field.value;
          this.dispatchEvent(new Event("change"));
        };
      }
    }
  }

  /** Takes the size that is stored under a key, or else the usual one, and from now on keeps each valid one there. */
  remember(key: string, usual: [number, number]): void {
    const [width, height] = localStorage.getItem(key)?.split("x").map(Number) ?? [];
    this.#storageKey = key;
    if (width && height) this.set(width, height);
    else this.set(...usual);
  }

  set(width: number, height: number): void {
    for (const field of this.#widths) field.valueAsNumber = width;
    for (const field of this.#heights) field.valueAsNumber = height;
    this.dispatchEvent(new Event("change"));
  }

  /** `null` while a side is not valid. */
  get sides(): [number, number] | null {
    const [width] = this.#widths;
    const [height] = this.#heights;
    return width.validity.valid && height.validity.valid ? [width.valueAsNumber, height.valueAsNumber] : null;
  }

  /** Has the browser explain a side that is not valid. */
  reportValidity(): boolean {
    return this.#widths[0].reportValidity() && this.#heights[0].reportValidity();
  }
}
