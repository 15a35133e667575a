// Keeps a player's samplers bound to what the `inputs` attribute and property ask for.

import type { Bundle } from "../player/bundle.ts";
import { bindableChannels, type Live } from "../player/live.ts";
import { isLiveSource, type LiveSource } from "../player/medium.ts";
import type { MediaHost } from "./media-link.ts";

const KINDS = "a video, an audio, a canvas or a MediaStream";

export class Inputs {
  readonly #host: MediaHost;
  readonly #live: Live;
  readonly #report: (message: string) => void;
  #bound = new Map<string, LiveSource>();
  /** Each is reported once, for as long as it lasts. */
  #errors: string[] = [];

  constructor(host: MediaHost, live: Live, report: (message: string) => void) {
    this.#host = host;
    this.#live = live;
    this.#report = report;
  }

  /** With no bundle, nothing is bound. */
  update(bundle: Bundle | null): void {
    const errors: string[] = [];
    // A shader's own uniform of this name keeps the attribute and the property.
    const isTaken = bundle?.controls.some(({ name }) => name.toLowerCase() === "inputs");
    const wanted = bundle && !isTaken ? this.#wanted(bundle, errors) : new Map<string, LiveSource>();
    for (const name of new Set([...this.#bound.keys(), ...wanted.keys()])) {
      if (wanted.get(name) !== this.#bound.get(name)) this.#live.bind(name, wanted.get(name) ?? null);
    }
    this.#bound = wanted;
    for (const error of errors) if (!this.#errors.includes(error)) this.#report(error);
    this.#errors = errors;
  }

  #wanted(bundle: Bundle, errors: string[]): Map<string, LiveSource> {
    const names = [...new Set(bindableChannels(bundle).map(({ name }) => name))];
    const wanted = new Map<string, LiveSource>();
    for (const [name, given] of this.#asked(errors)) {
      const id = typeof given === "string" ? given.replace(/^#/, "") : null;
      const source = id === null ? given : (this.#host.getRootNode() as Document).getElementById?.(id);
      if (!names.includes(name)) {
        errors.push(`The shader has no input ${name}; it has ${names.join(", ") || "none"}.`);
      } else if (isLiveSource(source)) {
        wanted.set(name, source);
      } else if (id === null || source) {
        errors.push(`The input of ${name} must be ${KINDS}.`);
      } else if (this.#host.ownerDocument.readyState !== "loading") {
        errors.push(`The input of ${name} cannot be found: no element has the id “${id}”.`);
      }
    }
    return wanted;
  }

  /** By the name of the sampler, a source or an id. The property wins over the attribute. */
  #asked(errors: string[]): Map<string, unknown> {
    const asked = new Map<string, unknown>();
    const { inputs } = this.#host;
    // Some frameworks set a property wherever there is one, so that may hold the attribute's text.
    const text = `${this.#host.getAttribute("inputs") ?? ""} ${typeof inputs === "string" ? inputs : ""}`;
    for (const pair of text.replace(/\s*=\s*/g, "=").match(/[^\s,]+/g) ?? []) {
      const [, name, id] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
      if (name) asked.set(name, id);
      else
        errors.push(`inputs cannot hold “${pair}”. Write a sampler's name and an element's id, as in iChannel0=clip.`);
    }
    if (isLiveSource(inputs)) {
      errors.push("inputs must name the sampler, as in { iChannel0: video }.");
    } else if (typeof inputs === "object" && inputs) {
      for (const [name, given] of Object.entries(inputs)) if (given != null) asked.set(name, given);
    }
    return asked;
  }
}
