// The script that a page loads, perhaps more than once.

import { ScreentoneView } from "../player/view.ts";
import { ScreentoneElement } from "./element.ts";

if (!customElements.get("screentone-view")) {
  customElements.define("screentone-player", ScreentoneView);
  customElements.define("screentone-view", ScreentoneElement);
}
