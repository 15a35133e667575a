// The row under the picture that chooses how a material with maps is shown: lit on a shape, or one map alone.

import { make, part } from "../dom.ts";
import type { StudioView } from "../view.ts";
import { Lit } from "./lit.ts";
import { offeredMaps, titleOf } from "./maps.ts";
import { SHAPES, type Shape } from "./shading.ts";

const STORAGE_KEY = "screentone.shape";

export class ViewChooser {
  readonly #view: StudioView;
  readonly #lit: Lit;
  readonly #row = part("views", HTMLElement);
  readonly #chosen: (map: string | null) => void;
  /** The maps that the row was made for. */
  #layout = "";

  /** `chosen` is told the map that is wanted alone, or `null` for the lit view. */
  constructor(view: StudioView, chosen: (map: string | null) => void) {
    this.#view = view;
    this.#chosen = chosen;
    this.#lit = new Lit(view, SHAPES.find((shape) => shape === localStorage.getItem(STORAGE_KEY)) ?? "sphere");
  }

  /** What a lit material is on. */
  get shape(): Shape {
    return this.#lit.shape;
  }

  /** Follows the view's bundle. */
  update(): void {
    const { bundle, map } = this.#view;
    const maps = bundle ? offeredMaps(bundle) : [];
    if (this.#layout !== maps.join()) {
      this.#layout = maps.join();
      const shapes = SHAPES.map((shape) => option(shape, () => this.#chooseShape(shape)));
      const alone = maps.map((name) => option(name, () => this.#chosen(name)));
      this.#row.replaceChildren(group("Lit", shapes), group("Map", alone));
    }
    this.#row.hidden = maps.length === 0;
    for (const input of this.#row.querySelectorAll("input")) input.checked = input.value === (map ?? this.shape);
    this.#lit.update();
  }

  #chooseShape(shape: Shape): void {
    localStorage.setItem(STORAGE_KEY, shape);
    this.#lit.shape = shape;
    this.#chosen(null);
  }
}

function option(value: string, onchange: () => void): HTMLElement {
  return make("label", {}, make("input", { type: "radio", name: "view", value, onchange }), titleOf(value));
}

function group(title: string, options: HTMLElement[]): HTMLElement {
  return make("div", {}, make("span", { className: "note" }, title), make("div", {}, ...options));
}
