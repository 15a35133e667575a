// The panel under the editor: what became of the pixel, and all that the cursor's line did, to every digit.

import { button, make, part, prose } from "../dom.ts";
import type { Line } from "./lines.ts";
import { type Actions, canBeShown } from "./margins.ts";
import type { Call, Focus, Hazard, Place, Trace, Value } from "./trace.ts";
import { ALL_DIGITS, deedOf, hasNan, pathText, valueText } from "./words.ts";

const COLOUR_DIGITS = 4;
const MAX_ROWS = 200;

export interface PanelActions extends Actions {
  goTo(place: Place): void;
  titleOf(name: string): string;
}

function outcomeOf({ at, color, discarded, unfinished, omitted }: Trace): string {
  let fate = `is ${valueText({ value: color, type: "float" }, COLOUR_DIGITS)}`;
  if (discarded) fate = "is discarded";
  if (unfinished) fate = "was stopped, since its loops ran too long";
  return `Pixel ${at.join(",")} ${fate}.${omitted > 0 ? ` ${omitted} of its values are left out.` : ""}`;
}

/** Replaces the children of a part, and gives the focus to the button that takes the place of the one which had it. */
function refill(id: string, children: (Node | string)[]): void {
  const parent = part(id, HTMLElement);
  const focused = [...parent.querySelectorAll("button")].indexOf(document.activeElement as HTMLButtonElement);
  parent.replaceChildren(...children);
  parent.querySelectorAll("button")[focused]?.focus();
}

export class Panel {
  readonly #actions: PanelActions;

  constructor(actions: PanelActions) {
    this.#actions = actions;
  }

  /** `remarks` are sentences about the trace, or about why there is none. */
  showPixel(trace: Trace | undefined, remarks: string[]): void {
    const sentences = [...(trace ? [outcomeOf(trace)] : []), ...remarks].map((text) => make("p", {}, ...prose(text)));
    refill("pixel-outcome", [...sentences, ...(trace?.first_nan ? [this.#origin(trace, trace.first_nan)] : [])]);
  }

  showLine(focus: Focus | null, number: number, line: Line | undefined): void {
    if (!focus || !line) {
      const hint = "Put the cursor on a line to see its values in full. Click a value to show it as the picture.";
      refill("pixel-line", focus ? [make("p", { className: "note" }, hint)] : []);
      return;
    }
    const path = pathText(focus, line.scope);
    const rows = [...line.values.map((value) => this.#value(value)), ...line.calls.map((call) => this.#call(call))];
    refill("pixel-line", [
      make("p", { className: "note" }, `Line ${number}${path && `, in ${path}`}`),
      make("ul", {}, ...rows.slice(0, MAX_ROWS)),
    ]);
  }

  #origin(trace: Trace, nan: Hazard): HTMLElement {
    const actions = this.#actions;
    const deed = nan.pass === trace.pass && !/ in frame \d+$/.test(nan.message) ? deedOf(nan) : nan.message;
    const link = button(`${actions.titleOf(nan.file)}:${nan.line}`, () => actions.goTo(nan));
    const words = prose(`: ${deed.replace(nan.pass, () => actions.titleOf(nan.pass))}.`);
    return make("p", { className: "nan" }, "The first NaN is from ", link, ...words);
  }

  #value(value: Value): HTMLElement {
    const text = make(
      "code",
      { className: hasNan(value) ? "nan" : "" },
      `${value.name} = ${valueText(value, ALL_DIGITS)}`,
    );
    if (!canBeShown(value)) return make("li", {}, text);
    const show = button("Show", () => this.#actions.toggle(value));
    show.ariaLabel = `Show ${value.name}`;
    show.ariaPressed = String(this.#actions.isShown(value));
    show.title = "Show it as the picture (F9)";
    return make("li", {}, text, show);
  }

  #call(call: Call): HTMLElement {
    const listed = (values: Value[]) => values.map((value) => valueText(value, ALL_DIGITS)).join(", ");
    const result = call.result.length > 0 ? ` = ${listed(call.result)}` : "";
    const enter = button("Enter", () => this.#actions.enter(call));
    enter.ariaLabel = `Enter ${call.function}`;
    return make("li", {}, make("code", {}, `${call.function}(${listed(call.arguments)})${result}`), enter);
  }
}
