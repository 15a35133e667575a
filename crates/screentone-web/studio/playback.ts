// Keeps the clips and songs on the channels in step with the picture's clock, and plays the Sound pass.

import { passesOf } from "../player/bundle.ts";
import { Live } from "../player/live.ts";
import { frameAt } from "../player/pipeline.ts";
import { wrap } from "../player/uniforms.ts";
import type * as api from "./api.ts";
import { onServer, ServerAway } from "./connection.ts";
import { type Cue, Deck } from "./deck.ts";
import { coalesced, isSame, messageOf } from "./dom.ts";
import { dismiss, warn } from "./notices.ts";
import type { StudioView } from "./view.ts";

/** Two inputs that a transition joins. */
export interface Join {
  channels: [string, string];
  /** The second at which each begins, and that at which it ends. */
  spans: [[number, number], [number, number]];
}

/** What the time bar and a film follow. */
export interface Lead {
  length: number;
  /** A song has none. */
  frames: api.Frames | null;
}

function clamp(value: number, most: number): number {
  return Math.min(Math.max(value, 0), most);
}

export class Playback {
  readonly #view: StudioView;
  readonly #live: Live;
  /** By the name of the channel, the one that leads first. */
  #decks = new Map<string, Deck>();
  #join: Join | null = null;
  #isMuted = false;
  /** The time whose images the paused picture has. */
  #shownTime: number | null = null;
  /** Counts the changes of what is played, so that images which were asked for before one are not taken as final. */
  #generation = 0;
  readonly #load = coalesced(() => this.#loadImages());

