// How the picture is shown: the theme and tiling, and news of the graphics.

import { part } from "./dom.ts";
import { attempt, dismiss, tell, warn } from "./notices.ts";
import type { StudioView } from "./view.ts";

/** Makes a switch or a choice last between visits. `apply` runs now and at each change. */
export function remember(input: HTMLInputElement | HTMLSelectElement, apply: () => void): void {
  const key = `screentone.${input.id}`;
  const stored = localStorage.getItem(key);
  if (input instanceof HTMLInputElement) input.checked = stored === "true";
  else if ([...input.options].some(({ value }) => value === stored)) input.value = stored ?? "";
  input.onchange = () => {
    localStorage.setItem(key, input instanceof HTMLInputElement ? String(input.checked) : input.value);
    apply();
  };
  apply();
}

export function startLooks(view: StudioView, exhausted: () => void): void {
  const theme = part("theme", HTMLSelectElement);
  const tiled = part("tiled", HTMLInputElement);
  remember(theme, () => {
    document.documentElement.dataset.theme = view.theme = theme.value;
  });
  tiled.onchange = () => {
    view.tiles = tiled.checked ? 3 : 1;
  };
  part("fullscreen", HTMLElement).onclick = () => attempt(() => view.requestFullscreen());

  let wasExhausted = false;
  view.addEventListener("frame", ({ detail: { scale, framesDue, isFinal } }) => {
    const reduced = scale < 1 ? ", reduced" : "";
    const due = framesDue > 0 ? `, ${framesDue} frames to go` : "";
    part("resolution", HTMLElement).textContent = `${view.pictureSize.join("×")}${reduced}${due}`;
    if (!isFinal) return;
    const isExhausted = view.showsExhaustion();
    if (isExhausted) exhausted();
    if (isExhausted === wasExhausted) return;
    wasExhausted = isExhausted;
    if (isExhausted)
      warn("loops", "The striped pixels ran out of loop steps. Run input tries the loops again, and allows more.");
    else dismiss("loops");
  });
  view.addEventListener("contextlost", () => {
    warn("graphics", "The graphics context was lost. Your source and values are safe; restoring…");
  });
  view.addEventListener("contextrestored", () => tell("graphics", "The graphics context is restored."));
}
