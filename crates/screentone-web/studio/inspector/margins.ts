// Makes what stands at the end of each line: a menu of calls, a slider for each loop, and the values.

import { make, prose } from "../dom.ts";
import type { Line } from "./lines.ts";
import { type Call, type Focus, functionKey, type Loop, type Value } from "./trace.ts";
import { ALL_DIGITS, deedOf, hasNan, pathText, valueText } from "./words.ts";

/** A golfed shader has a whole program on one line. The panel has the rest. */
const MAX_VALUES = 8;
const MAX_CALLS = 3;
const MAX_COMPONENTS = 4;
const DIGITS = 4;
const VECTOR_DIGITS = 3;

export interface Actions {
  chooseTurn(loop: string, turn: number): void;
  chooseCall(key: string, index: number): void;
  /** Brings a call into view, and goes to its function. */
  enter(call: Call): void;
  /** Shows a value as the picture, or the picture again. */
  toggle(value: Value): void;
  isShown(value: Value): boolean;
}

/** A result has no variable to show, and a matrix has too many numbers. */
export function canBeShown({ name, value }: Value): boolean {
  return !/^return\b/.test(name) && value.length <= MAX_COMPONENTS;
}

function brief(value: Value): string {
  return valueText(value, value.value.length > 1 ? VECTOR_DIGITS : DIGITS, MAX_COMPONENTS);
}

/** The keyboard reaches these through the panel, so that Tab need not pass hundreds of them. */
function chip(className: string, title: string, onclick: (() => void) | null, ...content: (Node | string)[]) {
  if (!onclick) return make("span", { className, title }, ...content);
  return make("button", { type: "button", tabIndex: -1, className, title, onclick }, ...content);
}

export class Margins {
  readonly #actions: Actions;
  /** A slider or a menu stays the same element from one trace to the next, so that it keeps the pointer and the focus. */
  readonly #controls = new Map<string, HTMLElement>();

  constructor(actions: Actions) {
    this.#actions = actions;
  }

  forget(): void {
    this.#controls.clear();
  }

  of(focus: Focus, line: Line): HTMLElement[] {
    const menus = line.entered.filter((call) => focus.peersOf(call).length > 1).map((call) => this.#menu(focus, call));
    const sliders = line.loops.map((loop) => this.#slider(focus, loop));
    const values = line.values.slice(0, MAX_VALUES).map((value, at) => this.#value(value, line.values[at - 1]));
    const more = line.values.length - values.length;
    const chips = [
      ...values,
      ...(more > 0 ? [chip("value", "Put the cursor on the line to see them.", null, `and ${more} more`)] : []),
      ...line.calls.slice(0, MAX_CALLS).map((call) => this.#call(focus, call)),
      ...line.hazards.map((hazard) => chip(hazard.nan ? "hazard nan" : "hazard", "", null, ...prose(deedOf(hazard)))),
    ];
    return [...menus, ...sliders, ...(chips.length > 0 ? [make("span", { className: "values" }, ...chips)] : [])];
  }

  #value(value: Value, previous: Value | undefined): HTMLElement {
    const toggle = canBeShown(value) ? () => this.#actions.toggle(value) : null;
    const title = `${value.name} = ${valueText(value, ALL_DIGITS)}${toggle ? "\nClick to show it as the picture." : ""}`;
    const name = make("span", { className: "name" }, previous?.name === value.name ? "→ " : `${value.name} `);
    const element = chip(hasNan(value) ? "value nan" : "value", title, toggle, name, brief(value));
    if (toggle) element.ariaPressed = String(this.#actions.isShown(value));
    return element;
  }

  #call(focus: Focus, call: Call): HTMLElement {
    const given = call.arguments.map((argument) => valueText(argument, DIGITS)).join(", ");
    const result = call.result.length > 0 ? ` gives ${call.result.map(brief).join(", ")}` : "";
    const title = `${call.function}(${given})${result}\nClick to look inside this call.`;
    const element = chip("call", title, () => this.#actions.enter(call), `${call.function}()`);
    element.ariaCurrent = String(focus.shows(call));
    return element;
  }

  #control(key: string, create: () => HTMLElement): HTMLElement {
    const control = this.#controls.get(key) ?? create();
    this.#controls.set(key, control);
    return control;
  }

  #slider(focus: Focus, loop: Loop): HTMLElement {
    const key = focus.keyOf(loop);
    const turns = focus.turnsOf(loop);
    const turn = focus.turnOf(loop);
    const parts = () => [make("input", { type: "range", min: "0" }), make("span")];
    const control = this.#control(key, () => make("span", { className: "turns" }, ...parts()));
    const [input, figure] = control.children as unknown as [HTMLInputElement, HTMLElement];
    const count = `${loop.turns} ${loop.turns === 1 ? "turn" : "turns"}`;
    input.max = String(turns.length - 1);
    input.value = String(turn ? turns.indexOf(turn) : 0);
    input.hidden = turns.length < 2;
    input.ariaLabel = `Turn of the loop at line ${loop.line}`;
    input.ariaValueText = figure.textContent = turn ? `turn ${turn.turn} of 0–${loop.turns - 1}` : count;
    input.oninput = () => this.#actions.chooseTurn(key, turns[input.valueAsNumber]?.turn ?? 0);
    // A figure that grew could wrap the slider to another row, from under the pointer.
    figure.style.minWidth = turn ? `${2 * String(loop.turns - 1).length + 11}ch` : "";
    control.title = turns.length < loop.turns ? `Of its ${count}, the first and the last are kept.` : count;
    return control;
  }

  #menu(focus: Focus, call: Call): HTMLElement {
    const key = functionKey(call);
    const peers = focus.peersOf(call);
    const menu = this.#control(key, () => make("select", { className: "calls" })) as HTMLSelectElement;
    const labels = peers.map((peer, at) => `call ${at + 1} of ${peers.length}: ${pathText(focus, peer)}`);
    if (labels.join() !== [...menu.options].map(({ text }) => text).join()) {
      menu.replaceChildren(...labels.map((label) => make("option", {}, label)));
    }
    menu.selectedIndex = peers.indexOf(call);
    // Closed, it shows only the start of a label, up to the colon.
    menu.style.width = `calc(${2 * String(peers.length).length + 9}ch + 32px)`;
    menu.ariaLabel = `Call of ${call.function}`;
    menu.title = pathText(focus, call);
    menu.onchange = () => this.#actions.chooseCall(key, menu.selectedIndex);
    return menu;
  }
}
