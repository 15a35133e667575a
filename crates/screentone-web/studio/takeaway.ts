// What leaves the studio or comes back to it: an export, its command, and the values of the controls.

import { readersOf } from "../player/bundle.ts";
import { frameAt } from "../player/pipeline.ts";
import { sleep } from "../player/program.ts";
import * as api from "./api.ts";
import type { Channels } from "./channels.ts";
import { shellCommand } from "./command.ts";
import { download, isSame, make, part } from "./dom.ts";
import { type Dropped, nameOf } from "./dropped.ts";
import { keptImagePath } from "./kept.ts";
import type { MappedBundle } from "./material/maps.ts";
import { attempt, tell, warn } from "./notices.ts";
import type { ExportSize } from "./size.ts";
import type { TextValue } from "./texts.ts";
import type { StudioView } from "./view.ts";

const VALUES_VERSION = 1;
const MAX_VALUES_BYTES = 16 << 20;
/** In Base64 they must fit the server's limit of 64 MiB. */
const MAX_IMAGE_BYTES = 45 << 20;
const PROGRESS_MS = 200;

type Picture = Omit<api.Picture, "images">;

/** The accepted text, and the document that it is of. */
export interface Subject {
  text: api.Text;
  revision: string;
  /** Whether it is what the editor holds. */
  isInEditor: boolean;
  info: api.Document;
  /** Whether its file, or its preset, has this text. */
  isSaved(source: api.Source): boolean;
  /** The folders of `--media`. */
  media: string[];
  /** What its text directives say. */
  texts: TextValue[];
  setText(name: string, text: string): void;
}

/** What a wall clock showed some seconds before a moment, as `--date` takes it. */
function dateBefore(moment: Date, seconds: number): string {
  const wallClock = moment.getTime() - 60_000 * moment.getTimezoneOffset();
  return new Date(Math.round(wallClock - 1000 * seconds)).toISOString().replace("Z", "");
}

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** An image's bytes go with each request, and a clip's or a song's stay on the server. */
async function contentOf(dropped: Dropped): Promise<api.Content> {
  return "footage" in dropped ? { footage: dropped.key } : { base64: await base64(dropped.file) };
}

export class Takeaway {
  readonly #view: StudioView;
  readonly #channels: Channels;
  readonly #subject: () => Subject | null;
  readonly #size: ExportSize;
  #rendering: AbortController | null = null;

