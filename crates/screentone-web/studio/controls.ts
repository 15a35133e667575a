// An input for each of the shader's controls, and the transport that plays it.

import type { Control } from "../player/bundle.ts";
import { picker, type Widget, widgetsOf } from "../player/widgets.ts";
import { make, part } from "./dom.ts";
import type { StudioView } from "./view.ts";

/** The scrubber's span grows by this much, when the shader has no period. */
const SCRUB_SECONDS = 30;
const SCRUB_STEP = 0.01;

/** Shows a byte's share of 255 in four decimals, which tell every byte apart. Any other number is shown as it is. */
function withShortColours(widget: Widget, { type }: Control): Widget {
  if (type !== "vec3" && type !== "vec4") return widget;
  const shorten = (number: number) => (Math.round(255 * number) / 255 === number ? Number(number.toFixed(4)) : number);
  return { inputs: widget.inputs, show: (numbers) => widget.show(numbers.map(shorten)) };
}

/**
 * The inputs that a published page leaves to the field: a slider for each axis of a point, and a picker for a colour
 * with alpha. Each is the picker of a control that has only some of the numbers.
 */
function partPickers(control: Control, present: () => number[], change: (numbers: number[]) => void): Widget[] {
  const pickerOf = (name: string, type: string, from: number, to: number): Widget[] => {
    const some = { ...control, name, type, default: control.default.slice(from, to) };
    const widget = picker(some, (numbers) => change(present().map((old, at) => numbers[at - from] ?? old)));
    return widget ? [{ inputs: widget.inputs, show: (numbers) => widget.show(numbers.slice(from, to)) }] : [];
  };
  const { name, type, slider } = control;
  if (type === "vec2" && slider)
    return [...pickerOf(`${name} x`, "float", 0, 1), ...pickerOf(`${name} y`, "float", 1, 2)];
  return type === "vec4" && !slider ? pickerOf(name, "vec3", 0, 3) : [];
}

export class Controls {
  readonly #view: StudioView;
  readonly #play = part("play", HTMLButtonElement);
  readonly #scrubber = part("scrubber", HTMLInputElement);
  readonly #seconds = part("seconds", HTMLInputElement);
  #widgets: [string, Widget][] = [];
  /** The controls that the widgets were made for, as JSON. */
  #layout = "";

  constructor(view: StudioView) {
    this.#view = view;
    this.#play.onclick = () => (view.isPlaying ? view.pause() : view.play());
    part("rewind", HTMLElement).onclick = () => {
      view.rewind();
      this.#show();
    };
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
    const controls = view.bundle?.controls ?? [];
    const clock = view.bundle?.clock;
    if (this.#layout !== JSON.stringify(controls)) {
      this.#layout = JSON.stringify(controls);
      this.#widgets = [];
      part("controls", HTMLElement).replaceChildren(...controls.map((control) => this.#row(control)));
    }
    for (const row of part("controls", HTMLElement).querySelectorAll<HTMLElement>(".control")) {
      row.inert = row.dataset.name === view.drivenControl;
    }
    this.#play.disabled = !clock;
    this.#play.title = clock ? "" : "A material plays by its @loop, or by moving a uniform named phase.";
    part("clock", HTMLElement).hidden = clock?.kind !== "time";
    part("rewind", HTMLElement).hidden = !view.bundle?.feedback;
    part("no-controls", HTMLElement).hidden = controls.length > 0 || !view.bundle;
    this.#show();
  }

  #row(control: Control): HTMLElement {
    const change = (numbers: number[]) => {
      if (control.event) return this.#view.fire(control.name);
      // Paused, a picture with feedback would draw all its frames again at each move.
      if (!this.#view.bundle?.feedback) this.#view.pause();
      this.#view.choose(control.name, numbers);
      this.#show();
    };
    const present = () => this.#view.values.get(control.name) ?? control.default;
    const widgets = [
      ...partPickers(control, present, change),
      ...widgetsOf(control, change).map((widget) => withShortColours(widget, control)),
    ];
    this.#widgets.push(...widgets.map((widget): [string, Widget] => [control.name, widget]));
    const { name, slider, type } = control;
    const title = `${name}: ${type}${slider ? ` from ${slider.min} to ${slider.max}` : ""}; the default is ${control.default}`;
    const row = make(
      "div",
      { className: "control" },
      make("span", { title }, name),
      ...widgets.flatMap(({ inputs }) => inputs),
    );
    row.dataset.name = name;
    // A field cannot be typed in while the clock rewrites it.
    const { clock } = this.#view.bundle ?? {};
    row.addEventListener("focusin", ({ target }) => {
      const isClock = clock?.kind === "control" && clock.name === name;
      if (isClock && target instanceof HTMLInputElement && target.type === "number") this.#view.pause();
    });
    return row;
  }

  /** Over a clip it moves by whole frames, and ends on the last. */
  #fitScrubber(): void {
    const { time, bundle, lead } = this.#view;
    const period = bundle?.clock?.kind === "time" && bundle.buffers.length === 0 ? bundle.clock.period : null;
    const step = lead?.frames ? 1 / lead.frames.fps : SCRUB_STEP;
    let end = Math.max(1, Math.ceil(time / SCRUB_SECONDS)) * SCRUB_SECONDS;
    if (lead) end = (Math.floor(Math.max(time, 0) / lead.length) + 1) * lead.length - step / 2;
    else if (period) end = period - Math.min(step, period / 2);
    Object.assign(this.#scrubber, { step: String(step), max: String(end) });
  }

  #show(): void {
    const { values, isPlaying, time } = this.#view;
    for (const [name, widget] of this.#widgets) widget.show(values.get(name) ?? []);
    const label = isPlaying ? "Pause shader" : "Play shader";
    if (this.#play.textContent !== label) this.#play.textContent = label;
    this.#play.dataset.playing = String(isPlaying);
    // It does not shrink under the pointer, nor wrap when dragged to its end.
    if (document.activeElement !== this.#scrubber) this.#fitScrubber();
    this.#scrubber.value = String(time);
    this.#seconds.value = isPlaying ? time.toFixed(2) : String(Number(time.toFixed(4)));
  }
}
