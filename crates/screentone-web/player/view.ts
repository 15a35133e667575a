// The player: it draws a bundle in the positioned box that CSS gives it, and does only what it is told.
// The studio drives one itself. On other pages one sits inside the element in `../element`.

import { Buffers } from "./buffers.ts";
import { type Bundle, defaults, readersOf, readsKeys, type Values } from "./bundle.ts";
import type { Images } from "./images.ts";
import { Keys } from "./keys.ts";
import { Mouse } from "./mouse.ts";
import { Pacer } from "./pacer.ts";
import { type FeedOf, frameAt, Pipeline, type Scene } from "./pipeline.ts";
import { Screen } from "./screen.ts";
import { wrap, wrappedTime } from "./uniforms.ts";

/** A material's host redraws at most this often while it plays. */
const MATERIAL_FRAME_MS = 50;
const DISPLAY_FRAME_MS = 17;
/** A picture that has not changed for this long is still. */
const SETTLE_MS = 150;
const DEFAULT_BUDGET = 65_536;
/** Browsers refuse or shrink a canvas that is much larger. Buffers share this many, which takes 512 MiB. */
const MAX_PIXELS = 4096 ** 2;
/** With feedback, the resolution is timed as a still picture's is, against this share of the time. */
const FEEDBACK_PATIENCE = 0.1;
/** Frames that grow longer than this start again, with fewer pixels. */
const MAX_FEEDBACK_MS = 1000;
/** A scroll bar or a phone's address bar changes a side by less than this share. */
const SLIGHT_RESIZE = 0.2;
/** Frames that are due together are drawn for about this long, and at most this many, before one is shown. */
const BATCH_MS = 50;
const MAX_BATCH = 128;

/** These are for the studio. */
export interface LoadOptions {
  /** Gives the values to start with, at the moment of the change. It may throw, to refuse. */
  values?: () => Values;
  /** A first guess at the cost of drawing. Without one, a shader that loops starts small and grows. */
  msPerPixel?: number;
  /** Whether the present buffers, and their resolution, serve the new bundle too. */
  keepsBuffers?: boolean;
}

/** A published element is told only `isSharp`. */
export interface FrameDetail {
  /** The share of the full resolution, on each side. */
  scale: number;
  /** With feedback, how many frames must still be drawn to reach the time. */
  framesDue: number;
  /** Whether the resolution has stopped rising, and the time is reached. */
  isSharp: boolean;
  /** Whether no other frame is due. */
  isFinal: boolean;
}

interface Loaded {
  bundle: Bundle;
  screen: Screen;
  pipeline: Pipeline;
  pacer: Pacer;
}

/** With feedback, the frames from 0 on. They have one resolution, since a buffer cannot be resized. */
interface Run {
  /** The full size that it was started at. */
  box: [number, number];
  scale: number;
  /** Whether the reader has pressed, typed or fired an event in it, and so may have drawn what cannot be drawn again. */
  isTouched?: boolean;
  /** The pipeline's, when it was last drawn. */
  digest?: string;
  /** How many frames may be drawn at once. */
  batch: number;
}

declare global {
  interface HTMLElementEventMap {
    frame: CustomEvent<FrameDetail>;
  }
}

function scaled(size: [number, number], scale: number): [number, number] {
  return size.map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
}

export class NoWebGl extends Error {}

