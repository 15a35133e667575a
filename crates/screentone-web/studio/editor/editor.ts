// The source editor.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
  invertedEffects,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { unifiedMergeView } from "@codemirror/merge";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import {
  Compartment,
  EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Text,
  Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { Language } from "../../player/bundle.ts";
import type { Diagnostic, Draft, Report, Span } from "../api.ts";
import { make, prose } from "../dom.ts";
import { LANGUAGES } from "./languages.ts";
import { type Marginalia, marginalia, setMarginalia } from "./marginalia.ts";

const HIGHLIGHTER = tagHighlighter([
  { tag: tags.comment, class: "tok-comment" },
  { tag: tags.meta, class: "tok-directive" },
  { tag: tags.keyword, class: "tok-keyword" },
  { tag: tags.typeName, class: "tok-type" },
  { tag: [tags.number, tags.string], class: "tok-literal" },
  { tag: tags.special(tags.variableName), class: "tok-input" },
  { tag: tags.standard(tags.variableName), class: "tok-builtin" },
  { tag: tags.punctuation, class: "tok-mark" },
]);

const setRanges = StateEffect.define<Report["ranges"]>();

/** They hold only for the text that they were inferred from. */
const ranges = StateField.define<Report["ranges"]>({
  create: () => [],
  update: (old, change) =>
    change.effects.find((effect) => effect.is(setRanges))?.value ?? (change.docChanged ? [] : old),
});

const setBase = StateEffect.define<string | null>();

/**
 * The revision of the file that the text was edited from. Undoing the load of another revision brings back the old
 * one with the old text, so that saving that text is still a conflict.
 */
const base = StateField.define<string | null>({
  create: () => null,
  update: (old, { effects }) => effects.reduce((last, effect) => (effect.is(setBase) ? effect.value : last), old),
});

const undoableBase = invertedEffects.of(({ effects, startState }) =>
  effects.some((effect) => effect.is(setBase)) ? [setBase.of(startState.field(base))] : [],
);

const rangeTooltip = hoverTooltip((view, position, side) => {
  const at = side < 0 ? position - 1 : position;
  const around = view.state.field(ranges).filter(({ from, to }) => from <= at && at < to);
  const [inner] = around.sort((a, b) => a.to - a.from - (b.to - b.from));
  if (!inner) return null;
  const text = view.state.sliceDoc(inner.from, inner.to).replace(/(\s|\/\/.*|\/\*[\s\S]*?\*\/)+/g, " ");
  const brief = text.length > 48 ? `${text.slice(0, 28)} … ${text.slice(-16)}` : text;
  const [low, high] = inner.range?.map((bound) => Number(bound.toPrecision(7))) ?? [];
  const verdict = inner.range ? (low === high ? `is ${low}` : `is within [${low}, ${high}]`) : "is a color";
  const dom = make("div", { className: "range" }, make("code", {}, brief), " ", make("strong", {}, verdict));
  return { pos: position, above: true, create: () => ({ dom }) };
});

export function describe({ message, hints }: Diagnostic): HTMLElement {
  const lines = hints.map((hint) => make("span", { className: "hint" }, ...prose(hint)));
  return make("span", { className: "description" }, make("span", {}, ...prose(message)), ...lines);
}

export class Editor {
  onCursor = () => {};
  readonly #view: EditorView;
  readonly #language = new Compartment();
  readonly #changeset = new Compartment();
  readonly #extensions: Extension;
  /** By id, the documents that are not shown, each with its selection and what can be undone. */
  readonly #hidden = new Map<string, EditorState>();
  readonly #scrolls = new Map<string, StateEffect<unknown>>();
  readonly #onEdit: (id: string) => void;
  /** That of the one that is. */
  #id = "";

  constructor(parent: HTMLElement, onEdit: (id: string) => void) {
    this.#onEdit = onEdit;
    // Tab indents only once the user has worked here, so that tabbing through the page is not trapped.
    let isEngaged = false;
    this.#extensions = [
      lineNumbers(),
      marginalia,
      lintGutter(),
      history(),
      drawSelection(),
      highlightActiveLine(),
      highlightSelectionMatches(),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      autocompletion({ icons: false }),
      syntaxHighlighting(HIGHLIGHTER),
      base,
      undoableBase,
      ranges,
      rangeTooltip,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Shader source" }),
      keymap.of([
        { key: "Tab", run: (view) => isEngaged && indentMore(view), shift: (view) => isEngaged && indentLess(view) },
        ...closeBracketsKeymap,
        ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...searchKeymap,
        ...historyKeymap,
        ...lintKeymap,
      ]),
      EditorView.updateListener.of((update) => {
        isEngaged = update.view.hasFocus && (isEngaged || update.docChanged || update.selectionSet);
        if (update.docChanged) onEdit(this.#id);
        if (update.selectionSet) this.onCursor();
      }),
    ];
    this.#view = new EditorView({ parent, extensions: EditorView.editable.of(false) });
  }

  #stateOf(id: string): EditorState | undefined {
    return id === this.#id ? this.#view.state : this.#hidden.get(id);
  }

  #setState(id: string, state: EditorState): void {
    if (id === this.#id) this.#view.setState(state);
    else this.#hidden.set(id, state);
  }

  #change(id: string, specsFor: (state: EditorState) => TransactionSpec[]): void {
    const state = this.#stateOf(id);
    if (!state) return;
    const change = state.update(...specsFor(state));
    if (id === this.#id) this.#view.dispatch(change);
    else {
      this.#hidden.set(id, change.state);
      if (change.docChanged) this.#onEdit(id);
    }
  }

  textOf(id: string): string {
    return this.#stateOf(id)?.doc.toString() ?? "";
  }

  baseOf(id: string): string | null {
    return this.#stateOf(id)?.field(base) ?? null;
  }

  /** This is no step of its own to undo. */
  setBase(id: string, revision: string | null): void {
    this.#change(id, () => [{ effects: setBase.of(revision), annotations: Transaction.addToHistory.of(false) }]);
  }

  /** One that was open before with this text goes on as it was left. */
  open(id: string, draft: Draft, language: Language): void {
    if (this.#stateOf(id)?.doc.toString() !== draft.source) {
      const extensions = [this.#extensions, this.#language.of(LANGUAGES[language]), this.#changeset.of([])];
      this.#setState(id, EditorState.create({ doc: draft.source, extensions }));
      this.#scrolls.delete(id);
    }
    this.setBase(id, draft.base);
  }

  show(id: string): void {
    const state = this.#hidden.get(id);
    if (!state || id === this.#id) return;
    this.#hidden.set(this.#id, this.#view.state);
    this.#scrolls.set(this.#id, this.#view.scrollSnapshot());
    this.#id = id;
    this.#view.setState(state);
    const scroll = this.#scrolls.get(id);
    // To scroll the first line into view would move the page too, and on a phone take the picture out of sight.
    if (scroll) this.#view.dispatch({ effects: scroll });
    else this.#view.scrollDOM.scrollTop = 0;
  }

  /** Lets a text go on as another document. */
  rename(from: string, to: string): void {
    const state = this.#stateOf(from);
    if (state && from !== to) this.#setState(to, state);
  }

  /** Changes the whole text, in one step that can be undone. */
  replace(id: string, { source: insert, base: revision }: Draft): void {
    if (insert === this.textOf(id)) {
      this.setBase(id, revision);
      return;
    }
    const effects = revision === this.baseOf(id) ? [] : [setBase.of(revision)];
    this.#scrolls.delete(id);
    this.#change(id, ({ doc, selection }) => [
      {
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: Math.min(selection.main.head, insert.length) },
        effects,
        annotations: isolateHistory.of("full"),
      },
    ]);
  }

  /** Shows the text as changes to `original`, or plainly. */
  compareWith(original: string | null): void {
    // The merge view keeps its first original through a reconfiguration.
    this.#view.dispatch({ effects: this.#changeset.reconfigure([]) });
    if (original === null) return;
    this.#view.dispatch({ effects: this.#changeset.reconfigure(unifiedMergeView({ original, mergeControls: false })) });
  }

  /** The report must be of the present text. */
  annotate(id: string, report: Report): void {
    const language = LANGUAGES[report.language];
    this.#change(id, (state) => {
      // A file may have changed on disk since the server read it.
      const marks = report.diagnostics.flatMap((diagnostic) => {
        const { tab, span, severity, message } = diagnostic;
        const isHere = span && tab === id && span.to <= state.doc.length;
        return isHere ? [{ ...span, severity, message, renderMessage: () => describe(diagnostic) }] : [];
      });
      const change = this.#language.get(state) === language ? [] : [this.#language.reconfigure(language)];
      return [setDiagnostics(state, marks), { effects: [setRanges.of(report.ranges), ...change] }];
    });
  }

  /** The text that is shown. It is the same object until that changes. */
  get doc(): Text {
    return this.#view.state.doc;
  }

  get cursorLine(): number {
    return this.doc.lineAt(this.#view.state.selection.main.head).number;
  }

  /** They must be of the text that is shown. */
  showMarginalia(given: Marginalia): void {
    this.#view.dispatch({ effects: setMarginalia.of(given) });
  }

  /** Scrolls to the first of these lines, unless one of them is in sight. */
  bringIntoSight(lines: number[]): void {
    const view = this.#view;
    const { scrollTop, clientHeight } = view.scrollDOM;
    const starts = lines.filter((line) => line <= this.doc.lines).map((line) => this.doc.line(line).from);
    const isInSight = (start: number) => {
      const { top, bottom } = view.lineBlockAt(start);
      return top >= scrollTop && bottom <= scrollTop + clientHeight;
    };
    if (starts.length === 0 || starts.some(isInSight)) return;
    // The page itself must not scroll, since on a phone that would take the picture from under the finger.
    view.scrollDOM.scrollTop = view.lineBlockAt(Math.min(...starts)).top;
  }

  goToLine(number: number): void {
    const { to } = this.doc.line(Math.min(number, this.doc.lines));
    this.select({ from: to, to });
  }

  select({ from, to }: Span): void {
    const { length } = this.#view.state.doc;
    this.#view.dispatch({
      selection: { anchor: Math.min(from, length), head: Math.min(to, length) },
      scrollIntoView: true,
    });
    this.#view.focus();
  }
}
