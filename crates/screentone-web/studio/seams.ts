// Badges that say whether the picture tiles and loops, and buttons that move a slider to where it tiles.

import * as api from "./api.ts";
import { button, make, messageOf, part } from "./dom.ts";
import type { Takeaway } from "./takeaway.ts";
import type { StudioView } from "./view.ts";

/** A slider that is being dragged is checked once it rests. */
const REST_MS = 400;

function badge(outcome: string, text: string, title: string): HTMLElement {
  const element = make("span", { className: "verdict", title }, text);
  element.dataset.verdict = outcome;
  return element;
}

function verdictBadge({ isProved, seams }: api.Verdict, good: string, bad: string): HTMLElement {
  const method = isProved ? "proved" : "sampled";
  return seams.length > 0
    ? badge("seam", `${bad} (${method})`, seams.join("\n"))
    : badge("seamless", `${good} (${method})`, "");
}

export class Seams {
  readonly #bar = part("seams", HTMLElement);
  readonly #view: StudioView;
  readonly #takeaway: Takeaway;
  readonly #valuesChanged: () => void;
  /** What the badges are about: the bundle, and the rest as JSON. */
  #bundle: StudioView["bundle"] = null;
  #settings = "";
  #asking = new AbortController();

  constructor(view: StudioView, takeaway: Takeaway, valuesChanged: () => void) {
    this.#view = view;
    this.#takeaway = takeaway;
    this.#valuesChanged = valuesChanged;
    view.addEventListener("frame", () => this.update());
    view.addEventListener("playstate", () => this.update());
  }

  /** Asks again if the picture has changed, other than by playing. */
  update(): void {
    const { bundle, values, time, theme, isPlaying } = this.#view;
    const size = part("aspect", HTMLSelectElement).value;
    const settings = JSON.stringify([size, theme, this.#takeaway.imageKeys(), isPlaying || [time, ...values]]);
    if (bundle === this.#bundle && settings === this.#settings) return;
    [this.#bundle, this.#settings] = [bundle, settings];
    this.#asking.abort();
    this.#asking = new AbortController();
    this.#bar.inert = true;
    // With feedback, a check would draw every frame so far on the CPU, at each change.
    if (!bundle || bundle.feedback) {
      this.#bar.replaceChildren();
      return;
    }
    const { signal } = this.#asking;
    const [width = 1, height = 1] = size.split("x").map(Number);
    setTimeout(() => !signal.aborted && this.#ask([width, height], signal), REST_MS);
  }

  async #ask(size: [number, number], signal: AbortSignal): Promise<void> {
    let shown: HTMLElement[];
    try {
      const picture = { ...this.#takeaway.picture(size, false), images: await this.#takeaway.images() };
      const { tile, loop, steps } = await api.seams(picture, signal);
      shown = [
        verdictBadge(tile, "Tiles", "Does not tile"),
        ...(loop ? [verdictBadge(loop, "Loops", "Does not loop")] : []),
        ...steps.flatMap(([name, seamless]) => this.#snapper(name, seamless)),
      ];
    } catch (error) {
      shown = [badge("unknown", "Seams not checked", messageOf(error))];
    }
    if (signal.aborted) return;
    this.#bar.replaceChildren(...shown);
    this.#bar.inert = false;
  }

  #snapper(name: string, seamless: number[]): HTMLElement[] {
    const [present = 0] = this.#view.values.get(name) ?? [];
    const [nearest] = [...seamless].sort((a, b) => Math.abs(a - present) - Math.abs(b - present));
    if (nearest === undefined) return [];
    const snap = () => {
      this.#view.pause();
      this.#view.setValue(name, [nearest]);
      this.#valuesChanged();
    };
    return [Object.assign(button(`Snap ${name} to ${nearest}`, snap), { title: `It tiles at ${seamless.join(", ")}` })];
  }
}
