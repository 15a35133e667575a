// What the server has found out about the picture, and the questions that keep each finding up to date.

import * as api from "../api.ts";
import type { Takeaway } from "../takeaway.ts";
import type { StudioView } from "../view.ts";
import { followLine } from "./lines.ts";
import { type Question, Questions } from "./questions.ts";
import type { Place } from "./trace.ts";

/** These let a drag or a held key go by. */
const PROBE_REST_MS = 40;
const COST_REST_MS = 300;
/** Nobody has asked for the hazards, so they wait until the user has plainly stopped. */
const HAZARDS_REST_MS = 700;
/** With feedback, hazards are looked for no later than this step, since each before it must be drawn on the CPU. */
const MAX_HAZARD_STEP = 8;

/** A variable that is shown as the picture. */
export interface Variable extends Place {
  name: string;
  tab: string;
  /** The text that its line is of. */
  source: string;
}

/** An answer with the texts that it is of, or the reason that there is none. */
export type Finding<T> = { answer: T; text: api.Text; failure?: never } | { answer?: never; failure: string };

type Kind = "probe" | "drawing" | "cost";

export interface FindingsListener {
  /** What the picture is of. */
  subject(): { text: api.Text; revision: string; isInEditor: boolean } | null;
  changed(): void;
  warned(revision: string, hazards: api.Diagnostic[]): void;
}

export function sourceOf(text: api.Text, tab: string): string | undefined {
  return [text, ...text.others].find(({ id }) => id === tab)?.source;
}

function bitmapOf(png: Blob): Promise<ImageBitmap> {
  return createImageBitmap(png, { colorSpaceConversion: "none" });
}

export class Findings {
  /** The point that is inspected. */
  spot: api.Spot | null = null;
  variable: Variable | null = null;
  wantsHeatMap = false;
  probe: Finding<api.Probed> | null = null;
  drawing: Finding<ImageBitmap> | null = null;
  cost: Finding<api.Cost & { image: ImageBitmap }> | null = null;
  readonly #view: StudioView;
  readonly #takeaway: Takeaway;
  readonly #listener: FindingsListener;
  readonly #questions: Questions;
  /** A paused picture that is still being refined, or still catching up, is not yet at its size. */
  #isSettled = false;