  constructor(view: StudioView) {
    this.#view = view;
    this.#live = new Live(view, (message) => warn("sound", message));
    view.addEventListener("playstate", () => this.#switchSoundPass());
    for (const type of ["timechange", "playstate"]) view.addEventListener(type, () => this.#follow());
    // A hidden page draws no frames, so nothing would keep its sound in step.
    document.addEventListener("visibilitychange", () => this.#follow());
    onServer("back", () => this.#refresh());
  }

  get lead(): Lead | null {
    const all = [...this.#decks.values()].map(({ dropped }) => dropped.footage);
    const first = all.find(({ frames }) => frames) ?? all[0];
    if (!first) return null;
    const length = this.#join?.spans[1][1] ?? first.length;
    return { length, frames: first.frames };
  }

  get hasSound(): boolean {
    return !!this.#view.bundle?.sound || [...this.#decks.values()].some(({ dropped }) => dropped.footage.hasSound);
  }

  set isMuted(isMuted: boolean) {
    this.#isMuted = isMuted;
    this.#switchSoundPass();
    this.#follow();
  }

  /** Playing starts with a click or a key, which is what lets a browser be heard. */
  #switchSoundPass(): void {
    this.#live.sound.isOn = !this.#isMuted && this.#view.isPlaying && !!this.#view.bundle?.sound;
  }

  /** `wanted` has the channel that leads first. A deck that is still wanted plays on. */
  play(wanted: [string, api.DroppedFootage][], join: Join | null): void {
    const old = this.#decks;
    this.#decks = new Map(wanted.map(([channel, dropped]) => [channel, this.#deckFor(channel, dropped, old)]));
    this.#join = join;
    for (const [channel, deck] of old) if (this.#decks.get(channel) !== deck) deck.close();
    this.#switchSoundPass();
    this.#view.lead = this.lead;
    if (!join) this.#view.drive(null);
    this.#refresh();
  }

  #deckFor(channel: string, dropped: api.DroppedFootage, old: Map<string, Deck>): Deck {
    const { bundle } = this.#view;
    const samplers = bundle ? passesOf(bundle).flatMap(({ channels }) => channels) : [];
    const listener = samplers.find(({ name, sound }) => name === channel && sound);
    const layout = dropped.footage.hasSound ? listener?.sound : undefined;
    const known = old.get(channel);
    return known?.dropped === dropped && isSame(known.layout, layout)
      ? known
      : new Deck(this.#live, channel, dropped, layout);
  }

  #refresh(): void {
    this.#generation++;
    this.#shownTime = null;
    this.#follow();
  }

  /** How far the transition has come. */
  #progress({ spans: [[, end], [start]] }: Join, time: number): number {
    return end > start ? clamp((time - start) / (end - start), 1) : Number(time >= start);
  }

  /** As in a film, a song is heard in the place of any clip's sound, and joined clips fade into each other. */
  #cue(channel: string, { dropped: { footage } }: Deck): Cue {
    const { time, isPlaying, bundle } = this.#view;
    const isMoving = isPlaying && !document.hidden;
    const loudness = this.#isMuted ? 0 : 1;
    const decks = [...this.#decks];
    const song = decks.find(([, { dropped }]) => !dropped.footage.frames);
    const side = this.#join?.channels.indexOf(channel) ?? -1;
    const span = this.#join?.spans[side];
    if (this.#join && span) {
      const [start, end] = span;
      const progress = this.#progress(this.#join, time);
      const lastFrame = footage.length - 0.5 / (footage.frames?.fps ?? 1);
      return {
        position: clamp(time - start, lastFrame),
        isMoving: isMoving && start <= time && time < end,
        volume: song ? 0 : loudness * (side === 0 ? 1 - progress : progress),
      };
    }
    const [heard] = song ?? decks.find(([, { dropped }]) => dropped.footage.hasSound) ?? [];
    // With buffers, time moves in whole steps, and each shows the frame that is nearest to it.
    const middle = footage.frames ? 0.499 : 0;
    const seconds = bundle?.buffers.length ? (frameAt(bundle, time) + middle) / bundle.start.rate : time;
    return { position: wrap(seconds, footage.length), isMoving, volume: heard === channel ? loudness : 0 };
  }

  #follow(): void {
    const view = this.#view;
    if (this.#join) {
      if (view.isPlaying && view.time >= this.#join.spans[1][1]) view.time = 0;
      view.drive(this.#progress(this.#join, view.time));
    }
    for (const [channel, deck] of this.#decks) deck.steer(this.#cue(channel, deck));
    const isDue = this.#decks.size > 0 && (view.isPlaying || view.time !== this.#shownTime);
    // A paused picture waits for its images, so that it is never of one time with the frame of another.
    view.isSuspended = isDue && !view.isPlaying;
    if (isDue) void this.#load();
  }

  async #loadImages(): Promise<void> {
    const view = this.#view;
    const { time, isPlaying } = view;
    const generation = this.#generation;
    if (!isPlaying && time === this.#shownTime) return;
    this.#shownTime = null;
    const failures = await Promise.all([...this.#decks].map(([channel, deck]) => this.#loadImage(channel, deck)));
    const failure = failures.find((message) => message !== null);
    if (failure === undefined) dismiss("footage");
    else if (failure) warn("footage", failure);
    const isCurrent = generation === this.#generation && !isPlaying && view.time === time;
    if (isCurrent) this.#shownTime = time;
    if (failure !== undefined) view.pause();
    if (isCurrent || view.isPlaying) {
      view.isSuspended = false;
    } else if (!isPlaying && generation === this.#generation && !view.bundle?.feedback) {
      // The time bar is being dragged, and shows what has arrived so far.
      view.isSuspended = false;
      await new Promise(requestAnimationFrame);
      view.isSuspended = !view.isPlaying && this.#decks.size > 0;
    }
  }

  /** Gives `null`, or what to tell the user of a failure. A server that is away has a notice of its own. */
  async #loadImage(channel: string, deck: Deck): Promise<string | null> {
    try {
      const feed = await deck.feed(this.#cue(channel, deck).position);
      if (feed && !deck.isClosed) this.#view.showImage(channel, feed);
      return null;
    } catch (error) {
      if (deck.isClosed) return null;
      return error instanceof ServerAway ? "" : messageOf(error);
    }
  }
}
