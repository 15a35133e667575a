// The folder's shaders and the presets, with thumbnails. It is one tab stop, and arrow keys move within it.

import * as api from "./api.ts";
import { onServer, ServerAway } from "./connection.ts";
import { make, part } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
/** How long a shader's settings must rest before its thumbnail is drawn again. */
const RESTING_MS = 600;

export class Gallery {
  readonly #panel = part("gallery", HTMLElement);
  readonly #open: (id: string) => void;
  readonly #cards = new Map<string, HTMLButtonElement>();
  /** The ids of those whose thumbnails were asked for while the server was away. */
  readonly #missed = new Set<string>();
  /** By id, the timers of the thumbnails that wait to be drawn again. */
  readonly #timers = new Map<string, number>();
  #listing = "";
  #current = "";
  /** Thumbnails load one at a time, and only in sight, so that they leave connections for the editor. */
  #loading: Promise<unknown> = Promise.resolve();
  readonly #sightings = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !(target instanceof HTMLButtonElement)) continue;
      this.#sightings.unobserve(target);
      this.#loading = this.#loading.then(() => this.#loadThumbnail(target));
    }
  });

  constructor(open: (id: string) => void) {
    this.#open = open;
    onServer("back", () => {
      for (const id of this.#missed) this.refresh(id);
      this.#missed.clear();
    });
    this.#panel.onkeydown = (event) => {
      const cards = [...this.#panel.querySelectorAll("button")];
      const step = STEPS[event.key];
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
    const card = this.#cards.get(id);
    if (card) this.#sightings.observe(card);
  }

  /** As `refresh`, but only once for a whole drag of a slider. */
  refreshSoon(id: string): void {
    clearTimeout(this.#timers.get(id));
    const timer = window.setTimeout(() => this.refresh(id), RESTING_MS);
    this.#timers.set(id, timer);
  }

  #card({ id, name, description }: api.Entry): HTMLElement {
    const known = this.#cards.get(id);
    if (known) return known;
    const card = make(
      "button",
      { type: "button", value: id, title: description || name, onclick: () => this.#open(id) },
      make("img", { alt: "" }),
      make("span", {}, name),
    );
    this.#sightings.observe(card);
    this.#cards.set(id, card);
    return card;
  }

  /** A card with no picture says why in its place. */
  async #loadThumbnail(card: HTMLButtonElement): Promise<void> {
    const old = card.firstElementChild;
    const inWords = (text: string) => make("div", { className: "pictureless", ariaHidden: "true" }, text);
    try {
      const png = await api.thumbnail(card.value);
      old?.replaceWith(png.size > 0 ? make("img", { alt: "", src: URL.createObjectURL(png) }) : inWords("shared code"));
    } catch (error) {
      if (error instanceof ServerAway) {
        this.#missed.add(card.value);
        return;
      }
      old?.replaceWith(inWords("cannot be drawn"));
    }
    if (old instanceof HTMLImageElement) URL.revokeObjectURL(old.src);
  }
}
