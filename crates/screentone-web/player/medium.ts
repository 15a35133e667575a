// One face for all that a sampler can play: its picture, its sound, its position, and whether it may be read.

import type { Heard } from "./analyser.ts";
import { make } from "./dom.ts";
import { Tap } from "./hearing.ts";

export type LiveSource = HTMLMediaElement | HTMLCanvasElement | OffscreenCanvas | MediaStream;

export interface MediumListener {
  /** It has another picture or position, and not by playing. */
  hasMoved(): void;
  /** It may have begun or ceased to play. */
  mayHaveToggled(): void;
  /** The reason ends a sentence about the input. */
  failed(reason: string): void;
}

const FOREIGN = "cannot be read: it is from another origin. Serve it with CORS headers, and load it with crossorigin.";

export function isLiveSource(value: unknown): value is LiveSource {
  return [HTMLMediaElement, HTMLCanvasElement, OffscreenCanvas, MediaStream].some((type) => value instanceof type);
}

/** Web Audio gives no error for such a sound. It silences it, for the reader too. */
function isForeign({ currentSrc, crossOrigin }: HTMLMediaElement): boolean {
  if (!currentSrc || crossOrigin !== null || /^(blob|data):/.test(currentSrc)) return false;
  return currentSrc.startsWith("file:") || new URL(currentSrc).origin !== origin;
}

export class Medium {
  readonly #source: LiveSource;
  readonly #listener: MediumListener;
  /** A stream is played by an element of our own. A canvas has none. */
  readonly #element?: HTMLMediaElement;
  readonly #life = new AbortController();
  #tap?: Tap;
  /** It lasts until the element is given another file. */
  #hasFailed = false;

  constructor(source: LiveSource, listener: MediumListener) {
    this.#source = source;
    this.#listener = listener;
    if (source instanceof HTMLMediaElement) this.#element = source;
    if (source instanceof MediaStream) {
      this.#element = make("video", { muted: true, playsInline: true, srcObject: source });
      this.#element.play().catch((error: Error) => this.#life.signal.aborted || this.fail(error.message));
    }
    const on = (types: string[], handle: () => void) => {
      for (const type of types) this.#element?.addEventListener(type, handle, { signal: this.#life.signal });
    };
    on(["emptied"], () => {
      this.#hasFailed = false;
    });
    on(["error", "loadedmetadata"], () => this.#check());
    on(["loadeddata", "seeked", "resize", "emptied", "pause"], () => listener.hasMoved());
    on(["play", "playing", "pause", "ended", "emptied"], () => listener.mayHaveToggled());
    if (this.#element instanceof HTMLVideoElement) this.#watchFrames(this.#element);
    // Whoever is binding it has finished by then.
    queueMicrotask(() => this.#life.signal.aborted || this.#check());
  }

  /** A paused video's frame may be ready only some time after its `loadeddata` or `seeked`. */
  #watchFrames(video: HTMLVideoElement): void {
    let request = 0;
    const watch = () => {
      request = video.requestVideoFrameCallback(() => {
        if (video.paused) this.#listener.hasMoved();
        watch();
      });
    };
    watch();
    this.#life.signal.addEventListener("abort", () => video.cancelVideoFrameCallback(request));
  }

  #check(): void {
    const element = this.#element;
    if (element?.error) this.fail(`the browser cannot load or play it. ${element.error.message}`.trim());
    else if (element?.readyState && isForeign(element)) this.fail(null);
  }

  /** Stops reading it, and says why once. `null` means that it is from another origin. */
  fail(reason: string | null): void {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    this.#listener.failed(reason === null ? FOREIGN : `cannot be read: ${reason}`);
    // This may be the middle of a frame.
    queueMicrotask(() => this.#listener.mayHaveToggled());
  }

  get isReadable(): boolean {
    const element = this.#element;
    // A frame may come before the event that would find it to be from another origin.
    return (
      !this.#hasFailed && (!element || (element.readyState > HTMLMediaElement.HAVE_NOTHING && !isForeign(element)))
    );
  }

  /** Nothing tells when a canvas is drawn on, so it always plays. */
  get isPlaying(): boolean {
    return !this.#hasFailed && !this.#element?.paused && !this.#element?.ended;
  }

  /** In seconds. */
  get position(): number {
    return this.#element?.currentTime ?? 0;
  }

  /** `null` if it is only a sound. */
  get picture(): TexImageSource | null {
    const element = this.#element;
    if (!element) return this.#source as TexImageSource;
    return element instanceof HTMLVideoElement && element.videoWidth > 0 ? element : null;
  }

  /** Whether `picture` is between two frames, as during a seek, so that the last one should stay. */
  get isBetweenFrames(): boolean {
    return !!this.#element && this.#element.readyState < HTMLMediaElement.HAVE_CURRENT_DATA;
  }

  get size(): [number, number] {
    const { picture } = this;
    if (picture instanceof HTMLVideoElement) return [picture.videoWidth, picture.videoHeight];
    const { width = 0, height = 0 } = (picture as HTMLCanvasElement | null) ?? {};
    return [width, height];
  }

  get hasSound(): boolean {
    return this.#source instanceof MediaStream ? this.#source.getAudioTracks().length > 0 : !!this.#element;
  }

  hear(): Heard {
    this.#tap ??= new Tap(this.#source as HTMLMediaElement | MediaStream);
    return this.#tap.hear(this.isPlaying);
  }

  /** The source itself is its owner's, and plays on. */
  release(): void {
    this.#life.abort();
    this.#tap?.release();
    if (this.#element && this.#element !== this.#source) this.#element.srcObject = null;
  }
}
