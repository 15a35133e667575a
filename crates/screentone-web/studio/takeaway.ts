// What leaves the studio or comes back to it: a PNG, its command, and the values of the controls.

import type { ScreentoneView } from "../player/view.ts";
import * as api from "./api.ts";
import type { Channels } from "./channels.ts";
import { renderCommand } from "./command.ts";
import { download, part } from "./dom.ts";
import { attempt, tell } from "./notices.ts";

const VALUES_VERSION = 1;
const MAX_VALUES_BYTES = 1 << 20;
/** In Base64 they must fit the server's limit of 64 MiB. */
const MAX_IMAGE_BYTES = 45 << 20;

/** The accepted text, and the document that it is of. */
export interface Subject {
  text: api.Text;
  info: api.Document;
  savedSource: string;
}

function base64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ""));
    reader.onerror = () => reject(new Error(`\`${file.name}\` can no longer be read. Drop it on its channel again.`));
    reader.readAsDataURL(file);
  });
}

export class Takeaway {
  readonly #view: ScreentoneView;
  readonly #channels: Channels;
  readonly #subject: () => Subject | null;
  readonly #sides = [part("png-width", HTMLInputElement), part("png-height", HTMLInputElement)] as const;
  #rendering: AbortController | null = null;

  constructor(view: ScreentoneView, channels: Channels, subject: () => Subject | null, valuesChanged: () => void) {
    this.#view = view;
    this.#channels = channels;
    this.#subject = subject;
    const chooser = part("values-file", HTMLInputElement);
    part("download", HTMLElement).onclick = () => attempt(() => this.#downloadOrCancel());
    part("copy-command", HTMLElement).onclick = () => attempt(() => this.#copyCommand());
    part("save-values", HTMLElement).onclick = () => attempt(() => this.#saveValues());
    part("load-values", HTMLElement).onclick = () => chooser.click();
    chooser.onchange = async () => {
      await attempt(() => chooser.files?.[0] && this.#loadValues(chooser.files[0]));
      chooser.value = "";
      valuesChanged();
    };
  }

  setSize(width: number, height: number): void {
    this.#sides[0].valueAsNumber = width;
    this.#sides[1].valueAsNumber = height;
  }

  #accepted(): Subject & { stem: string } {
    const subject = this.#subject();
    if (!subject) throw new Error("There is no accepted shader yet.");
    return { ...subject, stem: subject.info.name.replace(/^.*\//, "").replace(/\.\w+$/, "") };
  }

  /** `null` if the size is not valid, which the browser then explains. */
  #picture(): Omit<api.Picture, "images"> | null {
    const view = this.#view;
    if (!this.#sides.every((side) => side.reportValidity())) return null;
    const size: [number, number] = [this.#sides[0].valueAsNumber, this.#sides[1].valueAsNumber];
    const isDefault = ([name, numbers]: [string, number[]]) =>
      view.bundle?.controls.some((control) => control.name === name && `${control.default}` === `${numbers}`);
    const values = [...view.values].filter((value) => !isDefault(value));
    const mouse = view.bundle?.image.uniforms.find(({ source }) => source.kind === "mouse");
    const pointer = view.mouseAt(...size).slice(0, mouse?.length);
    if (mouse && pointer.some((number) => number !== 0)) values.push([mouse.name, pointer]);
    const isGlsl = view.bundle?.language === "glsl";
    return {
      ...this.#accepted().text,
      size,
      values,
      time: isGlsl ? view.time : 0,
      theme: isGlsl ? view.theme : "amber",
    };
  }

  async #downloadOrCancel(): Promise<void> {
    if (this.#rendering) return this.#rendering.abort();
    const [picture, { stem }, { bound }] = [this.#picture(), this.#accepted(), this.#channels];
    if (!picture) return;
    if (bound.reduce((sum, [, { file }]) => sum + file.size, 0) > MAX_IMAGE_BYTES) {
      throw new Error("The images are larger than 45 MiB together. Copy the command to draw this one.");
    }
    const [trigger, rendering] = [part("download", HTMLElement), new AbortController()];
    this.#rendering = rendering;
    trigger.textContent = "Cancel drawing";
    try {
      const images = bound.map(async ([channel, { file, filter, wrap }]) => {
        return { channel, name: file.name, base64: await base64(file), filter, wrap };
      });
      download(`${stem}.png`, await api.render({ ...picture, images: await Promise.all(images) }, rendering.signal));
    } catch (error) {
      if (!rendering.signal.aborted) throw error;
    } finally {
      this.#rendering = null;
      trigger.textContent = "Download PNG";
    }
  }

  async #copyCommand(): Promise<void> {
    const [picture, { text, info, savedSource, stem }, { bound }] = [this.#picture(), this.#accepted(), this.#channels];
    if (!picture) return;
    const textures = bound.flatMap(([name, { file, filter, wrap }]) => [
      ...["--texture", `${name}=${file.name}`],
      ...(filter === "mipmap" ? [] : ["--filter", `${name}=${filter}`]),
      ...(wrap === "repeat" ? [] : ["--wrap", `${name}=${wrap}`]),
    ]);
    const origin = {
      shader: text.source === savedSource ? (info.path ?? info.name) : null,
      folder: /include|font=/.test(text.source) ? info.folder : null,
    };
    const command = renderCommand(picture, textures, origin, `${stem}.png`);
    Object.assign(part("command", HTMLElement), { textContent: command, hidden: false });
    await navigator.clipboard.writeText(command).catch(() => {
      throw new Error("The browser does not allow copying. The command is shown under the button.");
    });
    tell("action", `Copied.${bound.length > 0 ? " Run it in the folder that has the images." : ""}`);
  }

  #saveValues(): void {
    const values = [...this.#view.values].map(([name, numbers]) => [name, numbers.length === 1 ? numbers[0] : numbers]);
    const json = JSON.stringify({ $version: VALUES_VERSION, ...Object.fromEntries(values) }, null, 2);
    download(`${this.#accepted().stem}.values.json`, new Blob([json, "\n"], { type: "application/json" }));
  }

  /** As with `--values`, a control that the file leaves out takes its default. */
  async #loadValues(file: File): Promise<void> {
    if (file.size > MAX_VALUES_BYTES) throw new Error(`\`${file.name}\` is larger than the limit of 1 MiB.`);
    const { text } = this.#accepted();
    const values = new Map(await api.readValues({ ...text, json: await file.text() }));
    if (this.#subject()?.text !== text) return;
    this.#view.pause();
    for (const { name, default: first } of this.#view.bundle?.controls ?? [])
      this.#view.setValue(name, values.get(name) ?? first);
    tell("action", `Loaded \`${file.name}\`.`);
  }
}
