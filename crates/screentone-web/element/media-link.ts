// How the element meets its second script, which has all that plays clips and sounds. Only a page that needs it has it.

import type { ScreentoneView } from "../player/view.ts";

/** The second script defines an element of this name, which every copy of the first can find. */
export const MEDIA = "screentone-media";

export interface MediaHost extends HTMLElement {
  /** The second script makes this an accessor when it first meets the element. */
  inputs?: unknown;
  readonly paused: boolean;
  play(): void;
}

export interface MediaScript extends CustomElementConstructor {
  /**
   * The element calls this whenever its state may have changed, and `changed` makes it do so again. It says whether
   * there is a reason to play.
   */
  update(host: MediaHost, view: ScreentoneView, changed: () => void): boolean;
}
