// The player: it draws a bundle in the box that CSS gives it, and does only what it is told.
// The studio drives one itself. On other pages one sits inside the element in `../element`.

import { type Bundle, defaults, type Values } from "./bundle.ts";
import type { Compiled } from "./compiled.ts";
import { type ChannelImage, closeAll, type Images } from "./images.ts";
import { Mouse, uvOf } from "./mouse.ts";
import { Pacer } from "./pacer.ts";
import { Screen } from "./screen.ts";
import { words } from "./uniforms.ts";

/** A material's host redraws at most this often while it plays. */
const MATERIAL_FRAME_MS = 50;
const DISPLAY_FRAME_MS = 17;
/** A picture that has not changed for this long is still. */
const SETTLE_MS = 150;
const DEFAULT_BUDGET = 65_536;
/** Browsers refuse or shrink a canvas that is much larger. */
const MAX_PIXELS = 4096 ** 2;

export interface LoadOptions {
  /** Gives the values to start with, at the moment of the change. It may throw, to refuse. */
  values?: () => Values;
  /** The most loop iterations a pixel. */
  budget?: number;
  /** A first guess at the cost of drawing. Without one, a shader that loops starts small and grows. */
  msPerPixel?: number;
}

export interface FrameDetail {
  /** The share of the full resolution, on each side. */
  scale: number;
  /** Whether the resolution has stopped rising. */
  isSharp: boolean;
  /** Whether no other frame is due. */
  isFinal: boolean;
  /** Whether a pixel ran out of loop steps; looked for only in a final frame. */
  isExhausted: boolean;
}

interface Loaded {
  bundle: Bundle;
  screen: Screen;
  compiled: Compiled;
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

export class NoWebGl extends Error {}

export class ScreentoneView extends HTMLElement {
  /** The most frames a second. */
  maxFps = Infinity;
  /** Whether a shader that is drawn with fewer pixels still sees the full size, or the size that is drawn. */
  keepsComposition = false;
  readonly #listener = { lost: () => this.#lose(), restored: () => this.#restore() };
  readonly #resizes = new ResizeObserver(() => this.#invalidate());
  /** Those that the page has bound. They outlast a change of bundle. */
  readonly #boundImages: Images = new Map();
  /** Made by the first load, since it may take a context. */
  #screen: Screen | null = null;
  #loaded: Loaded | null = null;
  #values: Values = new Map();
  #mouse = new Mouse();
  #time = 0;
  #theme = "amber";
  #tiles = 1;
  #budget = DEFAULT_BUDGET;
  #maxPixelRatio = Infinity;
  #isSuspended = false;
  /** Stops matching when the page is zoomed, or moved to another display. */
  #density: MediaQueryList | null = null;
  /** While playing, when the clock last moved. */
  #tickedAt: number | null = null;
  #isStale = false;
  /** Since the last frame. They may change its cost. */
  #hasNewValues = false;
  #framesInFlight = 0;
  /** When `maxFps` allows the next frame. */
  #dueAt = 0;
  /** Whether the next frame may take as long as a still one. */
  #isSettled = false;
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
    this.style.position ||= "relative";
    this.#resizes.observe(this);
    this.#watchDensity();
  }

