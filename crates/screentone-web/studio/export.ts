// The Export menu: a form of the command line's options, with a bar while the server works.

import type * as api from "./api.ts";
import { onServer, ServerAway } from "./connection.ts";
import { button, make, messageOf, part, prose } from "./dom.ts";
import { titleOf } from "./material/maps.ts";
import type { Playback } from "./playback.ts";
import type { ExportSize } from "./size.ts";
import type { Takeaway } from "./takeaway.ts";

/** An estimate from less time than this jumps about. */
const ESTIMATE_AFTER_MS = 1000;
/** What a field has unless it is changed, where that is also the command line's default. */
const DEFAULTS: Record<string, string | number> = { scale: 1, samples: 1, compression: "fast", mesh: "plane" };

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
  readonly #playback: Playback;
  readonly #litShape: () => string | null;
  readonly #fps = part("export-fps", HTMLInputElement);
  /** The shader for which the length was last chosen, whether it had a loop, and what it played. */
  #lengthIsFor = "";
  #running: AbortController | null = null;

  /** `litShape` gives what the material is lit on, while it is. */
  constructor(takeaway: Takeaway, size: ExportSize, playback: Playback, litShape: () => string | null) {
    this.#litShape = litShape;
    this.#playback = playback;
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
    const { inputsLength } = this.#takeaway;
    const hasSound = this.#playback.hasSound || this.#takeaway.namesFootage;
    offer(
      this.#choice,
      ({ value, dataset }) => (dataset.language ?? language) === language && (value !== "wav" || hasSound),
    );
    const hasLoop = clock?.kind === "time" ? !!clock.period : !!clock;
    const shader = `${hasLoop} ${this.#takeaway.id} ${JSON.stringify([inputsLength, this.#playback.lead])}`;
    if (shader !== this.#lengthIsFor) this.#chooseFilm(inputsLength);
    this.#lengthIsFor = shader;
    offer(this.#length, ({ value }) => ({ loop: hasLoop, inputs: inputsLength !== null })[value] ?? true);
    this.#offerSizes();
    this.#followMaterial();
    this.#outcome.replaceChildren();
    this.#showCaveats();
    this.#showFields();
    this.#dialog.showModal();
  }

  /** With a clip or a song, the menu starts at a video of its length and its rate. */
  #chooseFilm(length: number | null): void {
    const follows = length !== null;
    const whole = part("export-whole", HTMLOptionElement);
    whole.hidden = !follows;
    whole.textContent = follows ? `The input's, ${Number(length.toFixed(2))} s` : "The input's";
    this.#length.value = follows ? "inputs" : "loop";
    this.#fps.required = !follows;
    this.#fps.value = follows ? "" : this.#fps.value || this.#fps.defaultValue;
    const rate = this.#playback.lead?.frames?.fps;
    this.#fps.placeholder = rate ? String(Number(rate.toFixed(3))) : "auto";
    if (follows && this.#kind !== "film") this.#choice.value = "mp4";
  }

  #offerSizes(): void {
    const offers = this.#takeaway.sizes.map(([owner, [width, height]]) =>
      button(`${owner}, ${width}×${height}`, () => this.#size.set(width, height)),
    );
    part("export-sizes", HTMLElement).replaceChildren(...offers);
  }

  /** A picture is of one map, and a model starts with the shape that is shown. */
  #followMaterial(): void {
    const { maps, map } = this.#takeaway.bundle();
    const mesh = part("export-mesh", HTMLSelectElement);
    mesh.value = this.#litShape() ?? mesh.value;
    part("export-map", HTMLElement).textContent = maps.size > 0 ? titleOf(map ?? "color") : "";
  }

  #showCaveats(): void {
    part("export-caveats", HTMLElement).replaceChildren(...this.#takeaway.caveats.map((line) => make("p", {}, line)));
  }

  /** The group of the chosen form: `still`, `film`, `sound`, `code`, `model` or `web`. */
  get #kind(): string {
    return this.#choice.selectedOptions[0]?.parentElement?.dataset.kind ?? "";
  }

  get #lasts(): boolean {
    return this.#kind === "film" || this.#kind === "sound";
  }

  /** Whether the form is one of `render`, and not of `export`. */
  get #isRendered(): boolean {
    return this.#kind === "still" || this.#lasts;
  }

  /** A row names the forms and kinds that it is for. A hidden field is disabled, so that it is not sent. */
  #showFields(): void {
    for (const row of this.#form.querySelectorAll<HTMLFieldSetElement>("fieldset[data-for]")) {
      const names = row.dataset.for?.split(" ") ?? [];
      row.hidden = row.disabled = !names.includes(this.#choice.value) && !names.includes(this.#kind);
    }
    const seconds = part("export-seconds", HTMLInputElement);
    seconds.hidden = seconds.disabled = this.#length.value !== "seconds";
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
    const start = this.#lasts ? Number(time ?? 0) : { code: 0 }[this.#kind];
    // Code and pages have a pointer and a date of their own.
    const picture = this.#takeaway.picture(size, this.#isRendered || this.#kind === "model", start);
    // A model holds every map.
    if (this.#kind === "model") picture.map = null;
    // Whatever its own frame rate, a film keeps the pace of the picture.
    const { language, start: played } = this.#takeaway.bundle();
    if (this.#kind === "film" && language === "glsl") options["step-rate"] = played.rate;
    if (this.#lasts && this.#length.value === "loop") options.loop = true;
    // Only a film of the clip's own length takes its rate unasked.
    const rate = this.#playback.lead?.frames?.fps;
    if (this.#kind === "film" && this.#length.value !== "inputs" && rate) options.fps ??= rate;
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
    const stem = this.#takeaway.stemOf(picture);
    const flags = Object.entries(options).flatMap(([name, value]) => [
      `--${name}`,
      ...(value === true ? [] : [`${value}`]),
    ]);
    const output = stem + (this.#choice.selectedOptions[0]?.dataset.ending ?? `.${form}`);
    const words = this.#isRendered ? ["render", ...flags] : ["export", "--to", form, ...flags];
    return [await this.#takeaway.copyCommand(picture, words, output)];
  }
}
