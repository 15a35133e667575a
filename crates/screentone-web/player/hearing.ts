// The page's audio graph, and the samples of a sound as it plays there.

import { type Heard, SAMPLE_RATE, TICK, WINDOW } from "./analyser.ts";

/** The most samples that an `AnalyserNode` keeps. Frames may be this far apart and still miss no tick. */
const HISTORY = 32_768;

let shared: AudioContext | undefined;
/** A browser gives an element only one node, and then for good. */
const elementNodes = new WeakMap<HTMLMediaElement, AudioNode>();

/** The page's one context. A browser lets it run only once the reader has clicked or typed. */
export function audioContext(): AudioContext {
  if (!shared) {
    const context = new AudioContext({ sampleRate: SAMPLE_RATE });
    const resume = () => context.state === "running" || void context.resume();
    for (const type of ["click", "keydown", "play"]) addEventListener(type, resume, true);
    shared = context;
  }
  return shared;
}

/** The samples that come just before `end`, with silence before the first. */
export function windowOf(samples: Float32Array, end: number): Float32Array {
  const window = new Float32Array(WINDOW);
  window.set(samples.subarray(Math.max(end - WINDOW, 0), end), Math.max(WINDOW - end, 0));
  return window;
}

/** An element's sound goes on to the speakers. A stream's does not, since it may be the microphone's. */
function nodeOf(context: AudioContext, source: HTMLMediaElement | MediaStream): AudioNode {
  if (source instanceof MediaStream) return context.createMediaStreamSource(source);
  let node = elementNodes.get(source);
  if (!node) {
    node = context.createMediaElementSource(source);
    node.connect(context.destination);
    elementNodes.set(source, node);
  }
  return node;
}

/** Listens to a sound as it plays. While it does not, what was last heard stays. */
export class Tap {
  readonly #source: HTMLMediaElement | MediaStream;
  readonly #sides = [new Float32Array(HISTORY), new Float32Array(HISTORY)] as const;
  #graph?: { input: AudioNode; stereo: AudioNode; analysers: AnalyserNode[]; startedAt: number };
  /** How many samples had passed when the sides were read. */
  #count = 0;

  constructor(source: HTMLMediaElement | MediaStream) {
    this.#source = source;
  }

  hear(isPlaying: boolean): Heard {
    if (isPlaying) this.#listen();
    const ticks = Math.floor(this.#count / TICK);
    const [left, right] = this.#sides;
    const end = (tick: number) => HISTORY - (this.#count - tick * TICK);
    const earliest = Math.ceil((this.#count - HISTORY + WINDOW) / TICK);
    return { ticks, earliest, windowAt: (tick) => [windowOf(left, end(tick)), windowOf(right, end(tick))] };
  }

  #listen(): void {
    const context = audioContext();
    // Joining an element to a context that may not run yet would silence it.
    if (context.state !== "running") return;
    if (!this.#graph) {
      const input = nodeOf(context, this.#source);
      const stereo = new GainNode(context, { channelCount: 2, channelCountMode: "explicit" });
      const splitter = input.connect(stereo).connect(context.createChannelSplitter(2));
      const analysers = this.#sides.map((_, side) => {
        const analyser = new AnalyserNode(context, { fftSize: HISTORY });
        splitter.connect(analyser, side);
        return analyser;
      });
      this.#graph = { input, stereo, analysers, startedAt: context.currentTime };
    }
    const { analysers, startedAt } = this.#graph;
    this.#count = Math.round((context.currentTime - startedAt) * SAMPLE_RATE);
    for (const [side, samples] of this.#sides.entries()) analysers[side]?.getFloatTimeDomainData(samples);
  }

  release(): void {
    this.#graph?.input.disconnect(this.#graph.stereo);
    this.#graph = undefined;
  }
}