  constructor(
    view: StudioView,
    channels: Channels,
    size: ExportSize,
    subject: () => Subject | null,
    valuesChanged: () => void,
  ) {
    this.#view = view;
    this.#channels = channels;
    this.#size = size;
    this.#subject = subject;
    const chooser = part("values-file", HTMLInputElement);
    part("download", HTMLElement).onclick = () => attempt(() => this.#downloadOrCancel());
    part("copy-command", HTMLElement).onclick = () => attempt(() => this.#copyPngCommand());
    part("save-values", HTMLElement).onclick = () => attempt(() => this.#saveValues());
    part("load-values", HTMLElement).onclick = () => chooser.click();
    chooser.onchange = async () => {
      await attempt(() => chooser.files?.[0] && this.#loadValues(chooser.files[0]));
      chooser.value = "";
      valuesChanged();
    };
  }

  #accepted(): Subject & { bundle: MappedBundle } {
    const subject = this.#subject();
    const bundle = this.#view.bundle;
    if (!subject || !bundle) throw new Error("There is no accepted shader yet.");
    return { ...subject, bundle };
  }

  bundle(): MappedBundle {
    return this.#accepted().bundle;
  }

  get id(): string {
    return this.#accepted().info.id;
  }

  /** How many seconds the clips and songs last, whether they were dropped or the source names them. */
  get inputsLength(): number | null {
    return this.#view.lead?.length ?? this.#channels.intake.length;
  }

  /** Whether the source itself names a clip or a song. */
  get namesFootage(): boolean {
    return this.#channels.intake.length !== null;
  }

  /** The sizes that an export may be wanted at, each with what has it. */
  get sizes(): [string, [number, number]][] {
    const { lead, mousePath, pictureSize } = this.#view;
    const sizes: [string, [number, number]][] = [];
    if (lead?.frames) sizes.push(["The clip's", lead.frames.size]);
    if (mousePath.length > 0) sizes.push(["As painted", pictureSize]);
    return sizes;
  }

  /** Where an export would not be what the user takes it for, a sentence each. */
  get caveats(): string[] {
    const caveats: string[] = [];
    if (!this.#accepted().isInEditor) {
      caveats.push("This is of the picture's source, which is not the text in the editor. Run input to export that.");
    }
    const { unrepeatable } = this.#view;
    if (unrepeatable.length > 0) {
      const lost = new Intl.ListFormat("en", { type: "disjunction" }).format(unrepeatable);
      caveats.push(`An export is drawn again from the first frame, so it does not have ${lost}.`);
    }
    return caveats;
  }

  /** What the files of a picture are named after. Each map has a name of its own, so that none replaces another. */
  stemOf({ map }: Picture): string {
    return map === null ? this.#stem : `${this.#stem}-${map}`;
  }

  get #stem(): string {
    return this.#accepted()
      .info.name.replace(/^.*\//, "")
      .replace(/\.\w+$/, "")
      .replaceAll("\\", "_");
  }

  /** `null` if the size is not valid, which the browser then explains. */
  #png(): Picture | null {
    const { sides } = this.#size;
    return this.#size.reportValidity() && sides ? this.picture(sides, true) : null;
  }

  /** What is shown, at another size. It has the mouse, the date and the map only if it is to be drawn. */
  picture(size: [number, number], isDrawn: boolean, time = this.#time): Picture {
    const view = this.#view;
    const isDefault = ([name, numbers]: [string, number[]]) =>
      view.bundle?.controls.some((control) => control.name === name && `${control.default}` === `${numbers}`);
    const values = view.settings.filter((value) => !isDefault(value));
    const mouse = readersOf(this.bundle(), "mouse").at(-1);
    const pointer = view.mouseAt(size);
    const path = isDrawn ? view.mousePath : [];
    if (isDrawn && mouse && pointer && path.length === 0) {
      // Some hosts give the pointer in other units. Setting `iMouse` moves theirs too.
      const isInPixels = mouse.formulas?.every((formula, part) => isSame(formula, ["mouse", part]));
      values.push(isInPixels ? [mouse.name, pointer.slice(0, mouse.length)] : ["iMouse", pointer]);
    }
    const isGlsl = view.bundle?.language === "glsl";
    const { text, revision, bundle } = this.#accepted();
    // With buffers, the clock that the date follows moves in whole frames.
    const clock = bundle.buffers.length > 0 ? frameAt(bundle, time) / bundle.start.rate : time;
    const readsDate = readersOf(bundle, "date").length > 0;
    const date = isDrawn && readsDate ? dateBefore(view.shownDate, clock) : null;
    const set = this.#accepted().texts.filter((value) => value.text !== value.default);
    const texts = set.map((value): [string, string] => [value.name, value.text]);
    const theme = isGlsl ? view.theme : "amber";
    return { ...text, revision, size, values, texts, time, date, mouse: path, theme, map: isDrawn ? view.map : null };
  }

  get #time(): number {
    return this.#view.bundle?.clock?.kind === "time" ? this.#view.time : 0;
  }

  /** The images on the channels, as the server takes them. */
  async images(): Promise<api.Picture["images"]> {
    const { bound } = this.#channels;
    if (bound.reduce((sum, [, dropped]) => sum + ("file" in dropped ? dropped.file.size : 0), 0) > MAX_IMAGE_BYTES) {
      throw new Error("The images are larger than 45 MiB together. Copy the command to export this one.");
    }
    const images = bound.map(async ([channel, dropped]) => {
      const { filter, wrap } = dropped;
      return { channel, name: nameOf(dropped), content: await contentOf(dropped), filter, wrap };
    });
    return Promise.all(images);
  }

  /** Changes when they do, without reading them. */
  imageKeys(): string[] {
    return this.#channels.bound.map(([channel, dropped]) =>
      [channel, "key" in dropped ? dropped.key : dropped.url, dropped.filter, dropped.wrap].join(),
    );
  }

  /** Has the server make a file, and the browser save it. */
  async export(
    picture: Picture,
    form: string,
    options: api.Options,
    signal: AbortSignal,
    show: (fraction: number) => void,
  ): Promise<api.Exported> {
    const stem = this.stemOf(picture);
    const job = crypto.randomUUID();
    const made = api.exportFile({ ...picture, images: await this.images(), job, stem, form, options }, signal);
    for (;;) {
      const asked = sleep(PROGRESS_MS).then(() => api.progress(job).catch(() => 0));
      const news = await Promise.race([made, asked]);
      if (typeof news !== "number") {
        make("a", { href: api.exportedUrl(job), download: news.name }).click();
        return news;
      }
      show(news);
    }
  }

  async #downloadOrCancel(): Promise<void> {
    if (this.#rendering) return this.#rendering.abort();
    const picture = this.#png();
    const trigger = part("download", HTMLElement);
    const rendering = new AbortController();
    if (!picture) return;
    const { caveats } = this;
    this.#rendering = rendering;
    trigger.textContent = "Cancel drawing";
    try {
      await this.export(picture, "png", {}, rendering.signal, (fraction) => {
        trigger.textContent = `Cancel drawing (${Math.floor(100 * fraction)}%)`;
      });
      if (caveats.length > 0) warn("action", caveats.join(" "));
    } catch (error) {
      if (!rendering.signal.aborted) throw error;
    } finally {
      this.#rendering = null;
      trigger.textContent = "Download PNG";
    }
  }

