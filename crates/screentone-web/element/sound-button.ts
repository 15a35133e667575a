// The button that turns a Sound pass on and off. It lies over the picture, and takes the play button's look.

import { make } from "../player/dom.ts";
import style from "./sound-button.css";

export class SoundButton {
  readonly #button = make("button", { type: "button", ariaLabel: "Sound", title: "Sound", hidden: true });
  readonly #root: ShadowRoot;
  #sheet?: CSSStyleSheet;

  /** `view` is the player, inside the element's shadow root. */
  constructor(view: HTMLElement, toggled: () => void) {
    this.#root = view.getRootNode() as ShadowRoot;
    this.#button.part.add("sound");
    // Inside a link, a click on it must not follow that.
    this.#button.onclick = (event) => {
      event.preventDefault();
      toggled();
    };
    view.parentElement?.append(this.#button);
  }

  show(isOffered: boolean, isOn: boolean): void {
    this.#button.hidden = !isOffered;
    this.#button.ariaPressed = `${isOn}`;
    // The element sets its sheets anew whenever it joins a page, which may be another document.
    if (!isOffered || this.#root.adoptedStyleSheets.includes(this.#sheet as CSSStyleSheet)) return;
    this.#sheet = new (this.#root.ownerDocument.defaultView ?? window).CSSStyleSheet();
    this.#sheet.replaceSync(style);
    this.#root.adoptedStyleSheets = [...this.#root.adoptedStyleSheets, this.#sheet];
  }
}
