// Takes one shader's text from the editor to the picture. A refusal changes nothing that was accepted.

import type { Bundle, Language } from "../player/bundle.ts";
import * as api from "./api.ts";
import { ServerAway } from "./connection.ts";
import { button, coalesced, isSame, messageOf } from "./dom.ts";
import type { Kept } from "./kept.ts";
import { mapped, rememberedMap, rememberMap } from "./material/maps.ts";
import { dismiss, warn } from "./notices.ts";
import { flushOutboxes } from "./outbox.ts";
import type { Project } from "./project.ts";
import { type DiagnosticsListener, showDiagnostics, showMeters, showStatus } from "./report.ts";
import type { TextValue } from "./texts.ts";
import { areRelated, OutOfRange, valuesFor } from "./values.ts";
import type { StudioView } from "./view.ts";

/** How long typing must rest before GLSL is compiled. A material takes a millisecond or two, so it does not wait. */
const TYPING_MS = 250;

/** A shader that has grown this many times costlier starts its buffers again, so as to choose a new resolution. */
const MAX_COST_RISE = 4;
/** A trial that is quicker than this tells more of the machine than of the shader. */
const NOISE_MS_PER_PIXEL = 0.1;

/** From the weakest. Of those asked for while the server is busy, the strongest is done. */
const REQUESTS = ["check", "run", "clamp", "restore", "reset"] as const;
type Request = (typeof REQUESTS)[number];

/** What the picture is of at one moment. */
export interface Snapshot {
  text: api.Text | null;
  values: ReadonlyMap<string, api.Chosen>;
  /** Puts the time and the mouse back. */
  seek(): void;
}

export interface HostListener extends DiagnosticsListener {
  accepted(): void;
}

/** Whether an edit has changed nothing but the pass that draws the picture. */
function hasSameBuffers(old: Bundle | null, next: Bundle): boolean {
  const drawn = ({ buffers, images, clock }: Bundle) => [
    [buffers, clock],
    buffers.flatMap(({ channels }) => channels.map(({ image }) => images[image ?? -1])),
  ];
  return !!old && next.feedback && isSame(drawn(old), drawn(next));
}

function asWarning(message: string): api.Diagnostic {
  return { severity: "warning", code: "INPUT", message, hints: [], tab: null, span: null, place: "" };
}

export class Host {
  /** Every text that the picture is of, its includes and passes too, so that no later save can change what it means. */
  accepted: api.Text | null = null;
  /** The server's word for the accepted texts, with the images and fonts that they read. */
  revision = "";
  /** Where the accepted text's host puts the pictures that it is given. */
  intake: api.Intake | null = null;
  /** That of the text, when it was last compiled. */
  language: Language;
  /** Whether that was refused for want of an include or a font. */
  lacksInput = false;
  readonly #project: Project;
  readonly #kept: Kept;
  readonly #view: StudioView;
  readonly #listener: HostListener;
  readonly #serve = coalesced(() => this.#serveRequest());
  /** A browser has few connections to one server, so those of a shader that was left must not keep a save waiting. */
  readonly #closing = new AbortController();
  #request: Request | null = null;
  /** The accepted text's directives, each with the text that the source gives it. */
  #directives: [string, string][] = [];
  /** Whether a text has been set since the picture's were baked. */
  #hasNewTexts = false;
  /** What the server gave for the accepted text. */
  #playable: api.Playable | null = null;
  /** The map that the user wants to see alone, and whether the picture has yet to follow that. */
  #map: string | null;
  #hasNewMap = false;
  /** What a request to restore is for. */
  #restoring: Snapshot | null = null;
  /** If the editor's text is refused from the start, the first of these that is accepted gives the picture. */
  #fallbacks: api.Text[] = [];
  /** How often the shader's files have changed on disk, and how many of those changes the picture has. */
  #diskChanges = 0;
  #shownDiskChanges = 0;
  /** The least budget of loop steps. It grows when the trial proves too small for the real picture. */
  #leastBudget = 0;
  #budget = 0;
  #maxBudget = 0;
  /** The trial's cost of the shader for which the resolution of the buffers was chosen. */
  #timedMsPerPixel = 0;
  #typing = 0;
  /** The compiler's last report, and the text that it is of. */
  #reported: { text: api.Text; report: api.Report } | null = null;
  /** What running a revision has found. They come later than its report, and stand with it. */
  #hazards = { revision: "", diagnostics: [] as api.Diagnostic[] };

