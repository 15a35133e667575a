// How a lit shape is turned: by a pointer, a finger or the arrow keys.

import type { Shape } from "./shading.ts";

/** In radians: about the upright axis, and then towards the viewer. */
type Angles = [yaw: number, pitch: number];

/** Each starts turned far enough to show its form, with the picture's front in the light. */
const AT_REST: Record<Shape, Angles> = { sphere: [0, 0.12], plane: [-0.3, -0.3], cube: [-0.55, 0.42] };
const KEY_STEP = Math.PI / 24;
const ARROWS: Record<string, Angles> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

export class Turntable {
  readonly #turned: () => void;
  #rest: Angles = [0, 0];
  #angles: Angles = [0, 0];

  /** The element lies inside the view, whose shader must not be given its presses or its keys. */
  constructor(element: HTMLElement, turned: () => void) {
    this.#turned = turned;
    let last: PointerEvent | null = null;
    element.onpointerdown = (event) => {
      event.stopPropagation();
      if (event.button !== 0 || !event.isPrimary) return;
      element.setPointerCapture(event.pointerId);
      last = event;
    };
    element.onpointermove = (event) => {
      if (event.pointerId !== last?.pointerId) return;
      // A drag across the shorter side makes half a turn.
      const rate = Math.PI / Math.min(element.clientWidth, element.clientHeight);
      this.#turnBy([rate * (event.clientX - last.clientX), rate * (event.clientY - last.clientY)]);
      last = event;
    };
    element.addEventListener("lostpointercapture", ({ pointerId }) => {
      if (pointerId === last?.pointerId) last = null;
    });
    element.ondblclick = () => this.#turnTo(this.#rest);
    element.onkeyup = (event) => event.stopPropagation();
    element.onkeydown = (event) => {
      event.stopPropagation();
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const step = ARROWS[event.key];
      if (step) this.#turnBy(step);
      else if (event.key === "Home") this.#turnTo(this.#rest);
      else return;
      event.preventDefault();
    };
  }

  /** Starts again, with a shape at rest. */
  place(shape: Shape): void {
    this.#rest = this.#angles = AT_REST[shape];
  }

  /** The rotation from the shape's axes to the viewer's, column by column. */
  get matrix(): number[] {
    const [yaw, pitch] = this.#angles;
    const { sin, cos } = Math;
    return [
      [cos(yaw), sin(yaw) * sin(pitch), -sin(yaw) * cos(pitch)],
      [0, cos(pitch), sin(pitch)],
      [sin(yaw), -cos(yaw) * sin(pitch), cos(yaw) * cos(pitch)],
    ].flat();
  }

  #turnBy([across, down]: Angles): void {
    const [yaw, pitch] = this.#angles;
    // Past a pole, a drag to the right would turn the shape to the left.
    this.#turnTo([yaw + across, Math.min(Math.max(pitch + down, -Math.PI / 2), Math.PI / 2)]);
  }

  #turnTo(angles: Angles): void {
    this.#angles = angles;
    this.#turned();
  }
}
