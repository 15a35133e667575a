// Shows a trace against the source, and moves about in it: from turn to turn, into a call, and to a line.

import type * as api from "../api.ts";
import { isSame, part } from "../dom.ts";
import type { Editor } from "../editor/editor.ts";
import { attempt } from "../notices.ts";
import type { Project } from "../project.ts";
import { type Findings, sourceOf } from "./findings.ts";
import { headOf, type Line, linesOf } from "./lines.ts";
import { canBeShown, Margins } from "./margins.ts";
import { Panel, type PanelActions } from "./panel.ts";
import { type Call, type Choices, Focus, functionKey, type Place, type Value } from "./trace.ts";
import { titleOf } from "./words.ts";

export class Listing implements PanelActions {
  readonly #editor: Editor;
  readonly #findings: Findings;
  readonly #project: () => Project | undefined;
  readonly #margins = new Margins(this);
  readonly #panel = new Panel(this);
  readonly #choices: Choices = { turns: new Map(), calls: new Map() };
  #focus: Focus | null = null;
  /** Those of the tab that is shown, unless its text is no longer the one that ran. */
  #lines: Map<number, Line> | null = null;
  #remarks: string[] = [];
  /** What the lines were last drawn from. Most frames change none of it. */
  #drawnFrom: unknown[] = [];

  constructor(editor: Editor, findings: Findings, project: () => Project | undefined) {
    this.#editor = editor;
    this.#findings = findings;
    this.#project = project;
    editor.onCursor = () => this.#showLine();
    part("source", HTMLElement).addEventListener("keydown", (event) => {
      if (!this.#focus || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === "F9") this.#showNextValue();
      else if (event.key === "F10") this.#stepTurn(event.shiftKey ? -1 : 1);
      else return;
      event.preventDefault();
    });
  }

  /** Lets each loop and each function go back to its own choice. */
  forget(): void {
    this.#choices.turns.clear();
    this.#choices.calls.clear();
    this.#margins.forget();
    this.#drawnFrom = [];
  }

  update(remarks: string[]): void {
    const { probe, cost, variable, spot } = this.#findings;
    const from = [probe, cost, variable, !spot, this.#editor.doc, this.#project()?.shown, remarks.join()];
    if (from.every((item, at) => item === this.#drawnFrom[at])) return;
    this.#drawnFrom = from;
    this.#remarks = remarks;
    this.#draw();
  }

  chooseTurn(loop: string, turn: number): void {
    this.#choices.turns.delete(loop);
    this.#choices.turns.set(loop, turn);
    this.#draw();
  }

  chooseCall(key: string, index: number): void {
    this.#choices.calls.set(key, index);
    this.#draw();
  }

  enter(call: Call): void {
    const focus = this.#focus;
    if (!focus) return;
    this.chooseCall(functionKey(call), focus.peersOf(call).indexOf(call));
    const head = headOf(focus, call);
    if (head) this.goTo(head);
  }

  isShown({ name, file, line }: Value): boolean {
    const { variable } = this.#findings;
    return isSame([name, file, line], [variable?.name, variable?.file, variable?.line]);
  }

  toggle(value: Value): void {
    const findings = this.#findings;
    const { name, file, line } = value;
    const tab = this.#tabOf(file);
    const source = tab && findings.probe?.answer && sourceOf(findings.probe.text, tab);
    findings.variable = tab && source && !this.isShown(value) ? { name, file, line, tab, source } : null;
    findings.drawing = null;
    findings.wantsHeatMap = false;
    findings.update();
  }

  goTo({ file, line }: Place): void {
    const tab = this.#tabOf(file);
    void attempt(async () => tab && (await this.#project()?.reveal(tab)) && this.#editor.goToLine(line));
  }

  titleOf(name: string): string {
    return titleOf(name, !!this.#project()?.main.isOfExport);
  }

  #tabOf(file: string): string | undefined {
    return this.#findings.probe?.answer?.tabs.find(([name]) => name === file)?.[1];
  }

  #draw(): void {
    const { probe, cost, spot } = this.#findings;
    const tab = this.#project()?.shown.info.id ?? "";
    const isInEditor = (text: api.Text) => sourceOf(text, tab) === this.#editor.textOf(tab);
    const focus = probe?.answer ? new Focus(probe.answer.trace, this.#choices) : null;
    const file = probe?.answer?.tabs.find(([, id]) => id === tab)?.[0];
    const isEdited = !!probe?.answer && !!file && !isInEditor(probe.text);
    const isFirst = !this.#focus;
    this.#focus = focus;
    this.#lines = focus && file && !isEdited ? linesOf(focus, file) : null;

    const ends = new Map<number, HTMLElement[]>();
    for (const [number, line] of this.#lines ?? []) if (focus) ends.set(number, this.#margins.of(focus, line));
    const costs = cost?.answer && isInEditor(cost.text) ? cost.answer.lines.filter((line) => line.tab === tab) : [];
    this.#editor.showMarginalia({ ends, costs });

    const remarks = [...this.#remarks];
    if (isEdited) remarks.push("This text has been edited. Run it to see its values.");
    else if (this.#lines?.size === 0) remarks.push("This pixel runs nothing in this tab. Another pass may.");
    part("pixel", HTMLElement).hidden = !spot;
    this.#panel.showPixel(focus?.trace, remarks);
    this.#showLine();
    if (isFirst) this.#editor.bringIntoSight([...ends].filter(([, end]) => end.length > 0).map(([number]) => number));
  }

  get #cursorsLine(): Line | undefined {
    return this.#lines?.get(this.#editor.cursorLine);
  }

  #showLine(): void {
    this.#panel.showLine(this.#lines && this.#focus, this.#editor.cursorLine, this.#cursorsLine);
  }

  /** After the line's last variable comes the picture itself. */
  #showNextValue(): void {
    const values = this.#cursorsLine?.values.filter(canBeShown) ?? [];
    const distinct = [...new Map(values.map((value) => [value.name, value])).values()];
    const next = distinct[distinct.findIndex((value) => this.isShown(value)) + 1];
    if (next) this.toggle(next);
    else {
      this.#findings.variable = null;
      this.#findings.update();
    }
  }

  /** The loop is the innermost that the cursor's line ran in. A line that did nothing goes by the one above it. */
  #stepTurn(step: number): void {
    const focus = this.#focus;
    const above = [...(this.#lines ?? [])].filter(([number]) => number <= this.#editor.cursorLine);
    const [, line] = above.sort(([a], [b]) => b - a)[0] ?? [];
    const loop = focus?.pathTo(line?.scope).findLast((scope) => scope.kind === "loop");
    if (!focus || !loop) return;
    const turns = focus.turnsOf(loop);
    const present = focus.turnOf(loop);
    const next = present && turns[turns.indexOf(present) + step];
    if (next) this.chooseTurn(focus.keyOf(loop), next.turn);
  }
}
