// Chooses a point of the picture, by the pointer or by the arrow keys, and marks it.

import { readersOf, readsKeys } from "../../player/bundle.ts";
import { make, part } from "../dom.ts";
import type { StudioView } from "../view.ts";

/** From 0 to 1, and from the bottom left. */
export type Uv = [number, number];

const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const PIXELS_WITH_SHIFT = 10;
/** A pointer is at the top left corner of the pixel that it is over, so this takes it inside. */
const INSET = 1e-6;

/** The pixel that a share of a side falls in. */
export function pixelAt(share: number, side: number): number {
  return Math.min(Math.max(Math.floor(share * side), 0), side - 1);
}

export interface PickerListener {
  /** The pointer is over a point, or has left the picture. */
  hovered(uv: Uv | null): void;
  picked(uv: Uv): void;
  /** By columns to the right, and rows down. */
  nudged(columns: number, rows: number): void;
  dismissed(): void;
}

export class Picker {
  readonly #view: StudioView;
  readonly #switch = part("picking", HTMLInputElement);
  readonly #marker = make("button", { type: "button", id: "marker", hidden: true });

  constructor(view: StudioView, listener: PickerListener) {
    this.#view = view;
    this.#marker.ariaLabel = "The inspected pixel. Arrow keys move it.";
    view.append(this.#marker);
    const uvOf = (event: PointerEvent): Uv => {
      const [u = 0, v = 0] = view.uvOf(event);
      return [u + INSET, v - INSET];
    };
    let isDragging = false;

    // These come before the view's own listeners, so that the shader does not see a pointer that picks.
    const press = (event: PointerEvent) => {
      if (event.button !== 0 || !view.bundle || view.isLit || !this.#picks(event)) return;
      event.stopImmediatePropagation();
      isDragging = true;
      view.setPointerCapture(event.pointerId);
      listener.picked(uvOf(event));
    };
    const move = (event: PointerEvent) => {
      if (view.isLit) return;
      if (isDragging || (event.buttons === 0 && this.#picks(event))) event.stopImmediatePropagation();
      if (isDragging) listener.picked(uvOf(event));
      else listener.hovered(uvOf(event));
    };
    const release = (event: PointerEvent) => {
      if (!isDragging) return;
      event.stopImmediatePropagation();
      isDragging = false;
      this.focus();
    };
    view.addEventListener("pointerdown", press, true);
    view.addEventListener("pointermove", move, true);
    view.addEventListener("lostpointercapture", release, true);
    view.addEventListener("pointerleave", () => listener.hovered(null));

    this.#marker.onkeyup = (event) => event.stopPropagation();
    this.#marker.onkeydown = (event) => {
      // The marker is inside the view, whose shader must not be given these keys.
      event.stopPropagation();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "Escape") listener.dismissed();
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      const stride = event.shiftKey ? PIXELS_WITH_SHIFT : 1;
      listener.nudged(stride * arrow[0], stride * arrow[1]);
    };
  }

  /** Whether a plain click is the shader's, since it reads the mouse or takes the keys by one. */
  get isPointerTaken(): boolean {
    const { bundle } = this.#view;
    return !!bundle && (readersOf(bundle, "mouse").length > 0 || readsKeys(bundle));
  }

  #picks({ altKey }: PointerEvent): boolean {
    return altKey || this.#switch.checked || !this.isPointerTaken;
  }

  focus(): void {
    this.#marker.focus({ preventScroll: true });
  }

  mark(uv: Uv | null): void {
    part("picking-label", HTMLElement).hidden = !this.isPointerTaken;
    this.#marker.hidden = !uv;
    if (!uv) return;
    const [left, top] = this.#view.placeOf(uv);
    Object.assign(this.#marker.style, { left: `${100 * left}%`, top: `${100 * top}%` });
  }
}
