// The reader's settings on a page of shader figures. They are kept from page to page of a site.

import { make } from "../player/dom.ts";

const STORED = "screentone.reader.1";

interface Settings {
  theme?: string;
  animates?: boolean;
}

/** Where storage is switched off, the choices still hold on this page. */
let unstored: Settings = {};

/** Another program may have used the key. */
function recall(): Settings {
  try {
    return { ...JSON.parse(localStorage.getItem(STORED) ?? "{}"), ...unstored };
  } catch {
    return unstored;
  }
}

function remember(change: Settings): void {
  try {
    localStorage.setItem(STORED, JSON.stringify({ ...recall(), ...change }));
    unstored = {};
  } catch {
    unstored = { ...unstored, ...change };
  }
}

/** A book's page for printing has this script, and a bar, once for each chapter. The first bar serves all. */
function start(bar: HTMLElement, theme: HTMLSelectElement, animation: HTMLInputElement): void {
  const views = () => document.querySelectorAll<HTMLElement & { play?(): void; pause?(): void }>("screentone-view");
  const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  const showTheme = () => {
    for (const view of views()) view.setAttribute("theme", theme.value);
  };
  const showAnimation = () => {
    for (const view of views()) {
      view.toggleAttribute("paused", !animation.checked);
      // The switch overrules both the system's setting and each picture's own button.
      if (animation.checked) view.play?.();
      else view.pause?.();
    }
  };
  // The settings may have changed on another page, or in another tab, while this one was kept for Back.
  const catchUp = () => {
    const { theme: name = "", animates = !reducedMotion.matches } = recall();
    theme.selectedIndex = Math.max(0, [...theme.options].map(({ value }) => value).indexOf(name));
    showTheme();
    // A picture that the reader has paused or played by its own button is left so.
    if (animation.checked === animates) return;
    animation.checked = animates;
    showAnimation();
  };

  if (bar.hidden) {
    theme.onchange = () => {
      remember({ theme: theme.value });
      showTheme();
    };
    animation.onchange = () => {
      remember({ animates: animation.checked });
      showAnimation();
    };
    reducedMotion.addEventListener("change", catchUp);
    addEventListener("pageshow", catchUp);
    addEventListener("storage", catchUp);
    // mdBook turns the page on an arrow key, which a slider or a wide listing needs.
    document.body.addEventListener("keydown", (event) => {
      if (event.key.startsWith("Arrow") && (event.target as Element).closest(".st-figure, .st-reader"))
        event.stopPropagation();
    });
    bar.hidden = false;
  }
  catchUp();
  showAnimation();
  void customElements.whenDefined("screentone-view").then(showAnimation);
}

function fill(bar: HTMLElement): void {
  const themes = bar.dataset.themes?.split(" ").map((name) => make("option", {}, name)) ?? [];
  // After Back a browser would put the old choices into the inputs, with no event to tell of it.
  const autocomplete = "off";
  Object.assign(bar, { role: "group", ariaLabel: "Shader settings" }).append(
    make("label", {}, "Theme ", make("select", { autocomplete }, ...themes)),
    make("label", {}, make("input", { type: "checkbox", role: "switch", autocomplete }), " Animation"),
  );
}

const bar = document.querySelector<HTMLElement>(".st-reader");
if (bar?.hidden) fill(bar);
const theme = bar?.querySelector("select");
const animation = bar?.querySelector("input");
if (bar && theme && animation) start(bar, theme, animation);
