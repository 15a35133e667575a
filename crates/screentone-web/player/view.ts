// `<screentone-view>`: plays a bundle, in the box that CSS gives it.

import { BUNDLE_VERSION, type Bundle, defaults, type Values } from "./bundle.ts";
import { bundledImages, type ChannelImage, closeAll, type Images } from "./images.ts";
import { Mouse, uvOf } from "./mouse.ts";
import { Pacer } from "./pacer.ts";
import { Program } from "./program.ts";
import { Surface } from "./surface.ts";
import { words } from "./uniforms.ts";

/** A material's host redraws at most this often while it plays. */
const MATERIAL_FRAME_MS = 50;
const DISPLAY_FRAME_MS = 17;
/** A picture that has not changed for this long is still. */
const SETTLE_MS = 150;
const DEFAULT_BUDGET = 65_536;

export interface LoadOptions {
  /** Gives the values to start with, at the moment of the change. It may throw, to refuse. */
  values?: () => Values;
  /** The most loop iterations a pixel. */
  budget?: number;
  /** A first guess at the cost of drawing. */
  msPerPixel?: number;
}

export interface FrameDetail {
  /** The share of the full resolution, on each side. */
  scale: number;
  /** Whether no other frame is due. */
  isFinal: boolean;
  /** Whether a pixel ran out of loop steps; looked for only in a final frame. */
  isExhausted: boolean;
}

interface Loaded {
  bundle: Bundle;
  images: Images;
  /** `null` while the context is lost. */
  program: Program | null;
  budget: number;
  pacer: Pacer;
}

declare global {
  interface HTMLElementTagNameMap {
    "screentone-view": ScreentoneView;
  }
  interface HTMLElementEventMap {
    frame: CustomEvent<FrameDetail>;
    /** Playing began or ended. */
    playstate: Event;
    graphicslost: Event;
    graphicsrestored: Event;
  }
}

export class ScreentoneView extends HTMLElement {
  readonly #surface = new Surface({ lost: () => this.#lose(), restored: () => void this.#restore() });
  readonly #resizes = new ResizeObserver(() => this.#invalidate());
  /** Those that the page has bound. They outlast a change of bundle. */
  readonly #boundImages: Images = new Map();
  #loaded: Loaded | null = null;
  #values: Values = new Map();
  #mouse = new Mouse();
  #time = 0;
  #theme = "amber";
  #tiles = 1;
  /** While playing, when the clock last moved. */
  #tickedAt: number | null = null;
  #isStale = false;
  #framesInFlight = 0;
  #animationFrame = 0;
  #refining = 0;
  /** Counts the calls of `load` and `unload`, so that a slow one cannot overtake a later one. */
  #generation = 0;

