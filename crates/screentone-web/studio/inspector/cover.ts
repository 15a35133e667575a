// A picture from the server that lies over the shader's own: a variable, or the heat map. The shader's is still drawn
// beneath, so its buffers go on and no export can be of the cover.

import { button, make, part, prose } from "../dom.ts";
import type { StudioView } from "../view.ts";
import { pixelAt, type Uv } from "./picker.ts";

export interface Covering {
  /** There is none while it is on its way, or if it cannot be drawn. */
  image: ImageBitmap | null;
  caption: string;
  isStale: boolean;
}

export class Cover {
  readonly #view: StudioView;
  readonly #canvas = make("canvas", { id: "cover", role: "img" });
  readonly #caption = make("span", { role: "status" });
  #image: ImageBitmap | null = null;
  #tiles = 1;

  constructor(view: StudioView, dismissed: () => void) {
    this.#view = view;
    part("covering", HTMLElement).append(this.#caption, button("Show the picture", dismissed));
  }

  /** Says whether the pixels have changed. */
  show(covering: Covering | null): boolean {
    const { image = null, caption = "", isStale = false } = covering ?? {};
    part("covering", HTMLElement).hidden = !covering;
    if (caption !== this.#canvas.ariaLabel) this.#caption.replaceChildren(...prose(caption));
    this.#canvas.ariaLabel = caption;
    this.#canvas.ariaBusy = String(isStale);
    const { tiles } = this.#view;
    if (image === this.#image && tiles === this.#tiles) return false;
    this.#image = image;
    this.#tiles = tiles;
    this.#canvas.remove();
    if (image) this.#draw(image, tiles);
    return true;
  }

  #draw(image: ImageBitmap, tiles: number): void {
    const size = { width: tiles * image.width, height: tiles * image.height };
    const pen = Object.assign(this.#canvas, size).getContext("2d", { willReadFrequently: true });
    if (!pen) return;
    pen.fillStyle = pen.createPattern(image, "repeat") ?? "";
    pen.fillRect(0, 0, size.width, size.height);
    this.#view.append(this.#canvas);
  }

  /** The red, green and blue bytes at a point, if the picture is covered. */
  colourAt([u, v]: Uv): number[] | null {
    if (!this.#image) return null;
    const { width, height } = this.#image;
    const pixel = this.#canvas.getContext("2d")?.getImageData(pixelAt(u, width), height - 1 - pixelAt(v, height), 1, 1);
    return pixel ? [...pixel.data].slice(0, 3) : null;
  }
}
