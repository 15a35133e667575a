// What the inspector puts beside the text: elements at the ends of lines, and a gutter of costs. An edit clears both.

import { type Extension, RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, GutterMarker, gutter, WidgetType } from "@codemirror/view";
import type { LineCost } from "../api.ts";
import { make } from "../dom.ts";

export interface Marginalia {
  /** By the number of the line. */
  ends: Map<number, HTMLElement[]>;
  costs: LineCost[];
}

class Given extends WidgetType {
  readonly element: HTMLElement;

  constructor(element: HTMLElement) {
    super();
    this.element = element;
  }

  override eq(other: Given): boolean {
    return other.element === this.element;
  }

  toDOM(): HTMLElement {
    return this.element;
  }
}

function percent(share: number): string {
  return share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

class CostMarker extends GutterMarker {
  readonly cost: LineCost;

  constructor(cost: LineCost) {
    super();
    this.cost = cost;
  }

  override eq(other: CostMarker): boolean {
    return other.cost === this.cost;
  }

  override toDOM(): HTMLElement {
    const { share, total } = this.cost;
    const own = total > share ? `, of which ${percent(share)} is not in the functions that it calls` : "";
    const marker = make("span", { title: `${percent(total)} of the frame's work${own}` }, percent(total));
    marker.style.setProperty("--share", `${100 * share}%`);
    marker.style.setProperty("--total", `${100 * total}%`);
    return marker;
  }
}

interface Placed {
  ends: DecorationSet;
  costs: RangeSet<GutterMarker>;
}

const NOTHING: Placed = { ends: Decoration.none, costs: RangeSet.empty };

function place({ ends, costs }: Marginalia, doc: Text): Placed {
  const exists = (line: number) => line >= 1 && line <= doc.lines;
  const widgets = [...ends]
    .filter(([line]) => exists(line))
    .flatMap(([line, elements]) =>
      elements.map((element, at) =>
        Decoration.widget({ widget: new Given(element), side: 1 + at }).range(doc.line(line).to),
      ),
    );
  const markers = costs
    .filter(({ line }) => exists(line))
    .map((cost) => new CostMarker(cost).range(doc.line(cost.line).from));
  return { ends: Decoration.set(widgets, true), costs: RangeSet.of(markers, true) };
}

export const setMarginalia = StateEffect.define<Marginalia>();

const placed = StateField.define<Placed>({
  create: () => NOTHING,
  update(old, { effects, docChanged, newDoc }) {
    const given = effects.find((effect) => effect.is(setMarginalia));
    if (given) return place(given.value, newDoc);
    return docChanged ? NOTHING : old;
  },
  provide: (field) => EditorView.decorations.from(field, ({ ends }) => ends),
});

export const marginalia: Extension = [
  placed,
  gutter({ class: "cm-gutter-cost", markers: ({ state }) => state.field(placed).costs }),
];