  constructor() {
    super();
    const uv = (event: PointerEvent) => uvOf(event, this, this.#tiles);
    const mice = () => this.bundle?.image.uniforms.filter((uniform) => uniform.source.kind === "mouse") ?? [];
    const redraw = () => mice().length > 0 && this.#invalidate();
    this.addEventListener("pointerdown", (event) => {
      this.setPointerCapture(event.pointerId);
      this.#mouse.press(uv(event));
      redraw();
    });
    this.addEventListener("pointermove", (event) => {
      const followsHover = mice().some((uniform) => uniform.name === "u_mouse");
      if (this.#mouse.move(uv(event), followsHover)) redraw();
    });
    this.addEventListener("lostpointercapture", () => {
      this.#mouse.release();
      redraw();
    });
  }

  connectedCallback(): void {
    this.style.position = "relative";
    this.append(this.#surface.canvas);
    this.#resizes.observe(this);
  }

  disconnectedCallback(): void {
    this.#resizes.disconnect();
    this.pause();
  }

  /** Changes to a bundle once it is ready, or throws and leaves all as it was. False if a later call won. */
  async load(bundle: Bundle, options: LoadOptions = {}): Promise<boolean> {
    if (bundle.version !== BUNDLE_VERSION) {
      throw new Error(`The bundle is of version ${bundle.version}; this player reads ${BUNDLE_VERSION}.`);
    }
    if (!this.#surface.isSupported) throw new Error("This browser gives no WebGL2 context.");
    const generation = ++this.#generation;
    const next: Loaded = {
      bundle,
      images: await bundledImages(bundle.image),
      program: null,
      budget: options.budget ?? DEFAULT_BUDGET,
      pacer: new Pacer(options.msPerPixel ?? 0),
    };
    try {
      for (const [name, { bitmap }] of next.images) this.#checkFits(name, bitmap);
      while (this.#surface.gl?.isContextLost() === false && !next.program) {
        next.program = await Program.compile(this.#surface.gl, bundle.image);
      }
      if (generation !== this.#generation) return false;
      this.#values = new Map([...defaults(bundle), ...(options.values?.() ?? [])]);
      release(this.#loaded);
      this.#loaded = next;
    } finally {
      if (this.#loaded !== next) release(next);
    }
    if (!bundle.clock) this.pause();
    this.time = this.#time;
    return true;
  }

  /** Releases the program, its buffer, its textures and its clock. */
  unload(): void {
    this.#generation++;
    this.pause();
    release(this.#loaded);
    closeAll(this.#boundImages);
    this.#loaded = null;
    this.#values = new Map();
    this.rewind();
    this.#surface.gl?.clear(this.#surface.gl.COLOR_BUFFER_BIT);
  }

  /** Puts the time and the mouse back to zero. */
  rewind(): void {
    this.#mouse = new Mouse();
    this.time = 0;
  }

  get bundle(): Bundle | null {
    return this.#loaded?.bundle ?? null;
  }

  get values(): ReadonlyMap<string, number[]> {
    return this.#values;
  }

  setValue(name: string, numbers: number[]): void {
    this.#values.set(name, numbers);
    this.#invalidate();
  }

  /** The view takes over the bitmap. It throws if that is too large for this GPU. */
  setImage(channel: string, image: ChannelImage | null): void {
    if (image) this.#checkFits(channel, image.bitmap);
    const old = this.#boundImages.get(channel)?.bitmap;
    if (old !== image?.bitmap) old?.close();
    if (image) this.#boundImages.set(channel, image);
    else this.#boundImages.delete(channel);
    this.#invalidate();
  }

  /** In seconds, wrapped by the shader's period. */
  get time(): number {
    return this.#time;
  }

  set time(seconds: number) {
    const clock = this.bundle?.clock;
    this.#time = clock?.kind === "time" && clock.period ? wrap(seconds, clock.period) : seconds;
    this.#invalidate();
  }

  get theme(): string {
    return this.#theme;
  }

  set theme(name: string) {
    this.#theme = name;
    this.#invalidate();
  }

  /** How many copies of the picture stand along each side. */
  get tiles(): number {
    return this.#tiles;
  }

  set tiles(count: number) {
    this.#tiles = count;
    this.#invalidate();
  }

  get isPlaying(): boolean {
    return this.#tickedAt !== null;
  }

  play(): void {
    if (this.isPlaying || !this.bundle?.clock) return;
    this.#tickedAt = performance.now();
    this.#schedule();
    this.dispatchEvent(new Event("playstate"));
  }

  pause(): void {
    if (!this.isPlaying) return;
    this.#tickedAt = null;
    this.#invalidate();
    this.dispatchEvent(new Event("playstate"));
  }

  /** The size of one copy of the picture, as last drawn. */
  get pictureSize(): [number, number] {
    const { width, height } = this.#surface.canvas;
    return [Math.floor(width / this.#tiles), Math.floor(height / this.#tiles)];
  }

  /** What `iMouse` would be in a picture of this size. */
  mouseAt(width: number, height: number): number[] {
    return this.#mouse.inPixels(width, height);
  }

  /** The red, green and blue bytes of a pixel, counted from the bottom left. */
  colourAt(x: number, y: number): number[] {
    return [...this.#surface.read(x, y, 1, 1).slice(0, 3)];
  }

  #checkFits(channel: string, { width, height }: ImageBitmap): void {
    const limit: number | null = this.#surface.gl?.getParameter(this.#surface.gl.MAX_TEXTURE_SIZE);
    if (limit && Math.max(width, height) > limit) {
      throw new Error(`The image of ${channel} is ${width}×${height}, and this GPU takes ${limit} a side.`);
    }
  }

  #lose(): void {
    this.pause();
    if (this.#loaded) this.#loaded.program = null;
    this.#loaded?.pacer.retreat();
    this.dispatchEvent(new Event("graphicslost"));
  }

  async #restore(): Promise<void> {
    const [loaded, gl] = [this.#loaded, this.#surface.gl];
    const program = loaded && gl && (await Program.compile(gl, loaded.bundle.image));
    if (loaded && loaded === this.#loaded) loaded.program = program;
    else program?.release();
    this.#invalidate();
    if (this.#surface.gl) this.dispatchEvent(new Event("graphicsrestored"));
  }

  #invalidate(): void {
    this.#isStale = true;
    clearTimeout(this.#refining);
    this.#schedule();
  }

  #schedule(): void {
    this.#animationFrame ||= requestAnimationFrame(() => {
      this.#animationFrame = 0;
      const loaded = this.#loaded;
      if (!loaded?.program) return;
      // A fence may be seen a frame late, so a light shader does not wait for one.
      const isLight = loaded.pacer.predict(this.#fullPixels()) < DISPLAY_FRAME_MS;
      if (this.#framesInFlight < (isLight ? 2 : 1)) {
        this.#tick(loaded.bundle);
        if (this.#isStale) void this.#draw(loaded, false);
      }
      if (this.isPlaying || this.#isStale) this.#schedule();
    });
  }

  #tick({ clock, controls }: Bundle): void {
    const now = performance.now();
    const ms = now - (this.#tickedAt ?? now);
    if (!this.isPlaying || !clock || (clock.kind === "control" && ms < MATERIAL_FRAME_MS)) return;
    this.#tickedAt = now;
    if (clock.kind === "time") {
      this.time += ms / 1000;
      return;
    }
    const { min = 0, max = 0 } = controls.find((control) => control.name === clock.name)?.slider ?? {};
    const moved = (this.#values.get(clock.name)?.[0] ?? min) - min + (clock.rate * ms) / 1000;
    if (min < max) this.setValue(clock.name, [Math.min(min + wrap(moved, max - min), max)]);
  }

  #fullPixels(): number {
    return this.clientWidth * this.clientHeight * devicePixelRatio ** 2;
  }

  async #draw(loaded: Loaded, isStill: boolean): Promise<void> {
    const { bundle, pacer } = loaded;
    const tiles = this.#tiles;
    // A material's cost is bounded, and small.
    const scale = bundle.language === "material" ? 1 : pacer.nextScale(this.#fullPixels(), isStill);
    const side = (cssPixels: number) => Math.max(1, Math.round((cssPixels * devicePixelRatio * scale) / tiles));
    const [width, height] = [side(this.clientWidth), side(this.clientHeight)];
    const imageOf = (channel: string) => loaded.images.get(channel) ?? this.#boundImages.get(channel) ?? null;
    const uniforms = words(bundle.image.uniforms, {
      width,
      height,
      time: this.#time,
      mouse: this.mouseAt(width, height),
      theme: bundle.themes[this.#theme],
      values: this.#values,
      sizeOf: (channel) => [imageOf(channel)?.bitmap.width ?? 0, imageOf(channel)?.bitmap.height ?? 0],
    });
    this.#isStale = false;
    this.#mouse.endFrame();
    this.#surface.resize(width * tiles, height * tiles);
    const start = performance.now();
    loaded.program?.draw(uniforms, imageOf, loaded.budget, tiles);
    this.#framesInFlight++;
    await this.#surface.finished();
    this.#framesInFlight--;
    if (loaded !== this.#loaded || !loaded.program) return;

    // A hidden page's timers are slowed.
    if (!document.hidden) pacer.record(width * height * tiles * tiles, performance.now() - start);
    const isLast = !this.isPlaying && !this.#isStale && this.#framesInFlight === 0;
    const refines = isLast && pacer.canRefine(this.#fullPixels());
    if (refines) {
      this.#refining = window.setTimeout(() => this.isPlaying || this.#draw(loaded, true), isStill ? 0 : SETTLE_MS);
    }
    const isFinal = isLast && !refines;
    const isExhausted = isFinal && bundle.image.loops && this.#surface.showsExhaustion();
    this.dispatchEvent(new CustomEvent<FrameDetail>("frame", { detail: { scale, isFinal, isExhausted } }));
  }
}

function release(loaded: Loaded | null): void {
  loaded?.program?.release();
  if (loaded) closeAll(loaded.images);
}

function wrap(value: number, period: number): number {
  return value - period * Math.floor(value / period);
}

customElements.define("screentone-view", ScreentoneView);
