// Takes one shader's text from the editor to the picture. A refusal changes nothing that was accepted.

import type { Bundle, Language, Values } from "../player/bundle.ts";
import * as api from "./api.ts";
import { button, coalesced, messageOf } from "./dom.ts";
import type { Project } from "./project.ts";
import { showMeters, showProblems, showStatus } from "./report.ts";
import type { StudioView } from "./view.ts";

/** How long typing must rest before GLSL is compiled. A material takes a millisecond or two, so it does not wait. */
const TYPING_MS = 250;

/** The largest that the server gives. */
const MAX_BUDGET = 262_144;
/** A shader that has grown this many times costlier starts its buffers again, so as to choose a new resolution. */
const MAX_COST_RISE = 4;
/** A trial that is quicker than this tells more of the machine than of the shader. */
const NOISE_MS_PER_PIXEL = 0.1;

/** From the weakest. Of those asked for while the server is busy, the strongest is done. */
const REQUESTS = ["check", "run", "clamp", "reset"] as const;
type Request = (typeof REQUESTS)[number];

export interface HostListener {
  accepted(): void;
  /** The user asks to see where a problem is. */
  reveal(problem: api.Problem): void;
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

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Whether an edit has changed nothing but the pass that draws the picture. */
function hasSameBuffers(old: Bundle | null, next: Bundle): boolean {
  const drawn = ({ buffers, images, clock }: Bundle) => [
    [buffers, clock],
    buffers.flatMap(({ channels }) => channels.map(({ image }) => images[image ?? -1])),
  ];
  return !!old && next.feedback && isSame(drawn(old), drawn(next));
}

function asWarning(message: string): api.Problem {
  return { severity: "warning", code: "INPUT", message, hints: [], tab: null, span: null, place: "" };
}

export class Host {
  /** The text that the picture is of. */
  accepted: api.Text | null = null;
  /** That of the text, when it was last compiled. */
  language: Language;
  /** Whether that was refused for want of an include or a font. */
  lacksInput = false;
  readonly #project: Project;
  readonly #view: StudioView;
  readonly #listener: HostListener;
  readonly #serve = coalesced(() => this.#serveRequest());
  #request: Request | null = null;
  /** Gives the first picture if the editor's text is refused. */
  #fallback: api.Text | null = null;
  /** The least budget of loop steps. It grows when the trial proves too small for the real picture. */
  #leastBudget = 0;
  #budget = 0;
  /** The trial's cost of the shader for which the resolution of the buffers was chosen. */
  #timedMsPerPixel = 0;
  #typing = 0;
  #isClosed = false;

  constructor(project: Project, view: StudioView, listener: HostListener) {
    this.#project = project;
    this.language = project.main.info.language;
    this.#view = view;
    this.#listener = listener;
  }

  /** Runs the editor's text. If that is refused, the saved text gives the picture. */
  start(): Promise<void> {
    showProblems({ problems: [] }, () => {});
    showMeters({ meters: [], language: "glsl" });
    this.#fallback = this.#project.isEdited ? this.#project.savedText : null;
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
    const [request, text] = [this.#request, this.#project.text];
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
    const text = this.#fallback;
    this.#fallback = null;
    if (text === null || this.accepted) return;
    await this.#adopt(text, await api.run({ ...text, values: [...this.#view.values], time: 0 }), "clamp");
  }

  #showCheck(text: api.Text, report: api.Report): void {
    if (!this.#show(text, report)) return;
    if (report.problems.some(({ severity }) => severity === "error")) this.#refuse("");
    else if (isSame(text, this.accepted)) showStatus("accepted", "Accepted.");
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
    const keepsBuffers =
      hasSameBuffers(view.bundle, bundle) &&
      msPerPixel <= Math.max(MAX_COST_RISE * this.#timedMsPerPixel, NOISE_MS_PER_PIXEL);
    if (!(await view.load(bundle, { values, msPerPixel, keepsBuffers }))) return false;
    if (!keepsBuffers) this.#timedMsPerPixel = msPerPixel;
    view.budget = budget;
    if (request === "reset") view.rewind();
    this.accepted = text;
    this.#budget = budget;
    this.#listener.accepted();
    return true;
  }

  /** Says whether the report is of the present text. */
  #show(text: api.Text, report: api.Report): boolean {
    if (this.#isClosed || !isSame(text, this.#project.text)) return false;
    this.language = report.language;
    this.lacksInput = report.problems.some(({ code, severity }) => code === "INPUT" && severity === "error");
    this.#project.follow(report);
    showMeters(report);
    const notes = this.#project.main.info.export?.notes.map(asWarning) ?? [];
    showProblems({ problems: [...report.problems, ...notes] }, (problem) => this.#listener.reveal(problem));
    return true;
  }

  #refuse(reason: string, ...actions: HTMLElement[]): void {
    const kept = this.accepted ? " The picture is of the last accepted source." : "";
    showStatus("refused", `Refused${reason ? `: ${reason}` : "."}${kept}`, ...actions);
  }
}