export class ScreentoneView extends HTMLElement {
  /** The most frames a second. */
  maxFps = Infinity;
  /** In the studio, this is the moment that the last frame had for its date. */
  declare shownDate: Date;
  /** `Live` sets this, to give channels what plays in them. */
  declare startFrame?: (gl: WebGL2RenderingContext, scene: Scene) => FeedOf;
  readonly #listener = { lost: () => this.#lose(), restored: () => this.#restore() };
  readonly #resizes = new ResizeObserver(() => this.#invalidate());
  /** The images that the studio has bound. They outlast a change of bundle. */
  declare protected readonly boundImages: Images;
  /** What the studio's clips cost in each frame, as so many pixels. A smaller picture saves none of it. */
  declare protected playedTexels: number;
  /** Made by the first load, since it may take a context. */
  declare protected screen?: Screen;
  protected mouse = new Mouse();
  #loaded?: Loaded | null;
  #values: Values = new Map();
  #keys = new Keys();
  readonly #buffers = new Buffers();
  /** `null` until its resolution is chosen. */
  #run?: Run | null;
  /** Whether the buffers have yet to reach the time, which then waits for them. */
  #isBehind = false;
  #time = 0;
  #theme = IS_STUDIO ? "amber" : "";
  #budget = DEFAULT_BUDGET;
  #maxPixelRatio = Infinity;
  #isSuspended = false;
  /** Stops matching when the page is zoomed, or moved to another display. */
  #density?: MediaQueryList;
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
    const mice = () => (this.bundle ? readersOf(this.bundle, "mouse") : []);
    const redraw = () => mice().length > 0 && this.#invalidate();
    this.onpointerdown = (event) => {
      this.setPointerCapture(event.pointerId);
      this.mouse.press(this.uvOf(event));
      if (this.#run && mice().length > 0) this.#run.isTouched = true;
      redraw();
    };
    this.onpointermove = (event) => {
      const followsHover = mice().some((uniform) => uniform.hovers);
      if (this.mouse.move(this.uvOf(event), followsHover)) redraw();
    };
    this.onlostpointercapture = () => {
      this.mouse.release();
      redraw();
    };
    // It can have the focus only if the shader reads keys.
    this.onkeydown = (event) => {
      // A key that is pressed with Command is never reported as released.
      if (event.metaKey) return;
      // Tab, Escape, shortcuts and function keys keep their meaning.
      if (!event.ctrlKey && !event.altKey && !/^(Tab|Esc|F\d)/.test(event.key)) event.preventDefault();
      this.#keys.press(event.keyCode);
      if (this.#run) this.#run.isTouched = true;
      this.#invalidate();
    };
    this.onkeyup = this.onblur = (event: Event & { keyCode?: number }) => {
      this.#keys.release(event.keyCode);
      this.#invalidate();
    };
  }

  connectedCallback(): void {
    this.#resizes.observe(this);
    this.#watchDensity();
  }

  disconnectedCallback(): void {
    this.#resizes.disconnect();
    if (this.#density) this.#density.onchange = null;
    this.pause();
  }

  /** Changes to a bundle once it is ready, or throws and leaves all as it was. False if a later call won. */
  async load(bundle: Bundle, options?: LoadOptions): Promise<boolean> {
    this.screen ??= new Screen();
    const screen = this.screen;
    if (!screen.surface.maxSide) throw new NoWebGl("This browser gives no WebGL2 context.");
    const generation = ++this.#generation;
    const isCheap = bundle.buffers.length === 0 && !bundle.image.loops;
    const pacer = bundle.feedback
      ? new Pacer(null, screen.patience * FEEDBACK_PATIENCE)
      : new Pacer((IS_STUDIO ? options?.msPerPixel : null) ?? (isCheap ? 0 : null), screen.patience);
    const next: Loaded = { bundle, screen, pipeline: new Pipeline(screen.surface, bundle), pacer };
    try {
      await next.pipeline.build();
      if (generation !== this.#generation) return false;
      this.#values = IS_STUDIO ? new Map([...defaults(bundle), ...(options?.values?.() ?? [])]) : defaults(bundle);
      if (!(IS_STUDIO && options?.keepsBuffers)) this.restart();
      this.#loaded?.pipeline.release();
      this.#loaded = next;
    } finally {
      if (this.#loaded !== next) next.pipeline.release();
    }
    if (readsKeys(bundle)) this.tabIndex = 0;
    else this.removeAttribute("tabindex");
    screen.listen(this.#listener);
    if (!this.contains(screen.canvas)) this.append(screen.canvas);
    if (!bundle.clock) this.pause();
    this.time = this.#time;
    return true;
  }

  /** Releases the programs, their buffers, their textures and the clock. */
  unload(): void {
    this.#generation++;
    this.pause();
    this.#loaded?.pipeline.release();
    this.#loaded = null;
    this.#values = new Map();
    this.rewind();
    this.screen?.clear(this.#listener);
  }

  /** Puts the time, the mouse, the keys and the buffers back to zero. */
  rewind(): void {
    this.mouse = new Mouse();
    this.#keys = new Keys();
    this.restart();
    this.time = 0;
  }

  /** Drops the buffers. A paused picture draws its frames again, and one that plays starts over, so as not to wait. */
  protected restart(): void {
    if (this.#run && this.isPlaying) this.#time = 0;
    this.#run = null;
    this.#buffers.release();
    this.#invalidate();
  }

  get bundle(): Bundle | null {
    return this.#loaded?.bundle ?? null;
  }

  get values(): ReadonlyMap<string, number[]> {
    return this.#values;
  }

  setValue(name: string, numbers: number[]): void {
    if (this.#run && this.#values.get(name)?.[0] !== numbers[0]) {
      const control = this.bundle?.controls.find((control) => control.name === name);
      if (control?.event) this.#run.isTouched = true;
      if (control?.resizes) this.restart();
    }
    this.#values.set(name, numbers);
    this.#hasNewValues = true;
    this.#invalidate();
  }

  /** In seconds, wrapped by the shader's period unless it has buffers. */
  get time(): number {
    return this.#time;
  }

  set time(seconds: number) {
    this.#time = this.bundle?.buffers.length === 0 ? wrappedTime(this.bundle, seconds) : seconds;
    this.#invalidate();
  }

  get theme(): string {
    return this.#theme;
  }

  set theme(name: string) {
    this.#theme = name;
    this.#invalidate();
  }

  /** The most loop iterations a pixel. */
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
  }

  pause(): void {
    if (!this.isPlaying) return;
    this.#tickedAt = null;
    this.#invalidate();
  }

  /** Where an event is in the picture, from 0 to 1 and from the bottom left. */
  uvOf({ clientX, clientY }: PointerEvent): number[] {
    const { left, bottom, width, height } = this.getBoundingClientRect();
    // Buffers that have kept their size cover the box, and what does not fit is cut off on both sides.
    const [across, up] = this.#run?.box ?? [width, height];
    const zoom = Math.max(width / across, height / up);
    return [(clientX - left - width / 2) / across, (bottom - clientY - height / 2) / up].map((offset) =>
      Math.min(Math.max(offset / zoom + 0.5, 0), 1 - 1e-9),
    );
  }

  #watchDensity(): void {
    this.#density = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    this.#density.onchange = () => {
      if (this.#density) this.#density.onchange = null;
      this.#watchDensity();
      this.#invalidate();
    };
  }

  #retreat(): void {
    this.#loaded?.pacer.retreat();
    this.restart();
  }

  #lose(): void {
    this.#retreat();
    this.dispatchEvent(new Event("contextlost"));
    this.pause();
  }

  #restore(): void {
    this.#invalidate();
    this.dispatchEvent(new Event("contextrestored"));
  }

  #invalidate(): void {
    this.#isStale = true;
    this.#isSettled = false;
    clearTimeout(this.#refining);
    this.#schedule();
  }

  #schedule(): void {
    if (!this.#isSuspended && (this.isPlaying || this.#isStale)) this.screen?.surface.request(this.#takeTurn);
  }

  readonly #takeTurn = (): number | null => {
    const loaded = this.#loaded;
    const now = performance.now();
    if (!loaded?.pipeline.isReady || this.#isSuspended) return null;
    let expectedMs: number | null = null;
    // A fence may be seen a frame late, so a light shader does not wait for one.
    const isLight = !this.#isBehind && loaded.pacer.predict(this.#fullPixels()) < DISPLAY_FRAME_MS;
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

  #tick(bundle: Bundle, now: number): void {
    const { clock, controls, start } = bundle;
    const ms = now - (this.#tickedAt ?? now);
    if (!this.isPlaying || !clock || (clock.kind === "control" && ms < MATERIAL_FRAME_MS)) return;
    this.#tickedAt = now;
    if (bundle.feedback) {
      // Time moves in whole frames, and slows down if they cannot all be drawn.
      const due = this.#run && !this.#isBehind ? Math.round((ms * start.rate) / 1000) : -1;
      const frames = Math.min(due, this.#run?.batch ?? 0);
      if (frames === due && due >= 0) this.#tickedAt += (1000 * due) / start.rate - ms;
      if (frames > 0) this.time = (frameAt(bundle, this.#time) + frames) / start.rate;
      return;
    }
    if (clock.kind === "time") {
      this.time += ms / 1000;
      return;
    }
    const { min = 0, max = 0 } = controls.find((control) => control.name === clock.name)?.slider ?? {};
    const moved = (this.#values.get(clock.name)?.[0] ?? min) - min + (clock.rate * ms) / 1000;
    if (min < max) this.setValue(clock.name, [Math.min(min + wrap(moved, max - min), max)]);
  }

  #pixelRatio(): number {
    const width = this.clientWidth;
    const height = this.clientHeight;
    const maxSide = this.screen?.surface.maxSide ?? 1;
    const most = MAX_PIXELS / (this.bundle?.buffers.length || 1);
    const fitting = [maxSide / width, maxSide / height, Math.sqrt(most / (width * height))];
    return Math.min(devicePixelRatio, this.#maxPixelRatio, ...fitting);
  }

  #fullPixels(): number {
    return this.clientWidth * this.clientHeight * this.#pixelRatio() ** 2;
  }

  /** Whether the buffers are worth more than a picture of exactly this size. They then keep their own, and are scaled. */
  #keepsRunAt(box: number[]): boolean {
    const run = this.#run;
    let slack = run?.isTouched || this.isPlaying ? SLIGHT_RESIZE : 0;
    if (run?.isTouched && !IS_STUDIO) slack = Infinity;
    return !!run?.box.every((side, axis) => Math.abs((box[axis] as number) / side - 1) <= slack);
  }

  async #draw(loaded: Loaded, isSettled: boolean): Promise<void> {
    const { bundle, screen, pipeline, pacer } = loaded;
    const { feedback } = bundle;
    const fixed = (bundle.fixed ?? 0) + (IS_STUDIO ? this.playedTexels : 0);
    const box = scaled([this.clientWidth, this.clientHeight], this.#pixelRatio());
    if (feedback && !this.#keepsRunAt(box)) this.restart();
    const run = this.#run;
    const buffers = this.#buffers;
    const isStill = isSettled || feedback;
    // A material's cost is bounded.
    const scale = bundle.language === "material" ? 1 : (run?.scale ?? pacer.nextScale(this.#fullPixels(), isStill));
    const drawnSize = scaled(run?.box ?? box, scale);
    const date = new Date();
    if (IS_STUDIO) this.shownDate = date;
    const scene: Scene = {
      // On a page, a shader that is drawn with fewer pixels still sees the full size, so that its composition stays.
      size: !IS_STUDIO && bundle.buffers.length === 0 ? box : drawnSize,
      drawnSize,
      budget: this.#budget,
      time: this.#time,
      date,
      theme: bundle.themes[this.#theme],
      values: this.#values,
      mouse: this.mouse,
      keys: this.#keys,
      buffers,
      ...(IS_STUDIO ? { boundImages: this.boundImages } : {}),
    };
    const wanted = frameAt(bundle, this.#time);
    let last = wanted;
    let frames = 1;
    if (run) {
      // A new value joins a picture that plays. One that is paused and untouched is drawn as if it had always had it.
      const digest = pipeline.digest(scene);
      const isOutdated = digest !== run.digest && !this.isPlaying && !run.isTouched;
      if (wanted < buffers.frame || !run.digest || isOutdated) buffers.release();
      run.digest = digest;
      last = Math.min(wanted, buffers.frame + run.batch);
      frames = last - buffers.frame;
    } else if (feedback) {
      // Frame 0 often does other work than the rest, so the resolution is timed on two.
      last = 1;
      frames = 2;
    }
    const isBehind = feedback && (!run || last < wanted);
    this.#isStale = this.#isBehind = isBehind;
    const { gl } = screen.surface;
    const draw = () => gl && pipeline.draw(gl, scene, last, this.startFrame?.(gl, scene));
    this.#framesInFlight++;
    const mustTime = bundle.language === "glsl" && (pacer.isProbing || isSettled || isBehind || this.#hasNewValues);
    this.#hasNewValues = false;
    const [width, height] = drawnSize;
    const ms = await screen.show(width, height, draw, mustTime);
    this.#framesInFlight--;
    if (loaded !== this.#loaded || !pipeline.isReady) return;

    if (ms !== null && !run) pacer.record((width * height + fixed) * frames, ms);
    if (ms !== null && run && frames > 0) {
      // One slow frame among quick ones may be only a stall. A smaller picture does not speed up a fixed buffer.
      if (run.batch === 1 && ms > MAX_FEEDBACK_MS && fixed < width * height) this.#retreat();
      run.batch = Math.max(1, Math.min(Math.floor((BATCH_MS * screen.patience * frames) / ms), MAX_BATCH));
    }
    const isFixed = !!run || !pacer.canRefine(this.#fullPixels(), !this.isPlaying || feedback);
    if (feedback && isFixed && !run) this.#run = { box, scale, batch: 1 };
    const isSharp = isFixed && !isBehind;
    const isLast = !this.isPlaying && !this.#isStale && this.#framesInFlight === 0;
    if (isLast && !isSharp) {
      const refine = () => {
        this.#invalidate();
        this.#isSettled = !this.isPlaying;
      };
      this.#refining = window.setTimeout(refine, isStill ? 0 : SETTLE_MS);
    }
    const framesDue = Math.max(wanted - last, 0);
    const detail = IS_STUDIO ? { scale, framesDue, isSharp, isFinal: isLast && isSharp } : { isSharp };
    this.dispatchEvent(new CustomEvent("frame", { detail }));
  }
}
