// Takes one document's text from the editor to the picture. A refusal changes nothing that was accepted.

import type { Bundle, Language, Values } from "../player/bundle.ts";
import type { ScreentoneView } from "../player/view.ts";
import * as api from "./api.ts";
import { button, coalesced, messageOf } from "./dom.ts";
import type { Editor } from "./editor/editor.ts";
import { showMeters, showProblems, showStatus } from "./report.ts";

/** How long typing must rest before GLSL is compiled. A material takes a millisecond or two, so it does not wait. */
const TYPING_MS = 250;

/** The largest that the server gives. */
const MAX_BUDGET = 262_144;

/** From the weakest. Of those asked for while the server is busy, the strongest is done. */
const REQUESTS = ["check", "run", "clamp", "reset"] as const;
type Request = (typeof REQUESTS)[number];

export interface HostListener {
  accepted(): void;
  /** The ids of the files that the text includes. */
  includes(ids: string[]): void;
}

class OutOfRange extends Error {}

/** The values that survive into a new bundle. It throws if one is out of range, unless told to clamp. */
function keptValues(values: ReadonlyMap<string, number[]>, old: Bundle | null, next: Bundle, clamps: boolean): Values {
  const kept: Values = new Map();
  const faults: string[] = [];
  for (const { name, type, slider, default: first } of next.controls) {
    const [numbers, before] = [values.get(name), old?.controls.find((control) => control.name === name)];
    // A plain uniform that was never set has no value of the user's to keep.
    const wasUnset = before && !before.slider && numbers?.every((number) => number === 0);
    if (numbers?.length !== first.length || wasUnset || (before && before.type !== type)) continue;
    const within = numbers.map((number) => (slider ? Math.min(Math.max(number, slider.min), slider.max) : number));
    if (slider && within.some((number, at) => number !== numbers[at])) {
      faults.push(`\`${name}\` is ${numbers}, outside its new range [${slider.min}, ${slider.max}]`);
    }
    kept.set(name, within);
  }
  if (faults.length > 0 && !clamps) throw new OutOfRange(`${faults.join("; ")}.`);
  return kept;
}

export class Host {
  /** The text that the picture is of. */
  accepted: api.Text | null = null;
  /** That of the text, when it was last compiled. */
  language: Language;
  /** Whether that was refused for want of an include or a font. */
  lacksInput = false;
  readonly #id: string;
  readonly #editor: Editor;
  readonly #view: ScreentoneView;
  readonly #listener: HostListener;
  readonly #serve = coalesced(() => this.#serveRequest());
  #request: Request | null = null;
  /** Gives the first picture if the editor's text is refused. */
  #fallback: string | null = null;
  /** The least budget of loop steps. It grows when the trial proves too small for the real picture. */
  #leastBudget = 0;
  #budget = 0;
  #typing = 0;
  #isClosed = false;

  constructor(document: api.Document, editor: Editor, view: ScreentoneView, listener: HostListener) {
    this.#id = document.id;
    this.language = document.language;
    this.#editor = editor;
    this.#view = view;
    this.#listener = listener;
  }

  /** Runs the editor's text. If that is refused, the saved text gives the picture. */
  start(saved: string): Promise<void> {
    showProblems({ problems: [] }, () => {});
    showMeters({ meters: [], language: "glsl" });
    this.#fallback = saved === this.#editor.text ? null : saved;
    return this.#ask("run");
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#typing);
  }

  /** The picture ran out of loop steps, so the next run that passes its trial gets more. */
  exhausted(): void {
    this.#leastBudget = Math.min(8 * this.#budget, MAX_BUDGET);
  }

  /** The text, or a file that it includes, has changed. */
  edited(runs: boolean): void {
    clearTimeout(this.#typing);
    const ask = () => void this.#ask(runs ? "run" : "check");
    if (this.language === "material") queueMicrotask(ask);
    else this.#typing = window.setTimeout(ask, TYPING_MS);
  }

  run(request: Exclude<Request, "check"> = "run"): Promise<void> {
    clearTimeout(this.#typing);
    this.#view.pause();
    return this.#ask(request);
  }

  #ask(request: Request): Promise<void> {
    if (REQUESTS.indexOf(request) >= REQUESTS.indexOf(this.#request ?? "check")) this.#request = request;
    return this.#serve();
  }

  async #serveRequest(): Promise<void> {
    const [request, text] = [this.#request, { id: this.#id, source: this.#editor.text }];
    this.#request = null;
    if (!request || this.#isClosed) return;
    try {
      if (request === "check") this.#showCheck(text, await api.check(text));
      else await this.#runText(text, request);
    } catch (error) {
      if (this.#isClosed) return;
      const actions = error instanceof OutOfRange ? [button("Clamp and run", () => this.run("clamp"))] : [];
      this.#refuse(messageOf(error), ...actions);
    }
    // The draft's refusal is the one to show.
    await this.#fallBack().catch(() => {});
  }

  async #fallBack(): Promise<void> {
    const source = this.#fallback;
    this.#fallback = null;
    if (source === null || this.accepted) return;
    const text = { id: this.#id, source };
    await this.#adopt(text, await api.run({ ...text, values: [...this.#view.values], time: 0 }), "clamp");
  }

  #showCheck(text: api.Text, report: api.Report): void {
    if (!this.#show(text, report)) return;
    if (report.problems.some(({ severity }) => severity === "error")) this.#refuse("");
    else if (text.source === this.accepted?.source) showStatus("accepted", "Accepted.");
    else showStatus("edited", "Edited. Ctrl+Enter runs it.");
  }

  async #runText(text: api.Text, request: Request): Promise<void> {
    if (this.language === "glsl" || !this.accepted) showStatus("working", "Compiling…");
    const settings =
      request === "reset" ? { values: [], time: 0 } : { values: [...this.#view.values], time: this.#view.time };
    const run = await api.run({ ...text, ...settings });
    this.#show(text, run);
    if (await this.#adopt(text, run, request)) showStatus("accepted", "Accepted.");
    else if (!this.#isClosed) this.#refuse("");
  }

  async #adopt(text: api.Text, { playable }: api.Run, request: Request): Promise<boolean> {
    const view = this.#view;
    if (!playable || this.#isClosed) return false;
    const { bundle, msPerPixel } = playable;
    const budget = Math.max(playable.budget, this.#leastBudget);
    const values = () =>
      request === "reset" ? new Map() : keptValues(view.values, view.bundle, bundle, request === "clamp");
    if (!(await view.load(bundle, { values, budget, msPerPixel }))) return false;
    if (request === "reset") view.rewind();
    this.accepted = text;
    this.#budget = budget;
    this.#listener.accepted();
    return true;
  }

  /** Says whether the report is of the present text. */
  #show(text: api.Text, report: api.Report): boolean {
    if (this.#isClosed || text.source !== this.#editor.text) return false;
    this.language = report.language;
    this.lacksInput = report.problems.some(({ code, severity }) => code === "INPUT" && severity === "error");
    this.#editor.annotate(report);
    showMeters(report);
    showProblems(report, (span) => this.#editor.select(span));
    // A refusal names only the includes that are at fault.
    if (report.includes.length > 0) this.#listener.includes(report.includes);
    return true;
  }

  #refuse(reason: string, ...actions: HTMLElement[]): void {
    const kept = this.accepted ? " The picture is of the last accepted source." : "";
    showStatus("refused", `Refused${reason ? `: ${reason}` : "."}${kept}`, ...actions);
  }
}
