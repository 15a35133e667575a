// The samplers of the pass that is shown: what they are wired to, and the images that the user drops on them.

import { type Bundle, type Channel, passesOf } from "../player/bundle.ts";
import { decode, type Filter, samplingOf, type Wrap } from "../player/images.ts";
import type { Photo } from "./api.ts";
import { button, make, messageOf, part } from "./dom.ts";
import { attempt, warn } from "./notices.ts";
import type { StudioView } from "./view.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp"];
/** The server's limit for an image that it keeps. */
const MAX_IMAGE_BYTES = 256 << 20;

export interface Dropped extends Photo {
  bitmap: ImageBitmap;
  url: string;
}

/** Makes ready the images that were kept for a shader. One that can no longer be read is left out, with a notice. */
export async function decodeAll(photos: ReadonlyMap<string, Photo>): Promise<[string, Omit<Dropped, "url">][]> {
  const decoded: [string, Omit<Dropped, "url">][] = [];
  for (const [channel, photo] of photos) {
    const bitmap = await decode(photo.file).catch(() => null);
    if (bitmap) decoded.push([channel, { ...photo, bitmap }]);
    else warn("image", `\`${photo.file.name}\` can no longer be read. Drop it on \`${channel}\` again.`);
  }
  return decoded;
}

function takesImage({ kind, shape }: Channel): boolean {
  return kind === "image" && shape === "flat";
}

/** Calls `take` with a file that is dropped on the element. */
function acceptDrops(element: HTMLElement, take: (file: File) => unknown): void {
  element.addEventListener("dragover", (event) => {
    event.preventDefault();
    element.classList.add("dragged-over");
  });
  element.addEventListener("dragleave", () => element.classList.remove("dragged-over"));
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    element.classList.remove("dragged-over");
    const file = event.dataTransfer?.files[0];
    if (file) void attempt(() => take(file));
  });
}

function choice<T extends string>(label: string, options: T[], value: T, change: (value: T) => void): HTMLElement {
  const select = make("select", { ariaLabel: label }, ...options.map((option) => make("option", {}, option)));
  select.value = value;
  select.onchange = () => change(options[select.selectedIndex] ?? value);
  return select;
}

export class Channels {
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
    acceptDrops(view, (file) => {
      const open = this.#channels().filter(takesImage);
      const channel = open.find(({ name }) => !this.#dropped.has(name)) ?? open[0];
      if (!channel) throw new Error("The shader reads no image. Sample `iChannel0`, and run it.");
      return this.#bind(channel.name, file);
    });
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
        this.#set(channel, { ...image, url: URL.createObjectURL(image.file) });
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
    const channels = this.#channels().filter(({ kind }) => kind !== "unsupported");
    const cards = bundle ? channels.map((channel) => this.#card(channel, bundle)) : [];
    part("channels", HTMLElement).replaceChildren(...cards);
    part("textures", HTMLElement).hidden = cards.length === 0;
  }

  /** A tab that is no buffer has those of the picture. */
  #channels(): Channel[] {
    const { buffers = [], image } = this.#view.bundle ?? {};
    // A source that reads itself is the last buffer, which a pass with a nameless sampler only shows.
    const picture = image?.channels[0]?.name === "" ? buffers.at(-1) : image;
    return (buffers.find(({ name }) => name === this.#fileName) ?? picture)?.channels ?? [];
  }

  #set(name: string, dropped: Dropped | null): void {
    const feed = ({ bitmap, filter, wrap }: Dropped) => ({
      texels: bitmap,
      size: [bitmap.width, bitmap.height, 1],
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

  async #bind(name: string, original: File): Promise<void> {
    const refusal = new Error(`\`${original.name}\` is not a PNG, JPEG or WebP image that can be read.`);
    if (original.type.startsWith("image/") && !IMAGE_TYPES.includes(original.type)) throw refusal;
    if (original.size > MAX_IMAGE_BYTES) throw new Error(`\`${original.name}\` is larger than the limit of 256 MiB.`);
    const generation = this.#generation;
    // The file on disk may change or go, and what is kept and exported must be what is shown.
    const file = new File([await original.arrayBuffer()], original.name);
    const bitmap = await decode(file).catch(() => Promise.reject(refusal));
    if (generation !== this.#generation) return;
    const { filter = "mipmap", wrap = "repeat" } = this.#dropped.get(name) ?? {};
    this.#change(name, { file, url: URL.createObjectURL(file), bitmap, filter, wrap });
    this.update();
  }

  #card(channel: Channel, { buffers, images }: Bundle): HTMLElement {
    const { name, kind, shape } = channel;
    const image = images[channel.image ?? -1];
    // A browser tells a JPEG or a WebP by its bytes.
    const png = image?.file ?? image?.parts?.[0]?.file;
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
        ? `Reads ${this.#titleOf(buffer.name)}.`
        : kind === "keyboard"
          ? "Reads the keys, once you click the picture."
          : `Reads a ${shape}${src ? "" : ", which is black until it is wired"}.`;
      card.append(...(src ? [preview(src)] : []), make("div", {}, title, note(text)));
      card.classList.add("wired");
      return card;
    }
    const chooser = make("input", {
      type: "file",
      accept: IMAGE_TYPES.join(),
      hidden: true,
      ariaLabel: `${name} image`,
    });
    chooser.onchange = () => attempt(() => chooser.files?.[0] && this.#bind(name, chooser.files[0]));
    acceptDrops(card, (file) => this.#bind(name, file));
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
          note(src ? "Drop an image here to take its place." : "Black until you drop an image here."),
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