  constructor(project: Project, kept: Kept, view: StudioView, listener: HostListener) {
    this.#project = project;
    this.language = project.main.info.language;
    this.#map = rememberedMap(project.main.info.id);
    this.#kept = kept;
    this.#view = view;
    this.#listener = listener;
  }

  start(): Promise<void> {
    showDiagnostics({ diagnostics: [] }, this.#listener);
    showMeters({ meters: [], language: "glsl", host: null });
    const { accepted } = this.#kept;
    if (accepted) this.#fallbacks.push({ id: accepted.id, source: accepted.source, others: accepted.others });
    this.#fallbacks.push(this.#project.savedText);
    return this.#ask("run");
  }

  close(): void {
    this.#closing.abort();
    clearTimeout(this.#typing);
  }

  get #isClosed(): boolean {
    return this.#closing.signal.aborted;
  }

  /** Whether the picture has every change that was made on disk. */
  get isUpToDateWithDisk(): boolean {
    return this.#shownDiskChanges === this.#diskChanges;
  }

  /** Whether the picture is of what the editor holds. */
  get showsEditorsText(): boolean {
    return !!this.accepted && this.isUpToDateWithDisk && this.#project.isInEditor(this.accepted);
  }

  /** What each text directive of the picture says. */
  get texts(): TextValue[] {
    return this.#directives.map(([name, first]) => ({
      name,
      default: first,
      text: this.#kept.values.get(name)?.text ?? first,
    }));
  }

  /** Gives a text directive another text. The picture stays that of the accepted source, whatever the editor holds. */
  setText(name: string, text: string): void {
    const present = this.texts.find((value) => value.name === name);
    if (!present || present.text === text) return;
    this.#kept.setValue(name, text === present.default ? null : { type: "text", numbers: [], isPlayed: false, text });
    this.#hasNewTexts = true;
    void this.#serve();
  }

  /** Shows one of a material's maps alone, or with `null` lights it. */
  showMap(map: string | null): void {
    if (map === this.#map) return;
    rememberMap(this.#project.main.info.id, map);
    this.#map = map;
    this.#hasNewMap = true;
    // It takes its turn among the runs, since the view gives up a bundle that another overtakes.
    queueMicrotask(this.#serve);
  }

  /** Has the server keep the texts of the picture while the saved ones could not give it again. */
  keepAccepted(): void {
    const { accepted } = this;
    if (!accepted) return;
    const tabs = this.#project.files.map(({ info }) => info.id);
    this.#kept.setAccepted(this.#project.isSaved(accepted) ? null : { ...accepted, tabs });
  }

  /** The picture ran out of loop steps, so the next run that passes its trial gets more. */
  exhausted(): void {
    this.#leastBudget = Math.min(8 * this.#budget, this.#maxBudget);
  }

  /** Takes the warnings that running the picture's source has given. */
  warn(revision: string, diagnostics: api.Diagnostic[]): void {
    const old = this.#hazards.revision === revision ? this.#hazards.diagnostics : [];
    this.#hazards = { revision, diagnostics };
    if (this.#reported && !isSame(old, diagnostics)) this.#show(this.#reported.text, this.#reported.report);
  }

  /** The text may have changed. */
  edited(runs: boolean): void {
    clearTimeout(this.#typing);
    this.#want(runs ? "run" : "check");
    if (this.language === "material") queueMicrotask(this.#serve);
    else this.#typing = window.setTimeout(this.#serve, TYPING_MS);
  }

  /** One of the shader's files has changed on disk. */
  reloaded(): void {
    this.#diskChanges++;
    this.edited(true);
  }

  run(request: Exclude<Request, "check" | "restore"> = "run"): Promise<void> {
    clearTimeout(this.#typing);
    this.#view.pause();
    return this.#ask(request);
  }

  /** It pauses, so that a value which playing moves is among the values. */
  snapshot(): Snapshot {
    this.#view.pause();
    return { text: this.accepted, values: new Map(this.#kept.values), seek: this.#view.bookmark() };
  }

  /** Shows the picture of a snapshot again, whatever the editor holds. */
  restore(snapshot: Snapshot): Promise<void> {
    clearTimeout(this.#typing);
    this.#view.pause();
    for (const [name, chosen] of snapshot.values) this.#kept.setValue(name, chosen);
    this.#restoring = snapshot;
    // It takes the place of a reset that still waits for the server.
    this.#request = "restore";
    return this.#serve();
  }

  #want(request: Request): void {
    if (REQUESTS.indexOf(request) >= REQUESTS.indexOf(this.#request ?? "check")) this.#request = request;
  }

  #ask(request: Request): Promise<void> {
    this.#want(request);
    return this.#serve();
  }

  async #bakeTexts(): Promise<void> {
    const { accepted } = this;
    this.#hasNewTexts = false;
    try {
      if (!accepted || (await this.#adopt(accepted, await this.#compile(accepted, false), "fallback"))) return;
      if (!this.#isClosed) warn("texts", "The picture does not show this text, since the shader no longer runs.");
    } catch (error) {
      // They are baked when the server is back.
      if (error instanceof ServerAway) this.#hasNewTexts = true;
      else if (!this.#isClosed) warn("texts", messageOf(error));
    }
  }

  async #changeMap(): Promise<void> {
    const view = this.#view;
    this.#hasNewMap = false;
    if (!this.#playable) return;
    try {
      await view.load(mapped(this.#playable, this.#map), { values: () => new Map(view.values) });
    } catch (error) {
      this.#map = view.map;
      rememberMap(this.#project.main.info.id, view.map);
      warn("action", messageOf(error));
    }
    if (!this.#isClosed) this.#listener.accepted();
  }

  async #serveRequest(): Promise<void> {
    if (this.#hasNewMap && !this.#isClosed) await this.#changeMap();
    if (this.#hasNewTexts && !this.#isClosed) await this.#bakeTexts();
    const request = this.#request;
    const text = this.#project.text;
    this.#request = null;
    if (!request || this.#isClosed) return;
    try {
      if (request === "check") await this.#checkText(text);
      else if (request === "restore") await this.#restorePicture();
      else await this.#runText(text, request);
    } catch (error) {
      if (this.#isClosed) return;
      if (error instanceof ServerAway) {
        // It is served when the server is back.
        this.#want(request);
        showStatus("refused", error.message);
      } else if (error instanceof OutOfRange) {
        await this.#fallBack();
        this.#refuse(
          error.message,
          button("Clamp and run", () => this.run("clamp")),
        );
      } else {
        await this.#fallBack(text);
        this.#refuse(messageOf(error));
      }
    }
  }

  /** `refused` is a text that need not be tried again. */
  async #fallBack(refused?: api.Text): Promise<void> {
    for (const text of this.#fallbacks.splice(0)) {
      if (this.accepted || isSame(text, refused)) continue;
      try {
        await this.#adopt(text, await this.#compile(text, false), "fallback");
      } catch {
        // The refusal of the editor's text is the one to show.
      }
    }
  }

  async #restorePicture(): Promise<void> {
    const snapshot = this.#restoring;
    if (snapshot?.text && (await this.#adopt(snapshot.text, await this.#compile(snapshot.text, false), "fallback"))) {
      snapshot.seek();
      this.#listener.accepted();
    }
    // The check may open a tab again, and that must find its draft.
    await flushOutboxes();
    await this.#checkText(this.#project.text);
  }

  async #checkText(text: api.Text): Promise<void> {
    const diskChanges = this.#diskChanges;
    const report = await api.check(text, this.#closing.signal);
    if (report.revision === this.revision) this.#shownDiskChanges = diskChanges;
    if (!this.#show(text, report)) return;
    if (report.revision === null) this.#refuse("");
    else if (report.revision === this.revision) showStatus("accepted", "Accepted.");
    else showStatus("edited", "Edited. Ctrl+Enter runs it.");
  }

  async #runText(text: api.Text, request: Request): Promise<void> {
    if (this.language === "glsl" || !this.accepted) showStatus("working", "Compiling…");
    const diskChanges = this.#diskChanges;
    const mode = this.#isOverPreset(text) ? "reset" : request;
    const run = await this.#compile(text, mode === "reset");
    this.#show(text, run);
    if (await this.#adopt(text, run, mode)) {
      this.#shownDiskChanges = diskChanges;
      showStatus("accepted", "Accepted.");
    } else {
      await this.#fallBack(text);
      this.#refuse("");
    }
  }

  /** Whether a text is another shader, written in the place of a preset. The preset's values mean nothing to it. */
  #isOverPreset({ source }: api.Text): boolean {
    const { info, saved } = this.#project.main;
    const last = (this.accepted ?? this.#kept.accepted ?? saved).source;
    return !info.path && areRelated(last, saved.source) && !areRelated(last, source);
  }

  #compile(text: api.Text, isAfresh: boolean): Promise<api.Run> {
    const request: api.RunRequest = { ...text, values: [], texts: [], time: isAfresh ? 0 : this.#view.time };
    for (const [name, chosen] of isAfresh ? [] : this.#kept.values) {
      if (chosen.text === undefined) request.values.push([name, chosen.numbers]);
      else request.texts.push([name, chosen.text]);
    }
    return api.run(request, this.#closing.signal);
  }

  /** A fallback shows the values as far as it can, and changes none of them. */
  async #adopt(text: api.Text, { playable, revision }: api.Run, mode: Request | "fallback"): Promise<boolean> {
    const view = this.#view;
    if (!playable || !revision || this.#isClosed) return false;
    const { msPerPixel, sources } = playable;
    const bundle = mapped(playable, this.#map);
    const budget = Math.max(playable.budget, this.#leastBudget);
    const values = () => {
      view.reportPlayedValue();
      return mode === "reset" ? new Map() : valuesFor(this.#kept.values, bundle, mode !== "run");
    };
    const keepsBuffers =
      hasSameBuffers(view.bundle, bundle) &&
      msPerPixel <= Math.max(MAX_COST_RISE * this.#timedMsPerPixel, NOISE_MS_PER_PIXEL);
    if (!(await view.load(bundle, { values, msPerPixel, keepsBuffers })) || this.#isClosed) return false;
    if (!keepsBuffers) this.#timedMsPerPixel = msPerPixel;
    view.budget = budget;
    if (mode === "reset") {
      view.rewind();
      this.#kept.clearValues();
    } else if (mode === "clamp") {
      for (const [name, numbers] of valuesFor(this.#kept.values, bundle, true)) view.choose(name, numbers);
    }
    this.accepted = { id: text.id, source: text.source, others: sources };
    this.#playable = playable;
    this.revision = revision;
    this.intake = playable.intake;
    this.#directives = playable.texts;
    if (playable.textWarnings.length > 0) warn("texts", `${playable.textWarnings.join("; ")}.`);
    else dismiss("texts");
    this.#budget = budget;
    this.#maxBudget = playable.maxBudget;
    this.keepAccepted();
    this.#listener.accepted();
    return true;
  }

  /** Says whether the report is of the present text. */
  #show(text: api.Text, report: api.Report): boolean {
    if (this.#isClosed || !isSame(text, this.#project.text)) return false;
    this.language = report.language;
    this.lacksInput = report.diagnostics.some(({ code, severity }) => code === "INPUT" && severity === "error");
    this.#reported = { text, report };
    const hazards = this.#hazards.revision === report.revision ? this.#hazards.diagnostics : [];
    const diagnostics = [...report.diagnostics, ...hazards];
    this.#project.follow({ ...report, diagnostics });
    showMeters(report);
    const notes = this.#project.main.info.export?.notes.map(asWarning) ?? [];
    showDiagnostics({ diagnostics: [...diagnostics, ...notes] }, this.#listener);
    return true;
  }

  #refuse(reason: string, ...actions: HTMLElement[]): void {
    if (this.#isClosed) return;
    const kept = this.accepted ? " The picture is of the last accepted source." : "";
    showStatus("refused", `Refused${reason ? `: ${reason}` : "."}${kept}`, ...actions);
  }
}