  disconnectedCallback(): void {
    this.#resizes.disconnect();
    if (this.#density) this.#density.onchange = null;
    this.pause();
  }

  /** Changes to a bundle once it is ready, or throws and leaves all as it was. False if a later call won. */
  async load(bundle: Bundle, options: LoadOptions = {}): Promise<boolean> {
    this.#screen ??= new Screen();
    const screen = this.#screen;
    if (!screen.surface.isSupported) throw new NoWebGl("This browser gives no WebGL2 context.");
    const generation = ++this.#generation;
    const pacer = new Pacer(options.msPerPixel ?? (bundle.image.loops ? null : 0), screen.patience);
    const next: Loaded = { bundle, screen, compiled: screen.surface.use(bundle.image), pacer };
    try {
      await next.compiled.build();
      if (generation !== this.#generation) return false;
      this.#values = new Map([...defaults(bundle), ...(options.values?.() ?? [])]);
      this.#loaded?.compiled.release();
      this.#loaded = next;
    } finally {
      if (this.#loaded !== next) next.compiled.release();
    }
    screen.listen(this.#listener);
    if (!this.contains(screen.canvas)) this.append(screen.canvas);
    if (!bundle.clock) this.pause();
    this.#budget = options.budget ?? DEFAULT_BUDGET;
    this.time = this.#time;
    return true;
  }

  /** Releases the program, its buffer, its textures and its clock. */
  unload(): void {
    this.#generation++;
    this.pause();
    this.#loaded?.compiled.release();
    closeAll(this.#boundImages);
    this.#loaded = null;
    this.#values = new Map();
    this.rewind();
    this.#screen?.clear(this.#listener);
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
    this.#hasNewValues = true;
    this.#invalidate();
  }

  /** The view takes over the bitmap. It throws if that is too large for this GPU. */
  setImage(channel: string, image: ChannelImage | null): void {
    if (image) this.#screen?.surface.checkFits(channel, image.bitmap);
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

  /** The most loop iterations a pixel, until the next load. */
  set budget(steps: number) {
    if (steps !== this.#budget) this.#invalidate();
    this.#budget = steps;
  }

  /** The most pixels of the picture along a CSS pixel. */
  set maxPixelRatio(ratio: number) {
    if (ratio !== this.#maxPixelRatio) this.#invalidate();
    this.#maxPixelRatio = ratio;
  }

  /** While true nothing is drawn, and changes wait. */
  set isSuspended(isSuspended: boolean) {
    this.#isSuspended = isSuspended;
    this.#schedule();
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
    const { width = 0, height = 0 } = this.#screen?.canvas ?? {};
    return [Math.floor(width / this.#tiles), Math.floor(height / this.#tiles)];
  }

  /** What `iMouse` would be in a picture of this size. */
  mouseAt(width: number, height: number): number[] {
    return this.#mouse.inPixels(width, height);
  }

  /** The red, green and blue bytes of a pixel, counted from the bottom left. */
  colourAt(x: number, y: number): number[] {
    return this.#screen?.colourAt(x, y) ?? [0, 0, 0];
  }

  #watchDensity(): void {
    this.#density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    this.#density.onchange = () => {
      if (this.#density) this.#density.onchange = null;
      this.#watchDensity();
      this.#invalidate();
    };
  }

  #lose(): void {
    this.#loaded?.pacer.retreat();
    this.dispatchEvent(new Event("graphicslost"));
    this.pause();
  }

  #restore(): void {
    this.#invalidate();
    this.dispatchEvent(new Event("graphicsrestored"));
  }

  #invalidate(): void {
    this.#isStale = true;
    this.#isSettled = false;
    clearTimeout(this.#refining);
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#isSuspended && (this.isPlaying || this.#isStale)) this.#screen?.surface.request(this.#takeTurn);
  }

  readonly #takeTurn = (): number | null => {
    const [loaded, now] = [this.#loaded, performance.now()];
    if (!loaded?.compiled.program || this.#isSuspended) return null;
    let expectedMs: number | null = null;
    // A fence may be seen a frame late, so a light shader does not wait for one.
    const isLight = loaded.pacer.predict(this.#fullPixels()) < DISPLAY_FRAME_MS;
    // The cap may have been raised since.
    this.#dueAt = Math.min(this.#dueAt, now + 1000 / this.maxFps);
    if (now >= this.#dueAt && this.#framesInFlight < (isLight ? 2 : 1)) {
      this.#tick(loaded.bundle, now);
      if (this.#isStale) {
        // Half a frame of slack keeps a cap that equals the display's rate from dropping frames.
        this.#dueAt = Math.max(this.#dueAt + 1000 / this.maxFps, now + 500 / this.maxFps);
        void this.#draw(loaded, this.#isSettled);
        expectedMs = loaded.pacer.predict(loaded.screen.canvas.width * loaded.screen.canvas.height);
      }
    }
    this.#schedule();
    return expectedMs;
  };

  #tick({ clock, controls }: Bundle, now: number): void {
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

  #pixelRatio(): number {
    const [width, height, maxSide] = [this.clientWidth, this.clientHeight, this.#screen?.surface.maxSide ?? 1];
    const fitting = [maxSide / width, maxSide / height, Math.sqrt(MAX_PIXELS / (width * height))];
    return Math.min(devicePixelRatio, this.#maxPixelRatio, ...fitting);
  }

  #fullPixels(): number {
    return this.clientWidth * this.clientHeight * this.#pixelRatio() ** 2;
  }

  async #draw(loaded: Loaded, isStill: boolean): Promise<void> {
    const { bundle, screen, compiled, pacer } = loaded;
    const tiles = this.#tiles;
    // A material's cost is bounded.
    const scale = bundle.language === "material" ? 1 : pacer.nextScale(this.#fullPixels(), isStill);
    const sizeAt = (share: number): [number, number] => {
      const side = (cssPixels: number) => Math.max(1, Math.round((cssPixels * this.#pixelRatio() * share) / tiles));
      return [side(this.clientWidth), side(this.clientHeight)];
    };
    const [size, drawnSize] = [sizeAt(this.keepsComposition ? 1 : scale), sizeAt(scale)];
    const [[width, height], [drawnWidth, drawnHeight]] = [size, drawnSize];
    const imageOf = (channel: string) => compiled.images.get(channel) ?? this.#boundImages.get(channel) ?? null;
    const uniforms = words(bundle.image.uniforms, {
      width,
      height,
      time: this.#time,
      mouse: this.#mouse.isUsed ? this.mouseAt(width, height) : null,
      startSize: bundle.start.size,
      theme: bundle.themes[this.#theme],
      values: this.#values,
      sizeOf: (channel) => [imageOf(channel)?.bitmap.width ?? 0, imageOf(channel)?.bitmap.height ?? 0],
    });
    this.#isStale = false;
    this.#mouse.endFrame();
    const draw = () =>
      compiled.program?.draw({ words: uniforms, imageOf, budget: this.#budget, size, drawnSize, tiles });
    this.#framesInFlight++;
    const mustTime = bundle.language === "glsl" && (pacer.isProbing || isStill || this.#hasNewValues);
    this.#hasNewValues = false;
    const ms = await screen.show(drawnWidth * tiles, drawnHeight * tiles, draw, mustTime);
    this.#framesInFlight--;
    if (loaded !== this.#loaded || !compiled.program) return;

    if (ms !== null) pacer.record(drawnWidth * drawnHeight * tiles * tiles, ms);
    const isSharp = !pacer.canRefine(this.#fullPixels(), !this.isPlaying);
    const isLast = !this.isPlaying && !this.#isStale && this.#framesInFlight === 0;
    if (isLast && !isSharp) {
      const refine = () => {
        this.#invalidate();
        this.#isSettled = !this.isPlaying;
      };
      this.#refining = window.setTimeout(refine, isStill ? 0 : SETTLE_MS);
    }
    const isFinal = isLast && isSharp;
    const detail: FrameDetail = {
      scale,
      isSharp,
      isFinal,
      // Only a listener that asks pays for reading the picture back.
      get isExhausted() {
        return isFinal && bundle.image.loops && screen.showsExhaustion();
      },
    };
    this.dispatchEvent(new CustomEvent("frame", { detail }));
  }
}

function wrap(value: number, period: number): number {
  return value - period * Math.floor(value / period);
}