  readonly #probing: Question = {
    restMs: PROBE_REST_MS,
    key: () => this.#key(this.spot),
    isLive: () => this.#isLive(this.probe),
    ask: async (signal) => {
      const spot = this.spot as api.Spot;
      const text = await this.#picture();
      const answer = await api.probe({ picture: text, spot }, signal);
      return () => {
        this.probe = { answer, text };
      };
    },
    failed: (failure) => {
      this.probe = { failure };
    },
  };

  readonly #drawing: Question = {
    restMs: PROBE_REST_MS,
    key: () => this.#key(this.variable && [this.variable.name, this.variable.file, this.variable.line]),
    isLive: () => this.#isLive(this.drawing),
    ask: async (signal) => {
      const { name, file, line } = this.variable as Variable;
      const text = await this.#picture();
      const answer = await bitmapOf(await api.show({ picture: text, name, file, line }, signal));
      return () => {
        this.drawing = { answer, text };
      };
    },
    failed: (failure) => {
      this.drawing = { failure };
    },
  };

  readonly #costing: Question = {
    restMs: COST_REST_MS,
    key: () => this.#key(this.spot || this.wantsHeatMap ? "cost" : null),
    isLive: () => this.wantsHeatMap && this.#isLive(this.cost),
    ask: async (signal) => {
      const text = await this.#picture();
      const cost = await api.cost(text, signal);
      const image = await bitmapOf(new Blob([Uint8Array.from(atob(cost.heatMap), (byte) => byte.charCodeAt(0))]));
      return () => {
        this.cost = { answer: { ...cost, image }, text };
      };
    },
    failed: (failure) => {
      this.cost = { failure };
    },
  };

  readonly #warning: Question = {
    restMs: HAZARDS_REST_MS,
    key: () => {
      const isWanted = this.#view.bundle?.language === "glsl" && this.#listener.subject()?.isInEditor;
      return isWanted ? this.#pictureKey() : null;
    },
    ask: async (signal) => {
      const picture = await this.#picture();
      const { feedback, start } = this.#takeaway.bundle();
      if (feedback) picture.time = Math.min(picture.time, MAX_HAZARD_STEP / start.rate);
      const hazards = await api.hazards(picture, signal);
      return () => this.#listener.warned(picture.revision, hazards);
    },
    // A shader that cannot be searched is answered with a warning, so a failure is a lost connection, which is shown.
    failed() {},
  };

  constructor(view: StudioView, takeaway: Takeaway, listener: FindingsListener) {
    this.#view = view;
    this.#takeaway = takeaway;
    this.#listener = listener;
    const urgentFirst = [this.#probing, this.#drawing, this.#costing, this.#warning];
    this.#questions = new Questions(urgentFirst, () => listener.changed());
    view.addEventListener("frame", ({ detail }) => {
      this.#isSettled = detail.isFinal;
      // A shader that is only being watched pays nothing for the inspector.
      if (!view.isPlaying || this.spot || this.wantsHeatMap) this.update();
    });
    view.addEventListener("playstate", () => {
      this.#isSettled = false;
      this.update();
    });
  }

  /** With feedback, each answer would draw every frame so far, so none is asked for while the shader plays. */
  get waitsForPause(): boolean {
    return this.#view.isPlaying && !!this.#view.bundle?.feedback;
  }

  /** Whether a finding is of another picture than the one that is shown. */
  isStale(kind: Kind): boolean {
    const question = this.#questionFor(kind);
    return question.key() === null || this.#questions.isDue(question);
  }

  /** Drops the findings that are no longer wanted, and asks for those that are out of date. */
  update(): void {
    this.#followVariable();
    if (!this.spot) this.#drop("probe");
    if (!this.variable) this.#drop("drawing");
    if (!this.spot && !this.wantsHeatMap) this.#drop("cost");
    this.#questions.update();
    this.#listener.changed();
  }

  /** Another shader has been opened. */
  clear(): void {
    this.spot = this.variable = null;
    this.wantsHeatMap = false;
    this.#questions.forget(this.#warning);
    this.update();
  }

  #questionFor(kind: Kind): Question {
    return { probe: this.#probing, drawing: this.#drawing, cost: this.#costing }[kind];
  }

  #drop(kind: Kind): void {
    this[kind] = null;
    this.#questions.forget(this.#questionFor(kind));
  }

  #followVariable(): void {
    const { variable } = this;
    const text = this.#listener.subject()?.text;
    if (!variable || !text) return;
    const source = sourceOf(text, variable.tab);
    if (source === undefined) this.variable = null;
    else if (source !== variable.source) {
      this.variable = { ...variable, source, line: followLine(variable.source, source, variable.line) };
    }
  }

  #isLive(finding: Finding<unknown> | null): boolean {
    return this.#view.isPlaying && !!finding?.answer;
  }

  #key(wanted: unknown): string | null {
    const picture = wanted && !this.waitsForPause && this.#pictureKey();
    return picture ? JSON.stringify(wanted) + picture : null;
  }

  /** It leaves out what playing moves, or no answer would ever be in time. */
  #pictureKey(): string | null {
    const { bundle, isPlaying, pictureSize } = this.#view;
    if (!bundle || !this.#listener.subject() || !(isPlaying || this.#isSettled)) return null;
    const { id, revision, texts, theme, size, values, time, mouse } = this.#takeaway.picture(pictureSize, !isPlaying);
    const moving = isPlaying ? [] : [size, values, time, mouse.length, mouse.at(-1)];
    return JSON.stringify([id, revision, bundle.map, texts, theme, this.#takeaway.imageKeys(), moving]);
  }

  async #picture(): Promise<api.Picture> {
    return { ...this.#takeaway.picture(this.#view.pictureSize, true), images: await this.#takeaway.images() };
  }
}
