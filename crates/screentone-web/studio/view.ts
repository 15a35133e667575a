// The player, with what only the studio asks of it: dropped images, a record of the mouse, tiling, and reading the picture back.

import { passesOf, readersOf, readsKeys } from "../player/bundle.ts";
import type { ImageFeed, Images } from "../player/images.ts";
import { pictureCanvas } from "../player/surface.ts";
import { ScreentoneView } from "../player/view.ts";
import type { Chosen, PathPoint } from "./api.ts";
import { make } from "./dom.ts";
import type { MappedBundle } from "./material/maps.ts";
import { RecordedMouse } from "./mouse-record.ts";
import type { Lead } from "./playback.ts";

/** `EXHAUSTED` in the emit crate: the colour of a pixel that ran out of loop steps. */
const EXHAUSTED = [254, 1, 253];
/** A larger clip is counted as this many pixels, so that it cannot hide the cost of a heavy shader from the pacer. */
const MAX_PLAYED_TEXELS = 512 ** 2;
/** The control that is the position of a transition. */
const PROGRESS = "progress";

declare global {
  interface HTMLElementTagNameMap {
    "screentone-view": StudioView;
  }
  interface HTMLElementEventMap {
    /** Playing began or ended. */
    playstate: Event;
    /** The time has been set, or has moved on. */
    timechange: Event;
    /** The user has set a control, or given it back to its default. */
    choice: CustomEvent<{ name: string; chosen: Chosen | null }>;
  }
}

export class StudioView extends ScreentoneView {
  override shownDate = new Date();
  protected override readonly boundImages: Images = new Map();
  protected override playedTexels = 0;
  #lead: Lead | null = null;
  protected override mouse = new RecordedMouse(() => this.bundle);
  /** A clip plays on where the shader's own time wraps. */
  #unwrappedTime = 0;
  /** While joined clips decide a transition's position, this is what the user had set that to. */
  #progressBeforeJoin: number[] | null = null;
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

  /** The studio loads no other kind. */
  override get bundle(): MappedBundle | null {
    return super.bundle as MappedBundle | null;
  }

  /** The map of a material that is shown alone. */
  get map(): string | null {
    return this.bundle?.map ?? null;
  }

  /** Whether a lit shape lies over the picture. */
  get isLit(): boolean {
    return !!this.bundle?.maps.size && this.map === null;
  }

  /** The clip or the song that the time bar is of. */
  get lead(): Lead | null {
    return this.#lead;
  }

  set lead(lead: Lead | null) {
    const [width, height] = lead?.frames?.size ?? [0, 0];
    this.#lead = lead;
    this.playedTexels = Math.min(width * height, MAX_PLAYED_TEXELS);
  }

  override get time(): number {
    return this.lead && this.bundle?.buffers.length === 0 ? this.#unwrappedTime : super.time;
  }

  override set time(seconds: number) {
    super.time = seconds;
    this.#unwrappedTime = this.lead ? seconds : super.time;
    this.dispatchEvent(new Event("timechange"));
  }

  /** The control that joined clips move, and that the user therefore cannot. */
  get drivenControl(): string | null {
    return this.#progressBeforeJoin && PROGRESS;
  }

  /** Sets a transition's position for its joined clips. `null` gives that back to the user. */
  drive(progress: number | null): void {
    const present = this.values.get(PROGRESS);
    const next = progress === null ? this.#progressBeforeJoin : [progress];
    this.#progressBeforeJoin = progress === null ? null : (this.#progressBeforeJoin ?? present ?? null);
    if (present && next && present[0] !== next[0]) this.setValue(PROGRESS, next);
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

  /** The numbers of each control that the user can set, but the events. */
  get settings(): [string, number[]][] {
    const events = this.bundle?.controls.filter(({ event }) => event) ?? [];
    return [...this.values].filter(
      ([name]) => name !== this.drivenControl && !events.some((event) => event.name === name),
    );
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
    const showsMouse = readersOf(bundle, "mouse").some((reader) => bundle.image.uniforms.includes(reader));
    return [
      ...(showsMouse && this.mouse.isAheadOfPath ? ["the place that you moved the mouse to while it was paused"] : []),
      ...(this.#wasKeyPressed ? ["the keys that you pressed"] : []),
      ...(bundle.feedback && this.#wasEventFired ? ["the events that you fired"] : []),
      ...(bundle.feedback && this.#hasMixedValues ? ["the values that it had earlier as it played"] : []),
    ];
  }

  /** What the buffers have seen of the mouse since they were emptied. */
  get mousePath(): PathPoint[] {
    return [...this.mouse.path];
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
    this.mouse = new RecordedMouse(() => this.bundle);
    this.#wasKeyPressed = false;
  }

  protected override restart(): void {
    super.restart();
    // A rewind has just put a plain mouse in its place.
    if (this.mouse instanceof RecordedMouse) this.mouse.forget();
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
    if (image) this.checkFits(channel, image.size);
    const old = this.boundImages.get(channel)?.texels;
    if (old !== image?.texels) old?.close?.();
    if (image) this.boundImages.set(channel, image);
    else this.boundImages.delete(channel);
    this.restart();
  }

  /** What has been dropped on a channel, or the present frame of that. */
  imageOn(channel: string): ImageFeed | undefined {
    return this.boundImages.get(channel);
  }

  /** It throws if an image of this size is too large for this GPU. */
  checkFits(channel: string, size: number[]): void {
    this.screen?.surface.checkFits(channel, size);
  }

  /** Gives a channel the next image of its clip or its song. The buffers go on. */
  showImage(channel: string, image: ImageFeed): void {
    this.boundImages.set(channel, image);
    super.time += 0;
  }

  /** How many copies of the picture stand along each side. */
  get tiles(): number {
    return this.#tiles;
  }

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

  /** Where a point of the middle copy is, as shares of the box from its top left. It undoes `uvOf`. */
  placeOf([u, v]: [number, number]): [number, number] {
    const [width, height] = this.pictureSize;
    const stretch = width / height / (this.clientWidth / this.clientHeight) || 1;
    const along = (share: number, zoom: number) => 0.5 + ((share - 0.5) * Math.max(zoom, 1)) / this.#tiles;
    return [along(u, stretch), along(1 - v, 1 / stretch)];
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
