// The player, with what only the studio asks of it: dropped images, tiling, and reading the picture back.

import { passesOf, readersOf, readsKeys } from "../player/bundle.ts";
import type { ImageFeed, Images } from "../player/images.ts";
import { pictureCanvas } from "../player/surface.ts";
import { ScreentoneView } from "../player/view.ts";
import type { Chosen } from "./api.ts";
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
    /** The user has set a control, or given it back to its default. */
    choice: CustomEvent<{ name: string; chosen: Chosen | null }>;
  }
}

export class StudioView extends ScreentoneView {
  override shownDate = new Date();
  protected override readonly boundImages: Images = new Map();
  #tiles = 1;
  /** While the picture is tiled, this lies over it. */
  readonly #copies = pictureCanvas();
  /** Since the last rewind. */
  #wasKeyPressed = false;
  #wasEventFired = false;
  /** Whether the buffers hold frames that were drawn with other values than the present ones. */
  #hasMixedValues = false;

  constructor() {
    super();
    this.#copies.style.zIndex = "1";
    this.addEventListener("frame", () => this.#tiles > 1 && this.#drawCopies());
    this.addEventListener("keydown", ({ key }) => {
      this.#wasKeyPressed ||= key !== "Tab" && readsKeys(this.bundle);
    });
  }

  /** Sets a control as the user asks. `null` is its default. */
  choose(name: string, numbers: number[] | null): void {
    const control = this.bundle?.controls.find((control) => control.name === name);
    if (!control || control.event) return;
    this.setValue(name, numbers ?? control.default);
    // A paused picture is drawn again with the new value, unless the user has drawn in it.
    this.#hasMixedValues = this.isPlaying;
    const chosen = numbers && { type: control.type, numbers, isPlayed: false };
    this.dispatchEvent(new CustomEvent("choice", { detail: { name, chosen } }));
  }

  /** An event lasts for one frame, so it needs the shader to play. It is no value to keep. */
  fire(event: string): void {
    this.play();
    this.setValue(event, [1]);
    this.#wasEventFired = true;
  }

  /** The numbers of each control but the events. */
  get settings(): [string, number[]][] {
    const events = this.bundle?.controls.filter(({ event }) => event) ?? [];
    return [...this.values].filter(([name]) => !events.some((event) => event.name === name));
  }

  /** Reports how far playing has moved a material's `phase`, as a choice of the user's. */
  reportPlayedValue(): void {
    const clock = this.bundle?.clock;
    if (!this.isPlaying || clock?.kind !== "control") return;
    const chosen = { type: "float", numbers: this.values.get(clock.name) ?? [], isPlayed: true };
    this.dispatchEvent(new CustomEvent("choice", { detail: { name: clock.name, chosen } }));
  }

  /** What the user has done to the picture that drawing it again from its first frame would leave out. */
  get unrepeatable(): string[] {
    const { bundle } = this;
    if (!bundle) return [];
    const usesMouse = readersOf(bundle, "mouse").length > 0 && this.mouse.inPixels([1, 1]) !== null;
    return [
      ...(bundle.feedback && usesMouse ? ["what you drew with the mouse"] : []),
      ...(this.#wasKeyPressed ? ["the keys that you pressed"] : []),
      ...(bundle.feedback && this.#wasEventFired ? ["the events that you fired"] : []),
      ...(bundle.feedback && this.#hasMixedValues ? ["the values that it had earlier as it played"] : []),
    ];
  }

  /** Gives a function that puts the time and the mouse back to where they are now, after a rewind. */
  bookmark(): () => void {
    const { time, mouse } = this;
    return () => {
      this.mouse = mouse;
      this.restart();
      this.time = time;
    };
  }

  override rewind(): void {
    super.rewind();
    this.#wasKeyPressed = false;
  }

  protected override restart(): void {
    super.restart();
    this.#hasMixedValues = false;
    this.#wasEventFired = false;
  }

  override connectedCallback(): void {
    this.style.position = "relative";
    super.connectedCallback();
  }

  override play(): void {
    this.#telling(() => super.play());
  }

  override pause(): void {
    this.reportPlayedValue();
    this.#telling(() => super.pause());
  }

  #telling(change: () => void): void {
    const wasPlaying = this.isPlaying;
    change();
    if (this.isPlaying !== wasPlaying) this.dispatchEvent(new Event("playstate"));
  }

  override unload(): void {
    super.unload();
    for (const { texels } of this.boundImages.values()) texels.close?.();
    this.boundImages.clear();
    this.#copies.remove();
  }

  /** The view takes over the bitmap. It throws if that is too large for this GPU. */
  setImage(channel: string, image: ImageFeed | null): void {
    if (image) this.screen?.surface.checkFits(channel, image.size);
    const old = this.boundImages.get(channel)?.texels;
    if (old !== image?.texels) old?.close?.();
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
    const [width, height] = this.pictureSize;
    const tiles = this.#tiles;
    const picture = this.screen?.canvas;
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

  /** What `iMouse` would be in a picture of this size, or `null` if the pointer has not been used. */
  mouseAt(size: [number, number]): number[] | null {
    return this.mouse.inPixels(size);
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
