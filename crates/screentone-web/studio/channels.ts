// The shader's samplers: images that the user drops on them, and the atlases that it bakes.

import type { Channel, Filter, Wrap } from "../player/bundle.ts";
import { type ChannelImage, decode } from "../player/images.ts";
import type { ScreentoneView } from "../player/view.ts";
import { button, make, part } from "./dom.ts";
import { attempt } from "./notices.ts";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp"];

export interface Dropped extends ChannelImage {
  file: File;
  url: string;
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
  readonly #view: ScreentoneView;
  readonly #dropped = new Map<string, Dropped>();

  constructor(view: ScreentoneView) {
    this.#view = view;
    acceptDrops(view, (file) => {
      const open = this.#channels().filter(({ kind }) => kind === "image");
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
    return [...this.#dropped].filter(([name]) =>
      this.#channels().some((one) => one.name === name && one.kind === "image"),
    );
  }

  clear(): void {
    for (const name of this.#dropped.keys()) this.#set(name, null);
    this.update();
  }

  update(): void {
    const cards = this.#channels().flatMap((channel) => (channel.kind === "unsupported" ? [] : [this.#card(channel)]));
    part("channels", HTMLElement).replaceChildren(...cards);
    part("textures", HTMLElement).hidden = cards.length === 0;
  }

  #channels(): Channel[] {
    return this.#view.bundle?.image.channels ?? [];
  }

  #set(name: string, dropped: Dropped | null): void {
    this.#view.setImage(name, dropped);
    const old = this.#dropped.get(name);
    if (old && old.url !== dropped?.url) URL.revokeObjectURL(old.url);
    if (dropped) this.#dropped.set(name, dropped);
    else this.#dropped.delete(name);
  }

  async #bind(name: string, file: File): Promise<void> {
    const refusal = new Error(`\`${file.name}\` is not a PNG, JPEG or WebP image that can be read.`);
    if (file.type.startsWith("image/") && !IMAGE_TYPES.includes(file.type)) throw refusal;
    const bitmap = await decode(file).catch(() => Promise.reject(refusal));
    const { filter = "mipmap", wrap = "repeat" } = this.#dropped.get(name) ?? {};
    this.#set(name, { file, url: URL.createObjectURL(file), bitmap, filter, wrap });
    this.update();
  }

  #card({ name, kind, image }: Channel): HTMLElement {
    const card = make("div", { className: "channel", role: "group", ariaLabel: name });
    const title = make("strong", {}, name);
    if (kind === "atlas" && image) {
      const src = `data:image/png;base64,${image.png}`;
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
      if (present) this.#set(name, { ...present, ...change });
    };
    const remove = () => {
      this.#set(name, null);
      this.update();
    };
    const details = dropped
      ? [
          make("span", { className: "note" }, dropped.file.name),
          choice<Filter>(`${name} filter`, ["mipmap", "linear", "nearest"], dropped.filter, (filter) =>
            restyle({ filter }),
          ),
          choice<Wrap>(`${name} wrap`, ["repeat", "clamp", "mirror"], dropped.wrap, (wrap) => restyle({ wrap })),
          button("Remove", remove),
        ]
      : [
          make("span", { className: "note" }, "Black until you drop an image here."),
          button("Choose image", () => chooser.click()),
        ];
    card.append(
      dropped ? make("img", { src: dropped.url, alt: "" }) : make("span", { className: "empty" }),
      make("div", {}, title, ...details, chooser),
    );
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
