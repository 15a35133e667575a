// The player, with what only the studio asks of it: dropped images, tiling, and reading the picture back.

import { passesOf } from "../player/bundle.ts";
import type { ImageFeed } from "../player/images.ts";
import { pictureCanvas } from "../player/surface.ts";
import { ScreentoneView } from "../player/view.ts";
import { make } from "./dom.ts";

/** `EXHAUSTED` in the emit crate: the colour of a pixel that ran out of loop steps. */
const EXHAUSTED = [254, 1, 253];

declare global {
  interface HTMLElementTagNameMap {
    "screentone-view": StudioView;
  }
  interface HTMLElementEventMap {
    /** Playing began or ended. */
    playstate: Event;
  }
}

export class StudioView extends ScreentoneView {
  #tiles = 1;
  /** While the picture is tiled, this lies over it. */
  readonly #copies = pictureCanvas();

  constructor() {
    super();
    this.#copies.style.zIndex = "1";
    this.addEventListener("frame", () => this.#tiles > 1 && this.#drawCopies());
  }

  override play(): void {
    this.#telling(() => super.play());
  }

  override pause(): void {
    this.#telling(() => super.pause());
  }

  #telling(change: () => void): void {
    const wasPlaying = this.isPlaying;
    change();
    if (this.isPlaying !== wasPlaying) this.dispatchEvent(new Event("playstate"));
  }

  override unload(): void {
    super.unload();
    for (const { texels } of this.boundImages.values()) texels.close();
    this.boundImages.clear();
    this.#copies.remove();
  }

  /** The view takes over the bitmap. It throws if that is too large for this GPU. */
  setImage(channel: string, image: ImageFeed | null): void {
    if (image) this.screen?.surface.checkFits(channel, image.size);
    const old = this.boundImages.get(channel)?.texels;
    if (old !== image?.texels) old?.close();
    if (image) this.boundImages.set(channel, image);
    else this.boundImages.delete(channel);
    this.restart();
  }

  /** How many copies of the picture stand along each side. */
  set tiles(count: number) {
    this.#tiles = count;
    this.maxPixelRatio = count > 1 ? devicePixelRatio / count : Infinity;
    this.#copies.remove();
  }

  #drawCopies(): void {
    const [[width, height], tiles, picture] = [this.pictureSize, this.#tiles, this.screen?.canvas];
    const pen = Object.assign(this.#copies, { width: tiles * width, height: tiles * height }).getContext("2d");
    if (!pen || !picture) return;
    pen.fillStyle = pen.createPattern(picture, "repeat") ?? "";
    pen.fillRect(0, 0, tiles * width, tiles * height);
    if (!this.#copies.isConnected) this.append(this.#copies);
    // The page may have been zoomed.
    this.maxPixelRatio = devicePixelRatio / tiles;
  }

  override uvOf(event: PointerEvent): number[] {
    return super.uvOf(event).map((share) => (share * this.#tiles) % 1);
  }

  /** The size of one copy of the picture, as last drawn. */
  get pictureSize(): [number, number] {
    const { width = 0, height = 0 } = this.screen?.canvas ?? {};
    return [width, height];
  }

  /** What `iMouse` would be in a picture of this size. */
  mouseAt(size: [number, number]): number[] {
    return this.mouse.inPixels(size) ?? [0, 0, 0, 0];
  }

  /** The red, green and blue bytes of a pixel, counted from the bottom left. */
  colourAt(x: number, y: number): number[] {
    return [...this.#read(x, this.pictureSize[1] - 1 - y, 1, 1)].slice(0, 3);
  }

  /** Whether a pixel ran out of loop steps. It reads the whole picture back. */
  showsExhaustion(): boolean {
    if (!this.bundle || !passesOf(this.bundle).some(({ loops }) => loops)) return false;
    const bytes = this.#read(0, 0, ...this.pictureSize);
    const [red, green, blue] = EXHAUSTED;
    for (let at = 0; at < bytes.length; at += 4) {
      if (bytes[at] === red && bytes[at + 1] === green && bytes[at + 2] === blue) return true;
    }
    return false;
  }

  #read(left: number, top: number, width: number, height: number): Uint8ClampedArray {
    const reader = make("canvas", { width, height }).getContext("2d");
    if (this.screen) reader?.drawImage(this.screen.canvas, -left, -top);
    return reader?.getImageData(0, 0, width, height).data ?? new Uint8ClampedArray(4);
  }
}
