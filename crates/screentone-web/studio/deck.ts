// One clip or song on one channel. The server decodes what the sampler reads, as an export would have it. While the
// picture plays, the browser also plays the file if it can, which gives the sound and spares the server the frames.

import type { Sampling, SoundLayout } from "../player/bundle.ts";
import { type ImageFeed, samplingOf } from "../player/images.ts";
import type { Live } from "../player/live.ts";
import * as api from "./api.ts";
import { make } from "./dom.ts";

/** A player that is further than this from the clock, in seconds, seeks. A nearer one changes its speed. */
const MAX_DRIFT = 0.5;
/** One that is this near is left alone, since each change of speed can be heard. */
const SLIGHT_DRIFT = 0.04;
const MAX_SPEED_CHANGE = 0.25;

/** Where a deck should be. */
export interface Cue {
  /** The seconds into its file. */
  position: number;
  /** Whether the position is moving on with the clock. */
  isMoving: boolean;
  /** From 0 to 1. */
  volume: number;
}

export class Deck {
  readonly dropped: api.DroppedFootage;
  /** The layout in which its sampler reads a sound, if that listens. */
  readonly layout: SoundLayout | undefined;
  readonly #channel: string;
  readonly #player = make("video", { loop: true, muted: true, playsInline: true, preload: "auto" });
  readonly #closing = new AbortController();
  readonly #live: Live;
  readonly #sampling: Sampling;
  /** Whether the sampler reads the browser's frames. */
  #isLive = false;
  /** The image that the server last gave, and its place in the file. */
  #decoded: { place: string; feed: ImageFeed } | null = null;

  constructor(live: Live, channel: string, dropped: api.DroppedFootage, layout: SoundLayout | undefined) {
    this.#live = live;
    this.#sampling = samplingOf(dropped.filter, dropped.wrap);
    this.#channel = channel;
    this.dropped = dropped;
    this.layout = layout;
    this.#player.src = api.footageUrl(dropped.key);
  }

  close(): void {
    this.#closing.abort();
    this.#setLive(false);
    this.#player.removeAttribute("src");
    this.#player.load();
  }

  get isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** How far the player is behind a position, the shorter way round the loop. */
  #lag(position: number): number {
    const { length } = this.dropped.footage;
    const lag = position - this.#player.currentTime;
    return lag - length * Math.round(lag / length);
  }

  /** Keeps the browser's player in step. */
  steer(cue: Cue): void {
    this.#steerPlayer(cue);
    this.#chooseSource(cue);
  }

  #steerPlayer({ position, isMoving, volume }: Cue): void {
    const player = this.#player;
    player.muted = volume === 0;
    player.volume = volume;
    if (!isMoving || player.error || player.readyState === HTMLMediaElement.HAVE_NOTHING) {
      player.pause();
      return;
    }
    const lag = this.#lag(position);
    if (player.paused || (Math.abs(lag) > MAX_DRIFT && !player.seeking)) player.currentTime = position;
    const isAdrift = !player.seeking && Math.abs(lag) > SLIGHT_DRIFT;
    player.playbackRate = 1 + (isAdrift ? Math.min(Math.max(2 * lag, -MAX_SPEED_CHANGE), MAX_SPEED_CHANGE) : 0);
    // A browser refuses to play aloud before a gesture. The server's images serve until then.
    if (player.paused) player.play().catch(() => {});
  }

  /** Has the sampler read the browser's frames from when they are in step, until the clock stops. */
  #chooseSource({ position, isMoving }: Cue): void {
    const player = this.#player;
    const canShow = isMoving && !this.layout && !!this.dropped.footage.frames && player.videoWidth > 0 && !player.error;
    const isReady = !player.paused && !player.seeking && Math.abs(this.#lag(position)) <= MAX_DRIFT;
    this.#setLive(canShow && (this.#isLive || isReady));
  }

  #setLive(isLive: boolean): void {
    if (isLive === this.#isLive) return;
    this.#isLive = isLive;
    this.#live.bind(this.#channel, isLive ? this.#player : null, { sampling: this.#sampling });
  }

  /** What the sampler reads at a position, from the server. There is none while it reads the browser's frames. */
  async feed(position: number): Promise<ImageFeed | null> {
    if (this.#isLive) return null;
    const reader = { ...this.dropped, channel: this.#channel, layout: this.layout };
    const image = await api.footageImage(reader, position, this.#decoded?.place, this.#closing.signal);
    if (image) {
      const feed = { texels: image.texels, size: [...image.sides, 1], sampling: this.#sampling };
      this.#decoded = { place: image.place, feed };
    }
    // A feed that stays the same object is not uploaded again.
    if (this.#decoded) this.#decoded.feed.size[3] = position;
    return this.#decoded?.feed ?? null;
  }
}
