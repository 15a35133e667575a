// The element's second script: its inputs and its sound. A page may load it more than once.

import { Live } from "../player/live.ts";
import type { ScreentoneView } from "../player/view.ts";
import { Inputs } from "./inputs.ts";
import { MEDIA, type MediaHost, type MediaScript } from "./media-link.ts";
import { SoundButton } from "./sound-button.ts";

/** Gives a function that brings the inputs and the sound into line with the element, and says whether they move. */
function attach(host: MediaHost, view: ScreentoneView, update: () => void): () => boolean {
  // The event comes later, so that a listener cannot change the element while it is changing.
  const report = (message: string) => {
    console.warn(`<screentone-view>: ${message}`);
    queueMicrotask(() => host.dispatchEvent(new ErrorEvent("error", { message })));
  };
  const live = new Live(view, report);
  live.onchange = update;
  const inputs = new Inputs(host, live, report);
  const button = new SoundButton(view, () => {
    // Sound that is on while the picture is paused is not heard, so the reader is asking for both.
    live.sound.isOn = !live.sound.isOn || host.paused;
    if (live.sound.isOn) host.play();
    update();
  });
  let given = host.inputs;
  const set = (value: unknown) => {
    given = value;
    update();
  };
  // A shader's own uniform of this name keeps its property.
  if (!Object.getOwnPropertyDescriptor(host, "inputs")?.set) {
    Object.defineProperty(host, "inputs", { get: () => given, set, configurable: true });
  }
  // The element that an input names may come later in the page.
  if (host.ownerDocument.readyState === "loading") {
    host.ownerDocument.addEventListener("readystatechange", update, { once: true });
  }
  return () => {
    const { bundle } = view;
    inputs.update(bundle);
    if (!bundle) live.release();
    // A page that pauses a picture and shows no controls wants it still.
    const isStill = host.hasAttribute("paused") && !host.hasAttribute("controls") && host.paused;
    button.show(!!bundle?.sound && !isStill, live.sound.isOn && !host.paused);
    return live.isMoving || live.sound.isOn;
  };
}

const attached = new WeakMap<MediaHost, () => boolean>();

const script: MediaScript = class extends HTMLElement {
  static update(host: MediaHost, view: ScreentoneView, changed: () => void): boolean {
    const update = attached.get(host) ?? attach(host, view, changed);
    attached.set(host, update);
    return update();
  }
};
if (!customElements.get(MEDIA)) {
  customElements.define(MEDIA, script);
  // Elements may be running already. A change to any attribute makes one look at its state again.
  for (const element of document.querySelectorAll("screentone-view")) {
    element.toggleAttribute(`data-${MEDIA}`);
    element.toggleAttribute(`data-${MEDIA}`);
  }
}
