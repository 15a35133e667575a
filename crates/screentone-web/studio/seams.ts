// Badges that say whether the picture tiles and loops, and buttons that move a slider to where it tiles.

import { readersOf, readsKeys } from "../player/bundle.ts";
import * as api from "./api.ts";
import { onServer } from "./connection.ts";
import { button, make, messageOf, part } from "./dom.ts";
import type { ExportSize } from "./size.ts";
import type { Takeaway } from "./takeaway.ts";
import type { StudioView } from "./view.ts";

/** A slider that is being dragged is checked once it rests. */
const REST_MS = 400;
/** A shader with buffers or a keyboard is checked by drawing all of it, which is not done unasked past this size. */
const MAX_DRAWN_PIXELS = 4096 ** 2;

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
  /** The Export dialog covers the bar, so it has the first badge too. */
  readonly #inDialog = part("export-seams", HTMLElement);
  readonly #view: StudioView;
  readonly #size: ExportSize;
  readonly #takeaway: Takeaway;
  readonly #valuesChanged: () => void;
  /** What the badges are about: the bundle, and the rest as JSON. */
  #bundle: StudioView["bundle"] = null;
  #settings = "";
  #asking = new AbortController();

  constructor(view: StudioView, size: ExportSize, takeaway: Takeaway, valuesChanged: () => void) {
    this.#view = view;
    this.#size = size;
    this.#takeaway = takeaway;
    this.#valuesChanged = valuesChanged;
    view.addEventListener("frame", () => this.update());
    view.addEventListener("playstate", () => this.update());
    size.addEventListener("change", () => this.update());
    onServer("back", () => {
      this.#settings = "";
      this.update();
    });
  }

  /** Asks again if the picture or the size of its download has changed, other than by playing. */
  update(): void {
    const { bundle, values, time, theme, isPlaying, lead } = this.#view;
    const size = this.#size.sides;
    const mouse = bundle && readersOf(bundle, "mouse").length > 0 && size && this.#view.mouseAt(size);
    const settings = JSON.stringify([size, theme, this.#takeaway.imageKeys(), isPlaying || [time, mouse, ...values]]);
    if (bundle === this.#bundle && settings === this.#settings) return;
    [this.#bundle, this.#settings] = [bundle, settings];
    this.#asking.abort();
    this.#asking = new AbortController();
    this.#bar.inert = this.#inDialog.inert = true;
    // With feedback, a check would draw every frame so far on the CPU, at each change. Nobody tiles a clip.
    if (!bundle || bundle.feedback || lead || !size) {
      this.#show([]);
    } else if ((bundle.buffers.length > 0 || readsKeys(bundle)) && size[0] * size[1] > MAX_DRAWN_PIXELS) {
      this.#show([badge("unknown", "Seams not checked", "The size is too large. `screentone check` can test it.")]);
    } else {
      const { signal } = this.#asking;
      setTimeout(() => !signal.aborted && this.#ask(size, signal), REST_MS);
    }
  }

  async #ask(size: [number, number], signal: AbortSignal): Promise<void> {
    // A shader may tile in one shape and not in another, so a size that is not the preview's is named.
    const at = size.join("x") === part("aspect", HTMLSelectElement).value ? "" : ` at ${size.join("×")}`;
    let shown: HTMLElement[];
    try {
      const picture = { ...this.#takeaway.picture(size, true), images: await this.#takeaway.images() };
      const { tile, loop, steps } = await api.seams(picture, signal);
      shown = [
        verdictBadge(tile, `Tiles${at}`, `Does not tile${at}`),
        ...(loop ? [verdictBadge(loop, "Loops", "Does not loop")] : []),
        ...steps.flatMap(([name, seamless]) => this.#snapper(name, seamless)),
      ];
    } catch (error) {
      shown = [badge("unknown", "Seams not checked", messageOf(error))];
    }
    if (!signal.aborted) this.#show(shown);
  }

  #show(shown: HTMLElement[]): void {
    this.#bar.replaceChildren(...shown);
    this.#inDialog.replaceChildren(...shown.slice(0, 1).map((first) => first.cloneNode(true)));
    this.#bar.inert = this.#inDialog.inert = false;
  }

  #snapper(name: string, seamless: number[]): HTMLElement[] {
    const [present = 0] = this.#view.values.get(name) ?? [];
    const [nearest] = [...seamless].sort((a, b) => Math.abs(a - present) - Math.abs(b - present));
    if (nearest === undefined) return [];
    const snap = () => {
      this.#view.pause();
      this.#view.choose(name, [nearest]);
      this.#valuesChanged();
    };
    return [Object.assign(button(`Snap ${name} to ${nearest}`, snap), { title: `It tiles at ${seamless.join(", ")}` })];
  }
}
