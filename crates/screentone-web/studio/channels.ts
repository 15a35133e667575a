// The samplers of the pass that is shown: what they are wired to, and the files that the user drops on them.

import { type Bundle, type Channel, passesOf } from "../player/bundle.ts";
import { type Filter, samplingOf, type Wrap } from "../player/images.ts";
import type { DroppedFootage, Given, Intake, Style } from "./api.ts";
import { button, isSame, make, messageOf, part, prose } from "./dom.ts";
import { abandon, type Dropped, describe, givenOf, type Read, readDropped } from "./dropped.ts";
import { attempt, warn } from "./notices.ts";
import { fileOf } from "./photos.ts";
import type { StudioView } from "./view.ts";

const ACCEPTED = ".png,.apng,.jpg,.jpeg,.webp,.gif,.tif,.tiff,.tga,.bmp,.hdr,.exr,.mkv,.mov,.mts,video/*,audio/*";
const FILTERS: Filter[] = ["mipmap", "linear", "nearest"];
const WRAPS: Wrap[] = ["repeat", "clamp", "mirror"];
/** A host that runs one text several times ends the names of those passes with a label. */
const REPEAT = /#\w+$/;

export interface ChannelsListener {
  /** The user has changed what a channel is given. */
  changed(channel: string, given: Given | null): void;
  /** What is bound may have changed, for any reason. */
  updated(): void;
}

function isSong(read: Read | Dropped): boolean {
  return "footage" in read && !read.footage.frames;
}

/** A sound is sampled as its host has it, and on a channel that does not listen as Shadertoy does. */
function styleOfSound({ sound, sampling }: Channel): Style {
  const styles = FILTERS.flatMap((filter) => WRAPS.map((wrap) => ({ filter, wrap })));
  const own = styles.find(({ filter, wrap }) => sound && isSame(samplingOf(filter, wrap), sampling));
  return own ?? { filter: "linear", wrap: "clamp" };
}

function takesImage({ kind, shape }: Channel): boolean {
  return kind === "image" && shape === "flat";
}

/** Calls `take` with the files that are dropped on the element. */
function acceptDrops(element: HTMLElement, take: (files: [File, ...File[]]) => unknown): void {
  element.addEventListener("dragover", (event) => {
    event.preventDefault();
    element.classList.add("dragged-over");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dragged-over"));
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    element.classList.remove("dragged-over");
    const [first, ...rest] = event.dataTransfer?.files ?? [];
    if (first) void attempt(() => take([first, ...rest]));
  });
}

function choice<T extends string>(label: string, options: T[], value: T, change: (value: T) => void): HTMLElement {
  const select = make("select", { ariaLabel: label }, ...options.map((option) => make("option", {}, option)));
  select.value = value;
  select.onchange = () => change(options[select.selectedIndex] ?? value);
  return select;
}

export class Channels {
  /** That of the shader in the picture. */
  intake: Intake = { inputs: [], usual: { filter: "mipmap", wrap: "repeat" }, joins: null, length: null, cards: false };
  readonly #view: StudioView;
  readonly #dropped = new Map<string, Dropped>();
  readonly #listener: ChannelsListener;
  /** Counts the shaders that were left, so that an image which is slow to read does not land on the next. */
  #generation = 0;
  /** The file of the tab that is shown, and how its passes are titled. */
  #fileName = "";
  #titleOf = (fileName: string) => fileName;

