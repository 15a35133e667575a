// The samplers of the pass that is shown: what they are wired to, and the images that the user drops on them.

import { type Bundle, type Channel, passesOf } from "../player/bundle.ts";
import { type Filter, samplingOf, type Wrap } from "../player/images.ts";
import type { Intake, Photo } from "./api.ts";
import { button, make, messageOf, part, prose } from "./dom.ts";
import { attempt, warn } from "./notices.ts";
import { type Decoded, fileOf, readPhoto } from "./photos.ts";
import type { StudioView } from "./view.ts";

const IMAGE_ENDINGS = ".png,.jpg,.jpeg,.webp,.gif,.tif,.tiff,.tga,.bmp,.hdr,.exr";
/** The server's limit for an image that it keeps. */
const MAX_IMAGE_BYTES = 256 << 20;
/** A host that runs one text several times ends the names of those passes with a label. */
const REPEAT = /#\w+$/;

export interface Dropped extends Photo, Decoded {
  url: string;
}

/** Makes ready the images that were kept for a shader. One that can no longer be read is left out, with a notice. */
export async function decodeAll(photos: ReadonlyMap<string, Photo>): Promise<[string, Omit<Dropped, "url">][]> {
  const decoded: [string, Omit<Dropped, "url">][] = [];
  for (const [channel, photo] of photos) {
    const read = await readPhoto(photo.file).catch(() => null);
    if (read) decoded.push([channel, { ...photo, ...read }]);
    else warn("image", `\`${photo.file.name}\` can no longer be read. Drop it on \`${channel}\` again.`);
  }
  return decoded;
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
  intake: Intake = { inputs: [], usual: { filter: "mipmap", wrap: "repeat" } };
  readonly #view: StudioView;
  readonly #dropped = new Map<string, Dropped>();
  readonly #changed: (channel: string, photo: Photo | null) => void;
  /** Counts the shaders that were left, so that an image which is slow to read does not land on the next. */
  #generation = 0;
  /** The file of the tab that is shown, and how its passes are titled. */
  #fileName = "";
  #titleOf = (fileName: string) => fileName;

  /** `changed` is told of what the user does to the images. */
  constructor(view: StudioView, changed: (channel: string, photo: Photo | null) => void) {
    this.#view = view;
    this.#changed = changed;
    acceptDrops(view, (files) => this.#bindInTurn(files));
    acceptDrops(part("wanted", HTMLElement), (files) => this.#bindInTurn(files));
    const chooser = part("wanted-files", HTMLInputElement);
    chooser.accept = IMAGE_ENDINGS;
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

  /** The images that the present shader reads. */
  get bound(): [string, Dropped][] {
    const { bundle } = this.#view;
    const open = bundle ? passesOf(bundle).flatMap(({ channels }) => channels.filter(takesImage)) : [];
    return [...this.#dropped].filter(([name]) => open.some((channel) => channel.name === name));
  }

  restore(images: Awaited<ReturnType<typeof decodeAll>>): void {
    for (const [channel, image] of images) {
      try {
        this.#set(channel, { ...image, url: URL.createObjectURL(image.preview) });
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
  }

  /** Asks for the pictures that would otherwise be black. An input with a stand-in has something to show. */
  #showWanted(): void {
    const isInput = (name: string) => this.intake.inputs.some(([input]) => input === name);
    const empty = this.#channels().filter(({ name, image }) => isInput(name) && image === null);
    const names = empty.filter(({ name }) => !this.#dropped.has(name)).map(({ name }) => `\`${name}\``);
    const pictures = names.length > 1 ? "pictures" : "a picture";
    const message = `Drop ${pictures} here or on the preview, for ${new Intl.ListFormat("en-GB").format(names)}.`;
    part("wanted-text", HTMLElement).replaceChildren(...prose(message));
    part("wanted-choose", HTMLElement).textContent = `Choose ${pictures}`;
    part("wanted", HTMLElement).hidden = names.length === 0;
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

  #set(name: string, dropped: Dropped | null): void {
    const feed = ({ texels, sides, filter, wrap }: Dropped) => ({
      texels,
      size: [...sides, 1],
      sampling: samplingOf(filter, wrap),
    });
    this.#view.setImage(name, dropped && feed(dropped));
    const old = this.#dropped.get(name);
    if (old && old.url !== dropped?.url) URL.revokeObjectURL(old.url);
    if (dropped) this.#dropped.set(name, dropped);
    else this.#dropped.delete(name);
  }

  #change(name: string, dropped: Dropped | null): void {
    this.#set(name, dropped);
    this.#changed(name, dropped && { file: dropped.file, filter: dropped.filter, wrap: dropped.wrap });
  }

  /** Each file goes to the next channel that has none, and once all have one, to the first again. */
  async #bindInTurn(files: File[]): Promise<void> {
    const names = this.#channels()
      .filter(takesImage)
      .map(({ name }) => name);
    if (names.length === 0) throw new Error("The shader reads no image. Sample `iChannel0`, and run it.");
    if (files.length > names.length) {
      throw new Error(
        `The shader takes ${names.length === 1 ? "one image" : `${names.length} images`}, not ${files.length}.`,
      );
    }
    names.sort((one, other) => Number(this.#dropped.has(one)) - Number(this.#dropped.has(other)));
    await Promise.all(files.map((file, at) => this.#bind(names[at] as string, file)));
  }

  async #bind(name: string, original: File): Promise<void> {
    if (original.size > MAX_IMAGE_BYTES) throw new Error(`\`${original.name}\` is larger than the limit of 256 MiB.`);
    const generation = this.#generation;
    // The file on disk may change or go, and what is kept and exported must be what is shown.
    const file = new File([await original.arrayBuffer()], original.name);
    const decoded = await readPhoto(file);
    if (generation !== this.#generation) return;
    const { filter, wrap } = this.#dropped.get(name) ?? new Map(this.intake.inputs).get(name) ?? this.intake.usual;
    this.#change(name, { ...decoded, file, url: URL.createObjectURL(decoded.preview), filter, wrap });
    this.update();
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
      accept: IMAGE_ENDINGS,
      hidden: true,
      ariaLabel: `${name} image`,
    });
    chooser.onchange = () => attempt(() => chooser.files?.[0] && this.#bind(name, chooser.files[0]));
    acceptDrops(card, ([file]) => this.#bind(name, file));
    const dropped = this.#dropped.get(name);
    const restyle = (change: Partial<Dropped>) => {
      const present = this.#dropped.get(name);
      if (present) this.#change(name, { ...present, ...change });
    };
    const remove = () => {
      this.#change(name, null);
      this.update();
    };
    const details = dropped
      ? [
          note(dropped.file.name),
          choice<Filter>(`${name} filter`, ["mipmap", "linear", "nearest"], dropped.filter, (filter) =>
            restyle({ filter }),
          ),
          choice<Wrap>(`${name} wrap`, ["repeat", "clamp", "mirror"], dropped.wrap, (wrap) => restyle({ wrap })),
          button("Remove", remove),
        ]
      : [
          note(image ? "Drop an image here to take its place." : "Black until you drop an image here."),
          button("Choose image", () => chooser.click()),
        ];
    card.append(preview(dropped?.url ?? src), make("div", {}, title, ...details, chooser));
    return card;
  }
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
