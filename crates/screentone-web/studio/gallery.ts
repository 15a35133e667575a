// The folder's shaders and the presets, with thumbnails. It is one tab stop, and arrow keys move within it.

import * as api from "./api.ts";
import { make, part } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
/** An image that has once failed shows the browser's broken icon, even with no `src`. */
const BLANK = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";

export class Gallery {
  readonly #panel = part("gallery", HTMLElement);
  readonly #open: (id: string) => void;
  readonly #cards = new Map<string, HTMLButtonElement>();
  #listing = "";
  #current = "";
  /** Thumbnails load one at a time, and only in sight, so that they leave connections for the editor. */
  #loading: Promise<unknown> = Promise.resolve();
  readonly #sightings = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target instanceof HTMLImageElement) this.#loadThumbnail(target);
    }
  });

  constructor(open: (id: string) => void) {
    this.#open = open;
    this.#panel.onkeydown = (event) => {
      const [cards, step] = [[...this.#panel.querySelectorAll("button")], STEPS[event.key]];
      if (!step || !(event.target instanceof HTMLButtonElement)) return;
      event.preventDefault();
      cards[cards.indexOf(event.target) + step]?.focus();
    };
  }

  list({ files, presets, isComplete }: api.Library): void {
    const section = (title: string, entries: api.Entry[]) =>
      entries.length > 0 ? [make("h2", {}, title), ...entries.map((entry) => this.#card(entry))] : [];
    const note = isComplete || files.length === 0 ? [] : [make("p", { className: "note" }, "The folder has more.")];
    const listing = JSON.stringify(files);
    if (listing === this.#listing) return;
    this.#listing = listing;
    this.#panel.replaceChildren(...section("Folder", files), ...note, ...section("Presets", presets));
  }

  mark(current: string): void {
    const stop = this.#cards.get(current) ?? this.#panel.querySelector("button");
    for (const [id, card] of this.#cards) {
      card.ariaCurrent = id === current ? "true" : null;
      card.tabIndex = card === stop ? 0 : -1;
    }
    if (current !== this.#current) stop?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#current = current;
  }

  /** Draws a file's thumbnail again. */
  refresh(id: string): void {
    const image = this.#cards.get(id)?.querySelector("img");
    if (image) this.#sightings.observe(image);
  }

  #card({ id, name, description }: api.Entry): HTMLElement {
    const known = this.#cards.get(id);
    if (known) return known;
    const image = make("img", { alt: "" });
    image.dataset.id = id;
    this.#sightings.observe(image);
    const title = description || name;
    const card = make(
      "button",
      { type: "button", title, onclick: () => this.#open(id) },
      image,
      make("span", {}, name),
    );
    this.#cards.set(id, card);
    return card;
  }

  #loadThumbnail(image: HTMLImageElement): void {
    this.#sightings.unobserve(image);
    this.#loading = this.#loading.then(() => {
      image.src = api.thumbnailUrl(image.dataset.id ?? "", String(Date.now()));
      // A shader that does not compile has none.
      return image.decode().catch(() => {
        image.src = BLANK;
      });
    });
  }
}