  async #copyPngCommand(): Promise<void> {
    const picture = this.#png();
    if (!picture) return;
    const { caveats } = this;
    const outcome = await this.copyCommand(picture, ["render"], `${this.stemOf(picture)}.png`);
    if (caveats.length > 0) warn("action", [outcome, ...caveats].join(" "));
    else tell("action", outcome);
  }

  /** `words` are the verb and its own options. It gives what to tell the user. */
  async copyCommand(picture: Picture, words: string[], output: string): Promise<string> {
    const { text, info, isSaved, media, bundle } = this.#accepted();
    const { bound, showsTestCard } = this.#channels;
    // A vertex shader is found by the name of its file, which a text inside a command does not have.
    const needsFile = info.export || text.others.some(({ id }) => /\.(vs|vert)$/i.test(id));
    if (!text.others.every(isSaved) || (needsFile && !isSaved(text))) {
      throw new Error(
        "Save first, and run. A command reads these tabs from the disk, where they are not as in the picture.",
      );
    }
    if (showsTestCard && !isSaved(text)) {
      throw new Error(
        "Drop a picture or a clip on each input first. A command has test cards only for a preset as it is.",
      );
    }
    const loading = [
      ...(info.export?.pick ? [`--pick=${info.export.pick}`] : []),
      ...(bundle.images.length > 0 ? media.flatMap((folder) => ["--media", folder]) : []),
    ];
    const textures = await this.#bindings(info.id);
    // The command reads a copy of a dropped image, so it could not tell that it was writing over the original.
    const isTaken = bound.some(([, dropped]) => nameOf(dropped).toLowerCase() === output.toLowerCase());
    const target = isTaken ? output.replace(/\.\w+$/, "-render$&") : output;
    const origin = {
      shader: isSaved(text) ? (info.path ?? info.name) : null,
      folder: /include|font=|#iChannel|@passes|IMPORTED|sampler2D.*\/\/.*\.\w/.test(text.source) ? info.folder : null,
    };
    const command = shellCommand(picture, [...words, ...loading, ...textures], origin, target);
    Object.assign(part("command", HTMLElement), { textContent: command, hidden: false });
    await navigator.clipboard.writeText(command).catch(() => {
      throw new Error("The browser does not allow copying. The command is shown under Keep.");
    });
    return "Copied.";
  }

  /** The options that bind what is dropped. They follow `Picture::bind` on the server. */
  async #bindings(id: string): Promise<string[]> {
    const { bound, intake, joined } = this.#channels;
    const words: string[] = [];
    const inputs: string[][] = [];
    for (const [name, dropped] of bound) {
      const path = await ("footage" in dropped ? api.footagePath(dropped.key) : keptImagePath(id, name));
      const side = joined?.indexOf(name) ?? -1;
      if (side >= 0) inputs[side] = ["-i", path];
      else words.push("--texture", `${name}=${path}`);
      // A sound, and what `-i` binds, have other defaults.
      const usual = side >= 0 || ("footage" in dropped && dropped.footage.hasSound) ? null : intake.usual;
      if (dropped.filter !== usual?.filter) words.push("--filter", `${name}=${dropped.filter}`);
      if (dropped.wrap !== usual?.wrap) words.push("--wrap", `${name}=${dropped.wrap}`);
    }
    return [...inputs.flat(), ...words];
  }

  #saveValues(): void {
    const values = this.#view.settings.map(([name, numbers]): [string, unknown] => [
      name,
      numbers.length === 1 ? numbers[0] : numbers,
    ]);
    for (const { name, text } of this.#accepted().texts) values.push([name, text]);
    const { mousePath } = this.#view;
    if (mousePath.length > 0) values.push(["$mouse", mousePath]);
    const json = JSON.stringify({ $version: VALUES_VERSION, ...Object.fromEntries(values) }, null, 2);
    download(`${this.#stem}.values.json`, new Blob([json, "\n"], { type: "application/json" }));
  }

  /** As with `--values`, a control that the file leaves out takes its default. */
  async #loadValues(file: File): Promise<void> {
    if (file.size > MAX_VALUES_BYTES) throw new Error(`\`${file.name}\` is larger than the limit of 16 MiB.`);
    const { text, texts, setText } = this.#accepted();
    const values = new Map(await api.readValues({ ...text, json: await file.text() }));
    const present = this.#subject()?.text;
    if (present?.id !== text.id) return;
    // The file is judged by the source that has been accepted meanwhile.
    if (!isSame(present, text)) return this.#loadValues(file);
    this.#view.pause();
    for (const { name, default: first } of this.#view.bundle?.controls ?? []) {
      const numbers = values.get(name);
      this.#view.choose(name, Array.isArray(numbers) && !isSame(numbers, first) ? numbers : null);
    }
    for (const { name, default: first } of texts) setText(name, String(values.get(name) ?? first));
    tell("action", `Loaded \`${file.name}\`.`);
  }
}
