// The Export menu: a form of the command line's options, with a bar while the server works.

import type * as api from "./api.ts";
import { onServer, ServerAway } from "./connection.ts";
import { make, messageOf, part, prose } from "./dom.ts";
import type { ExportSize } from "./size.ts";
import type { Takeaway } from "./takeaway.ts";

/** An estimate from less time than this jumps about. */
const ESTIMATE_AFTER_MS = 1000;
/** What a field has unless it is changed, where that is also the command line's default. */
const DEFAULTS: Record<string, string | number> = { scale: 1, samples: 1, compression: "fast" };

function timeLeft(fraction: number, ms: number): string {
  if (fraction === 1) return "Finishing the file…";
  if (fraction === 0 || ms < ESTIMATE_AFTER_MS) return "Working…";
  const seconds = Math.ceil((ms * (1 - fraction)) / fraction / 1000);
  return `${Math.floor(100 * fraction)}%, ${seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
}

export class ExportMenu {
  readonly #takeaway: Takeaway;
  readonly #dialog = part("export", HTMLDialogElement);
  readonly #form = part("export-form", HTMLFormElement);
  readonly #choice = part("export-as", HTMLSelectElement);
  readonly #length = part("export-length", HTMLSelectElement);
  readonly #outcome = part("export-outcome", HTMLElement);
  readonly #size: ExportSize;
  /** The shader for which the length was last chosen, and whether it had a loop. */
  #lengthIsFor = "";
  #running: AbortController | null = null;

  constructor(takeaway: Takeaway, size: ExportSize) {
    this.#takeaway = takeaway;
    this.#size = size;
    onServer("back", () => this.#outcome.dataset.outcome === "away" && this.#outcome.replaceChildren());
    this.#form.onchange = () => this.#showFields();
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      void this.#attempt(() => this.#export());
    };
    part("export-copy", HTMLElement).onclick = () => this.#form.reportValidity() && this.#attempt(() => this.#copy());
    part("export-close", HTMLElement).onclick = () => (this.#running ? this.#running.abort() : this.#dialog.close());
    // Escape stops the work first, so that none goes on unseen.
    this.#dialog.oncancel = (event) => {
      if (this.#running) event.preventDefault();
      this.#running?.abort();
    };
    this.#dialog.onclose = () => this.#running?.abort();
  }

  /** Puts the server's targets in the menu. */
  list(targets: api.MenuItem[]): void {
    for (const { name, title, description, group, takesGlsl, suffix } of targets) {
      const option = make("option", { value: name, title: description }, title);
      option.dataset.ending = suffix;
      if (!takesGlsl) option.dataset.language = "material";
      this.#choice.querySelector(`optgroup[data-kind="${group}"]`)?.append(option);
    }
  }

  open(): void {
    const { language, clock } = this.#takeaway.bundle();
    const offer = (select: HTMLSelectElement, isOffered: (option: HTMLOptionElement) => boolean) => {
      for (const option of select.options) option.disabled = !isOffered(option);
      if (select.selectedOptions[0]?.disabled) select.value = [...select.options].find(isOffered)?.value ?? "";
    };
    offer(this.#choice, (option) => (option.dataset.language ?? language) === language);
    const hasLoop = clock?.kind === "time" ? !!clock.period : !!clock;
    const shader = `${hasLoop} ${this.#takeaway.id}`;
    if (shader !== this.#lengthIsFor) this.#length.value = "loop";
    this.#lengthIsFor = shader;
    offer(this.#length, ({ value }) => value !== "loop" || hasLoop);
    this.#outcome.replaceChildren();
    this.#showCaveats();
    this.#showFields();
    this.#dialog.showModal();
  }

  #showCaveats(): void {
    part("export-caveats", HTMLElement).replaceChildren(...this.#takeaway.caveats.map((line) => make("p", {}, line)));
  }

  /** The group of the chosen form: `still`, `film`, `code` or `web`. */
  get #kind(): string {
    return this.#choice.selectedOptions[0]?.parentElement?.dataset.kind ?? "";
  }

  /** A row names the forms and kinds that it is for. A hidden field is disabled, so that it is not sent. */
  #showFields(): void {
    for (const row of this.#form.querySelectorAll<HTMLFieldSetElement>("fieldset[data-for]")) {
      const names = row.dataset.for?.split(" ") ?? [];
      row.hidden = row.disabled = !names.includes(this.#choice.value) && !names.includes(this.#kind);
    }
    const seconds = part("export-seconds", HTMLInputElement);
    seconds.hidden = seconds.disabled = this.#length.value === "loop";
  }

  #request(): { picture: Omit<api.Picture, "images">; form: string; options: api.Options } {
    const fields = this.#form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]:enabled");
    const entries = [...fields].flatMap((field): [string, string | number | boolean][] => {
      if (field instanceof HTMLInputElement && field.type === "checkbox")
        return field.checked ? [[field.name, true]] : [];
      const value = Number.isNaN(Number(field.value)) ? field.value : Number(field.value);
      return field.value === "" || value === DEFAULTS[field.name] ? [] : [[field.name, value]];
    });
    const { time, ...options } = Object.fromEntries(entries);
    const size = this.#size.sides ?? [1, 1];
    const start = { film: Number(time ?? 0), code: 0 }[this.#kind];
    // Code and pages have a pointer and a date of their own.
    const picture = this.#takeaway.picture(size, this.#kind === "still" || this.#kind === "film", start);
    // Whatever its own frame rate, a film keeps the pace of the picture.
    const { language, start: played } = this.#takeaway.bundle();
    if (this.#kind === "film" && language === "glsl") options["step-rate"] = played.rate;
    return { picture, form: this.#choice.value, options };
  }

  async #attempt(action: () => Promise<string[]>): Promise<void> {
    const say = (lines: string[]) =>
      this.#outcome.replaceChildren(...lines.map((line) => make("p", {}, ...prose(line))));
    say([]);
    try {
      this.#showCaveats();
      say(await action());
      this.#outcome.dataset.outcome = "done";
    } catch (error) {
      say([messageOf(error)]);
      this.#outcome.dataset.outcome = error instanceof ServerAway ? "away" : "failed";
    }
  }

  async #export(): Promise<string[]> {
    const { picture, form, options } = this.#request();
    const running = new AbortController();
    const start = performance.now();
    const show = (fraction: number) => {
      part("export-bar", HTMLProgressElement).value = fraction;
      part("export-left", HTMLElement).textContent = timeLeft(fraction, performance.now() - start);
    };
    show(0);
    this.#setRunning(running);
    try {
      const { name, notices } = await this.#takeaway.export(picture, form, options, running.signal, show);
      return [`Exported \`${name}\`.`, ...notices.map((notice) => `Note: ${notice}`)];
    } catch (error) {
      if (running.signal.aborted) return ["Cancelled."];
      throw error;
    } finally {
      this.#setRunning(null);
    }
  }

  #setRunning(running: AbortController | null): void {
    this.#running = running;
    part("export-progress", HTMLElement).hidden = !running;
    for (const id of ["export-start", "export-copy"]) part(id, HTMLButtonElement).disabled = !!running;
    part("export-fields", HTMLElement).inert = !!running;
    const close = part("export-close", HTMLElement);
    close.textContent = running ? "Cancel" : "Close";
    if (this.#dialog.open) (running ? close : part("export-start", HTMLElement)).focus();
  }

  async #copy(): Promise<string[]> {
    const { picture, form, options } = this.#request();
    const stem = this.#takeaway.stem;
    const flags = Object.entries(options).flatMap(([name, value]) => [
      `--${name}`,
      ...(value === true ? [] : [`${value}`]),
    ]);
    if (this.#kind === "film" && !options.duration) flags.push("--loop");
    const draws = this.#kind === "still" || this.#kind === "film";
    const output = stem + (this.#choice.selectedOptions[0]?.dataset.ending ?? `.${form}`);
    const words = draws ? ["render", ...flags] : ["export", "--to", form];
    return [await this.#takeaway.copyCommand(picture, words, output)];
  }
}
