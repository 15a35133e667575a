// An input for each of the shader's controls, and the transport that plays it.

import type { Control } from "../player/bundle.ts";
import type { ScreentoneView } from "../player/view.ts";
import { make, part } from "./dom.ts";

/** The scrubber's span grows by this much, when the shader has no period. */
const SCRUB_SECONDS = 30;

interface Widget {
  inputs: HTMLElement[];
  show(numbers: number[]): void;
}

type Change = (numbers: number[]) => void;

function fault({ slider, scalar, default: { length } }: Control, numbers: number[]): string {
  if (numbers.length !== length || !numbers.every((number) => Number.isFinite(Math.fround(number)))) {
    return length === 1 ? "Write a number, with a decimal point." : `Write ${length} numbers between commas.`;
  }
  const limits = { float: [-Infinity, Infinity], int: [-(2 ** 31), 2 ** 31 - 1], uint: [0, 2 ** 32 - 1], bool: [0, 1] };
  const [min = 0, max = 0] = slider ? [slider.min, slider.max] : limits[scalar];
  if (numbers.some((number) => number < min || number > max)) return `It must be within [${min}, ${max}].`;
  return scalar !== "float" && !numbers.every(Number.isInteger) ? "It must be a whole number." : "";
}

/** A field for exact values. What it refuses stays in it, marked, and changes nothing. */
function field(control: Control, change: Change): Widget {
  const isSingle = control.default.length === 1;
  const input = make("input", { type: isSingle ? "number" : "text", step: "any", ariaLabel: `${control.name} value` });
  const mark = (message: string) => {
    input.setCustomValidity(message);
    input.ariaInvalid = message ? "true" : null;
  };
  let shown = "";
  input.onchange = () => {
    const numbers = input.value.split(",").map((text) => (text.trim() ? Number(text) : Number.NaN));
    mark(fault(control, numbers));
    shown = "";
    if (input.validity.valid) change(numbers);
    else input.reportValidity();
  };
  const show = (numbers: number[]) => {
    if (shown === numbers.join(", ")) return;
    input.value = shown = numbers.join(", ");
    mark("");
  };
  return { inputs: [input], show };
}

/** The input that suits the control, beside the field. */
function picker(control: Control, change: Change): Widget | null {
  const { name: ariaLabel, type, slider, options } = control;
  if (options.length > 0) {
    const select = make("select", { ariaLabel }, ...options.map((option) => make("option", {}, option)));
    select.onchange = () => change([select.selectedIndex]);
    return { inputs: [select], show: ([index = 0]) => (select.selectedIndex = index) };
  }
  const input = make("input", { ariaLabel });
  if (slider) {
    const step = slider.step > slider.max - slider.min ? "any" : slider.step;
    Object.assign(input, { type: "range", min: slider.min, max: slider.max, step });
    input.oninput = () => change([Math.min(Math.max(input.valueAsNumber, slider.min), slider.max)]);
    return { inputs: [input], show: ([number]) => (input.value = String(number)) };
  }
  if (type === "bool") {
    Object.assign(input, { type: "checkbox", onchange: () => change([Number(input.checked)]) });
    return { inputs: [input], show: ([number]) => (input.checked = number !== 0) };
  }
  if (type === "vec3") {
    const channel = (at: number) => Number((Number.parseInt(input.value.slice(at, at + 2), 16) / 255).toFixed(4));
    Object.assign(input, { type: "color", oninput: () => change([1, 3, 5].map(channel)) });
    return { inputs: [input], show: (numbers) => (input.value = hex(numbers.map((number) => 255 * number))) };
  }
  return null;
}

export function hex(bytes: number[]): string {
  return `#${[...Uint8ClampedArray.from(bytes)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export class Controls {
  readonly #view: ScreentoneView;
  readonly #play = part("play", HTMLButtonElement);
  readonly #scrubber = part("scrubber", HTMLInputElement);
  readonly #seconds = part("seconds", HTMLInputElement);
  #widgets: [string, Widget][] = [];
  /** The controls that the widgets were made for, as JSON. */
  #layout = "";

  constructor(view: ScreentoneView) {
    this.#view = view;
    this.#play.onclick = () => (view.isPlaying ? view.pause() : view.play());
    const seek = (input: HTMLInputElement) => () => {
      view.pause();
      if (Number.isFinite(input.valueAsNumber)) view.time = input.valueAsNumber;
      this.#show();
    };
    this.#scrubber.oninput = seek(this.#scrubber);
    this.#seconds.onchange = seek(this.#seconds);
    this.#seconds.onfocus = () => view.pause();
    view.addEventListener("playstate", () => this.#show());
    view.addEventListener("frame", () => view.isPlaying && this.#show());
  }

  /** Follows the view's bundle and values. */
  update(): void {
    const view = this.#view;
    const [controls, clock] = [view.bundle?.controls ?? [], view.bundle?.clock];
    if (this.#layout !== JSON.stringify(controls)) {
      this.#layout = JSON.stringify(controls);
      this.#widgets = [];
      part("controls", HTMLElement).replaceChildren(...controls.map((control) => this.#row(control)));
    }
    this.#play.disabled = !clock;
    this.#play.title = clock ? "" : "A material plays by moving a uniform named phase.";
    part("clock", HTMLElement).hidden = clock?.kind !== "time";
    part("no-controls", HTMLElement).hidden = controls.length > 0 || !view.bundle;
    this.#show();
  }

  #row(control: Control): HTMLElement {
    const change = (numbers: number[]) => {
      this.#view.pause();
      this.#view.setValue(control.name, numbers);
      this.#show();
    };
    const needsField = control.options.length === 0 && control.type !== "bool";
    const widgets = [picker(control, change), needsField ? field(control, change) : null].filter((one) => one !== null);
    this.#widgets.push(...widgets.map((widget): [string, Widget] => [control.name, widget]));
    const { name, slider, type } = control;
    const title = `${type}${slider ? ` from ${slider.min} to ${slider.max}` : ""}; the default is ${control.default}`;
    const row = make(
      "div",
      { className: "control" },
      make("span", { title }, name),
      ...widgets.flatMap(({ inputs }) => inputs),
    );
    // A field cannot be typed in while the clock rewrites it.
    const { clock } = this.#view.bundle ?? {};
    row.addEventListener("focusin", ({ target }) => {
      const isClock = clock?.kind === "control" && clock.name === name;
      if (isClock && target instanceof HTMLInputElement && target.type === "number") this.#view.pause();
    });
    return row;
  }

  #show(): void {
    const { values, isPlaying, time, bundle } = this.#view;
    for (const [name, widget] of this.#widgets) widget.show(values.get(name) ?? []);
    const label = isPlaying ? "Pause shader" : "Play shader";
    if (this.#play.textContent !== label) this.#play.textContent = label;
    this.#play.dataset.playing = String(isPlaying);
    const period = bundle?.clock?.kind === "time" ? bundle.clock.period : null;
    const span = Math.max(1, Math.ceil(time / SCRUB_SECONDS)) * SCRUB_SECONDS;
    // It does not shrink under the pointer, nor wrap when dragged to its end.
    if (document.activeElement !== this.#scrubber)
      this.#scrubber.max = String(period ? period - Math.min(0.01, period / 2) : span);
    this.#scrubber.value = String(time);
    this.#seconds.value = isPlaying ? time.toFixed(2) : String(Number(time.toFixed(4)));
  }
}