  constructor(view: StudioView, listener: ChannelsListener) {
    this.#view = view;
    this.#listener = listener;
    acceptDrops(view, (files) => this.#bindInTurn(files));
    acceptDrops(part("wanted", HTMLElement), (files) => this.#bindInTurn(files));
    const chooser = part("wanted-files", HTMLInputElement);
    chooser.accept = ACCEPTED;
    chooser.onchange = async () => {
      await attempt(() => this.#bindInTurn([...(chooser.files ?? [])]));
      chooser.value = "";
    };
    part("wanted-choose", HTMLElement).onclick = () => chooser.click();
    // A file that misses would replace the page.
    for (const type of ["dragover", "drop"] as const) {
      addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
    }
  }

  /** What the present shader reads. The clip that is bound last leads a film, so the first channel's comes last. */
  get bound(): [string, Dropped][] {
    const { bundle } = this.#view;
    const open = bundle ? passesOf(bundle).flatMap(({ channels }) => channels.filter(takesImage)) : [];
    const bound = [...this.#dropped].filter(([name]) => open.some((channel) => channel.name === name));
    const footage = bound.filter(([, dropped]) => "footage" in dropped);
    footage.sort(([one], [other]) => (one < other ? 1 : -1));
    return [...bound.filter((entry) => !footage.includes(entry)), ...footage];
  }

  /** The clips and songs that the present shader reads, the one that leads first. */
  get footage(): [string, DroppedFootage][] {
    const leadingFirst = this.bound.reverse();
    const joined = this.joined?.flatMap((side) => leadingFirst.filter(([name]) => name === side)) ?? [];
    return [...new Set([...joined, ...leadingFirst])].flatMap(([name, dropped]): [string, DroppedFootage][] =>
      "footage" in dropped ? [[name, dropped]] : [],
    );
  }

  /** The two inputs of a transition, if it has been given a clip and something to join that to. */
  get joined(): [string, string] | null {
    const { joins } = this.intake;
    const sides = this.bound.filter(([name, dropped]) => joins?.includes(name) && !isSong(dropped));
    return sides.length === 2 && sides.some(([, dropped]) => "footage" in dropped) ? joins : null;
  }

  /** Whether some input shows a preset's test card. */
  get showsTestCard(): boolean {
    return this.intake.cards && this.intake.inputs.some(([name]) => !this.#dropped.has(name));
  }

  restore(all: [string, Read & Style][]): void {
    for (const [channel, read] of all) {
      try {
        this.#set(channel, { ...read, url: read.preview && URL.createObjectURL(read.preview) });
      } catch (error) {
        warn("image", messageOf(error));
      }
    }
  }

  clear(): void {
    this.#generation++;
    for (const name of this.#dropped.keys()) this.#set(name, null);
    this.update();
  }

  showTab(fileName: string, titleOf: (fileName: string) => string): void {
    [this.#fileName, this.#titleOf] = [fileName, titleOf];
    this.update();
  }

  update(): void {
    const { bundle } = this.#view;
    const channels = this.#channels().filter(({ kind }) => kind !== "unsupported" && kind !== "blank");
    const cards = bundle ? channels.map((channel) => this.#card(channel, bundle)) : [];
    part("channels", HTMLElement).replaceChildren(...cards);
    part("textures", HTMLElement).hidden = cards.length === 0;
    this.#showWanted();
    this.#listener.updated();
  }

  /** Asks for what would otherwise be black, a test card or silent. Any other stand-in is something to show. */
  #showWanted(): void {
    const isInput = (name: string) => this.intake.inputs.some(([input]) => input === name);
    const vacant = this.#channels().filter(({ name }) => !this.#dropped.has(name));
    const empty = vacant.filter(
      ({ name, image, sound }) => !sound && isInput(name) && (image === null || this.intake.cards),
    );
    const asked = empty.length > 0 ? empty : vacant.filter(({ sound }) => sound).slice(0, 1);
    const names = new Intl.ListFormat("en-GB").format(asked.map(({ name }) => `\`${name}\``));
    const [wanted, orMoving] = empty.length > 1 ? ["pictures", " or clips"] : ["a picture", " or a clip"];
    const message = `Drop ${empty.length > 0 ? wanted + orMoving : "a song"} here or on the preview, for ${names}.`;
    part("wanted-text", HTMLElement).replaceChildren(...prose(message));
    part("wanted-choose", HTMLElement).textContent = `Choose ${empty.length > 0 ? wanted : "a song"}`;
    part("wanted", HTMLElement).hidden = asked.length === 0;
  }

  /** The host's inputs come first, in its order. A tab that is no buffer has those of the picture. */
  #channels(): Channel[] {
    const { buffers = [], image } = this.#view.bundle ?? {};
    // A source that reads itself is the last buffer, which a pass with a nameless sampler only shows.
    const picture = image?.channels[0]?.name === "" ? buffers.at(-1) : image;
    const own = (buffers.find(({ name }) => name === this.#fileName) ?? picture)?.channels ?? [];
    // Any of these may be the one to read a picture, and they have no tabs of their own.
    const repeats = buffers.filter(({ name }) => REPEAT.test(name));
    const images = [...own, ...repeats.flatMap(({ channels }) => channels)].filter(takesImage);
    const inputs = this.intake.inputs.flatMap(([input]) => images.find(({ name }) => name === input) ?? []);
    const byName = new Map<string, Channel>();
    for (const channel of [...inputs, ...own, ...images])
      if (!byName.has(channel.name)) byName.set(channel.name, channel);
    return [...byName.values()];
  }

  /** The images of a clip or a song come from the playback, once that has been told. */
  #set(name: string, dropped: Dropped | null): void {
    if (dropped && "texels" in dropped) {
      const { texels, sides, filter, wrap } = dropped;
      this.#view.setImage(name, { texels, size: [...sides, 1], sampling: samplingOf(filter, wrap) });
    } else {
      if (dropped?.footage.frames) this.#view.checkFits(name, dropped.footage.frames.size);
      this.#view.setImage(name, null);
    }
    const old = this.#dropped.get(name);
    if (old?.url && old.url !== dropped?.url) URL.revokeObjectURL(old.url);
    if (dropped) this.#dropped.set(name, dropped);
    else this.#dropped.delete(name);
  }

  #change(name: string, dropped: Dropped | null): void {
    this.#set(name, dropped);
    this.#listener.changed(name, dropped && givenOf(dropped));
    this.#listener.updated();
  }

  async #bindInTurn(files: File[]): Promise<void> {
    const channels = this.#channels().filter(takesImage);
    if (channels.length === 0) {
      const isMaterial = this.#view.bundle?.language === "material";
      const advice = isMaterial ? "In the extended profile, declare `@uniform photo: image;`" : "Sample `iChannel0`";
      throw new Error(`The shader reads no image. ${advice}, and run it.`);
    }
    if (files.length > channels.length) {
      throw new Error(
        `The shader takes ${channels.length === 1 ? "one image" : `${channels.length} images`}, not ${files.length}.`,
      );
    }
    await this.#bind(files, channels);
  }

  /**
   * Each file goes to the next channel that has none, and once all have one, to the first again. A song prefers a
   * channel that listens, and anything else one that does not. A file that is refused does not hold up the others.
   */
  async #bind(files: File[], channels: Channel[]): Promise<void> {
    const generation = this.#generation;
    const outcomes = await Promise.allSettled(files.map(readDropped));
    const left = channels.toSorted(
      (one, other) => Number(this.#dropped.has(one.name)) - Number(this.#dropped.has(other.name)),
    );
    const errors: unknown[] = [];
    for (const outcome of outcomes) {
      const read = outcome.status === "fulfilled" ? outcome.value : null;
      const suited = left.findIndex(({ sound }) => !!read && !!sound === isSong(read));
      const [channel] = left.splice(Math.max(suited, 0), 1);
      try {
        if (outcome.status === "rejected") throw outcome.reason;
        if (channel && generation === this.#generation) this.#give(channel, outcome.value);
        else abandon(outcome.value);
      } catch (error) {
        if (read) abandon(read);
        errors.push(error);
      }
    }
    this.update();
    if (errors.length > 0) throw errors[0];
  }

  #give(channel: Channel, read: Read): void {
    const { name } = channel;
    const old = this.#dropped.get(name);
    const isHeard = isSong(read) || ("footage" in read && read.footage.hasSound && !!channel.sound);
    const ofPicture = (old && !isSong(old) ? old : new Map(this.intake.inputs).get(name)) ?? this.intake.usual;
    const { filter, wrap } = isHeard ? styleOfSound(channel) : ofPicture;
    this.#change(name, { ...read, url: read.preview && URL.createObjectURL(read.preview), filter, wrap });
  }

  #card(channel: Channel, { buffers, images }: Bundle): HTMLElement {
    const { name, kind, shape } = channel;
    const image = images[channel.image ?? -1];
    // A browser tells a JPEG or a WebP by its bytes.
    const png = image && fileOf(image);
    const src = png && `data:image/png;base64,${png}`;
    const note = (text: string) => make("span", { className: "note" }, text);
    const preview = (src?: string) => (src ? make("img", { src, alt: "" }) : make("span", { className: "empty" }));
    const card = make("div", { className: "channel", role: "group", ariaLabel: name });
    const title = make("strong", {}, name);
    if (kind === "atlas" && src) {
      card.append(
        make("img", { src, alt: "", className: "atlas" }),
        make(
          "div",
          {},
          title,
          button("View atlas", () => showAtlas(name, src)),
        ),
      );
      return card;
    }
    if (!takesImage(channel)) {
      const buffer = buffers[channel.buffer ?? -1];
      const text = buffer
        ? `Reads ${REPEAT.test(buffer.name) ? buffer.name.replace(/.*#/s, "pass ") : this.#titleOf(buffer.name)}.`
        : kind === "keyboard"
          ? "Reads the keys, once you click the picture."
          : `Reads a ${shape}${image ? "" : ", which is black until it is wired"}.`;
      card.append(...(src ? [preview(src)] : []), make("div", {}, title, note(text)));
      card.classList.add("wired");
      return card;
    }
    const chooser = make("input", {
      type: "file",
      accept: ACCEPTED,
      hidden: true,
      ariaLabel: `${name} image`,
    });
    chooser.onchange = () => attempt(() => chooser.files?.[0] && this.#bind([chooser.files[0]], [channel]));
    acceptDrops(card, ([file]) => this.#bind([file], [channel]));
    const dropped = this.#dropped.get(name);
    const restyle = (change: Partial<Style>) => {
      const present = this.#dropped.get(name);
      if (present) this.#change(name, { ...present, ...change });
    };
    const remove = () => {
      this.#change(name, null);
      this.update();
    };
    const details = dropped
      ? [
          note(describe(dropped)),
          choice<Filter>(`${name} filter`, FILTERS, dropped.filter, (filter) => restyle({ filter })),
          choice<Wrap>(`${name} wrap`, WRAPS, dropped.wrap, (wrap) => restyle({ wrap })),
          button("Remove", remove),
        ]
      : [
          note(invitation(channel)),
          button(channel.sound ? "Choose song" : "Choose image or clip", () => chooser.click()),
        ];
    const isHeard = dropped ? isSong(dropped) : !!channel.sound;
    const picture = isHeard
      ? make("span", { className: "empty", ariaHidden: "true" }, "♪")
      : preview(dropped?.url ?? src);
    card.append(picture, make("div", {}, title, ...details, chooser));
    return card;
  }
}

function invitation({ sound, image }: Channel): string {
  if (sound) return "It listens. Drop a song here.";
  return image === null
    ? "Black until you drop an image, a clip or a song here."
    : "Drop an image or a clip here to take its place.";
}

function showAtlas(name: string, src: string): void {
  const image = make("img", { src, alt: `The atlas ${name}`, className: "atlas" });
  const caption = make("p", { className: "note" });
  image.onload = () => {
    caption.textContent = `${image.naturalWidth}×${image.naturalHeight} texels. Its alpha is shown; v = 0 is at the bottom.`;
  };
  const footer = make(
    "footer",
    {},
    caption,
    button("Close", () => dialog.close()),
  );
  const dialog: HTMLDialogElement = make(
    "dialog",
    { ariaLabel: `Atlas ${name}`, onclose: () => dialog.remove() },
    make("h2", {}, name),
    image,
    footer,
  );
  document.body.append(dialog);
  dialog.showModal();
}
