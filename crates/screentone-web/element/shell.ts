// What the reader sees around the player: the poster, a message, the play button and the controls.

import { type Bundle, type Control, readsKeys } from "../player/bundle.ts";
import { make } from "../player/dom.ts";
import { ScreentoneView } from "../player/view.ts";
import { type Widget, widgetsOf } from "../player/widgets.ts";
import style from "./shell.css";

/** The significant digits that a control shows. */
const DIGITS = 6;

export interface ShellListener {
  toggled(): void;
  /** The reader has moved a control. */
  changed(name: string, numbers: number[]): void;
}

export interface Look {
  bundle: Bundle | null;
  poster: string;
  label: string;
  /** Width and height, if they are known. */
  size: number[];
  /** Whether the player's picture replaces the poster. */
  isLive: boolean;
  message: string;
  /** Whether a poster is answer enough, so that the message shows only without one. */
  isMinor: boolean;
  button: "Play" | "Pause" | "";
  hasControls: boolean;
}

let sheet: CSSStyleSheet | undefined;

export class Shell {
  readonly view = new ScreentoneView();
  readonly picture = part("picture", make("div", { role: "group" }));
  readonly #poster = part("poster", make("img", { alt: "", loading: "lazy" }));
  readonly #message = part("message", make("p", { role: "status" }));
  readonly #button = part("play", make("button", { type: "button" }));
  readonly #panel = part("controls", make("div", { role: "group", ariaLabel: "Shader controls" }));
  readonly #all = make("div", { id: "all" }, this.picture, this.#panel);
  readonly #root: ShadowRoot;
  readonly #listener: ShellListener;
  #widgets = new Map<string, Widget[]>();
  /** Those that the widgets were made for. */
  #controls: Control[] | undefined;
  #look?: Look;
  #brokenPoster = "";

  constructor(host: HTMLElement, listener: ShellListener) {
    this.#listener = listener;
    // Inside a link, a click on the button or on a control must not follow it.
    this.#button.onclick = (event) => {
      event.preventDefault();
      listener.toggled();
    };
    // These three have something of their own to do, which takes the link's place.
    this.#panel.onclick = ({ target }) => (target as Element).matches("label,[type=checkbox],[type=color]");
    this.#poster.onerror = () => {
      this.#brokenPoster = this.#poster.getAttribute("src") ?? "";
      if (this.#look) this.show(this.#look);
    };
    this.view.role = "application";
    this.picture.append(this.view, this.#poster, this.#message, this.#button);
    this.#root = host.attachShadow({ mode: "open" });
    this.#root.append(this.#all);
  }

  /** Unlike a style element, a sheet made by script passes a strict content security policy. */
  adoptStyle(): void {
    const { CSSStyleSheet } = this.#root.ownerDocument.defaultView ?? window;
    // A sheet belongs to one document, and the element may have moved to another.
    if (!(sheet instanceof CSSStyleSheet)) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(style);
    }
    this.#root.adoptedStyleSheets = [sheet];
    // This fills a host that the page makes a block. With no doctype it would mean the window's height.
    this.#all.style.height = this.#root.ownerDocument.compatMode === "BackCompat" ? "" : "100%";
  }

  show(look: Look): void {
    this.#look = look;
    const { bundle, poster, isLive, button } = look;
    const hasPoster = poster !== "" && poster !== this.#brokenPoster;
    const [width = 0, height = 0] = look.size;
    this.picture.style.aspectRatio = width > 0 && height > 0 ? `${width} / ${height}` : "";
    this.picture.ariaLabel = this.view.ariaLabel = look.label;
    // The picture as a whole has the label, unless the player takes the focus.
    this.view.ariaHidden = `${!readsKeys(bundle)}`;
    this.view.style.opacity = isLive ? "" : "0";
    if (hasPoster && this.#poster.getAttribute("src") !== poster) this.#poster.src = poster;
    this.#poster.hidden = isLive || !hasPoster;
    // A material stretches to its box, and GLSL mostly keeps its proportions.
    this.#poster.style.objectFit = bundle?.language === "material" ? "fill" : "cover";
    const message = look.isMinor && hasPoster ? "" : look.message;
    if (this.#message.textContent !== message) this.#message.textContent = message;
    this.#button.hidden = !button;
    this.#button.ariaLabel = this.#button.title = button;
    this.#button.className = button.toLowerCase();

    const controls = look.hasControls ? bundle?.controls : undefined;
    this.#panel.hidden = !controls?.length;
    if (controls === this.#controls) return;
    this.#controls = controls;
    this.#widgets = new Map();
    this.#panel.replaceChildren(...(controls ?? []).map((control) => this.#row(control)));
  }

  /** Leaves alone a field that the reader may be typing in. */
  showValue(name: string, numbers: number[]): void {
    const rounded = numbers.map((number) => (Number.isInteger(number) ? number : +number.toPrecision(DIGITS)));
    for (const widget of this.#widgets.get(name) ?? []) {
      if (!widget.inputs.some((input) => input.matches(":focus:read-write"))) widget.show(rounded);
    }
  }

  #row(control: Control): HTMLElement {
    const { name } = control;
    const widgets = widgetsOf(control, (numbers) => this.#listener.changed(name, numbers));
    this.#widgets.set(name, widgets);
    const inputs = widgets.flatMap((widget) => widget.inputs);
    const id = `control-${name}`;
    (inputs[0] as HTMLElement).id = id;
    return part("control", make("div", {}, make("label", { htmlFor: id }, name), ...inputs));
  }
}

function part<T extends HTMLElement>(name: string, element: T): T {
  element.part.add(name);
  return element;
}
