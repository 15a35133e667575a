// Plays a bundle's Sound pass in step with a view. Blocks are drawn a little ahead, and queued on the audio clock.

import { SAMPLE_RATE } from "./analyser.ts";
import { messageOf } from "./dom.ts";
import { audioContext } from "./hearing.ts";
import type { Scene } from "./pipeline.ts";
import { sleep } from "./program.ts";
import { BLOCK, Synthesiser } from "./synthesiser.ts";
import type { ScreentoneView } from "./view.ts";

/** This much is queued, so a new value is heard about this much later. */
const AHEAD_SECONDS = 0.4;
/** A picture that is further than this from the sound has been moved, or has fallen behind, and the sound joins it. */
const MAX_DRIFT_SECONDS = 0.1;
const POLL_MS = 25;

/** A stretch of sound with no break in it. */
interface Take {
  /** The sample of the pass that belongs at the start of the audio clock. */
  origin: number;
  output: GainNode;
}

export class SoundPass {
  readonly #view: ScreentoneView;
  readonly #report: (message: string) => void;
  #isOn = false;
  #synthesiser?: Synthesiser;
  /** That of the last frame, which has the values and the loop budget. */
  #scene?: Scene;
  #take?: Take;

  constructor(view: ScreentoneView, report: (message: string) => void) {
    this.#view = view;
    this.#report = report;
  }

  /** Whether it is heard while the view plays. Turn it on in answer to a click, or the browser keeps it silent. */
  get isOn(): boolean {
    return this.#isOn;
  }

  set isOn(isOn: boolean) {
    this.#isOn = isOn;
    if (isOn) void audioContext().resume();
    else this.#discard();
  }

  /** `Live` calls this as each frame is drawn, when the view's time is exact. */
  follow(scene: Scene): void {
    const { bundle, isPlaying } = this.#view;
    this.#scene = scene;
    if (bundle !== this.#synthesiser?.bundle) this.#discard();
    if (!this.#isOn || !isPlaying || !bundle?.sound || audioContext().state !== "running") {
      this.stop();
      return;
    }
    const context = audioContext();
    // What is being heard now left the audio graph a moment ago.
    const origin = Math.round((scene.time - context.currentTime + (context.outputLatency || 0)) * SAMPLE_RATE);
    if (this.#take) {
      const drift = (origin - this.#take.origin) / SAMPLE_RATE;
      // The picture's time wraps at its period, and the sound runs on.
      const period = (bundle.clock?.kind === "time" && bundle.clock.period) || 0;
      const laps = period && Math.min(Math.round(drift / period), 0);
      if (Math.abs(drift - laps * period) <= MAX_DRIFT_SECONDS) return;
      this.stop();
    }
    this.#synthesiser ??= new Synthesiser(bundle, bundle.sound);
    const take = { origin, output: context.createGain() };
    take.output.connect(context.destination);
    this.#take = take;
    this.#play(take, this.#synthesiser).catch((error) => {
      if (take !== this.#take) return;
      this.isOn = false;
      this.#report(`The Sound pass cannot be played. ${messageOf(error)}`);
    });
  }

  /** Silences it at once. If it is on, it starts again with the next frame that is played. */
  stop(): void {
    this.#take?.output.disconnect();
    this.#take = undefined;
  }

  #discard(): void {
    this.stop();
    this.#synthesiser?.release();
    this.#synthesiser = undefined;
  }

  async #play(take: Take, synthesiser: Synthesiser): Promise<void> {
    const context = audioContext();
    const now = () => Math.round(context.currentTime * SAMPLE_RATE);
    // This is on the audio clock, in samples, so that blocks meet exactly.
    let next = 0;
    while (take === this.#take) {
      // A view that is suspended or unloaded draws no frame to say so.
      if (!this.#view.isPlaying) return this.stop();
      next = Math.max(next, now());
      const isDue = next - now() < AHEAD_SECONDS * SAMPLE_RATE;
      const buffer = isDue ? await synthesiser.block(take.origin + next, this.#scene as Scene) : null;
      if (!buffer) {
        await sleep(POLL_MS);
        continue;
      }
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(take.output);
      // A block that is late loses its start, rather than delay the rest.
      const late = next > now() ? 0 : now() - next + (POLL_MS * SAMPLE_RATE) / 1000;
      if (late < BLOCK) source.start((next + Math.ceil(late)) / SAMPLE_RATE, Math.ceil(late) / SAMPLE_RATE);
      next += BLOCK;
    }
  }
}
