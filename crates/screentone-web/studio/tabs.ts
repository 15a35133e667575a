// The row of tabs above the editor. It is one tab stop, and arrow keys move within it.

import { make, part } from "./dom.ts";

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

export interface Tab {
  id: string;
  title: string;
  isShown: boolean;
  isEdited: boolean;
  /** The worst of its diagnostics. */
  severity: "error" | "warning" | "";
}

/** The name of a tab's file, with no folders. The bundle has the same for its buffer. */
export function fileNameOf(id: string): string {
  return id.startsWith("export:") ? (id.split(":")[2] ?? "") : id.replace(/^\w+:(.*\/)?/s, "");
}

/** As Shadertoy names it: `buffer-a.glsl` is Buffer A. */
export function passTitle(fileName: string): string {
  const words = fileName.replace(/\.glsl$/, "").split("-");
  return words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join(" ");
}

/** A lone tab is not shown. */
export function showTabs(tabs: Tab[], choose: (id: string) => void): void {
  const row = part("tabs", HTMLElement);
  row.hidden = tabs.length < 2;
  const known = new Map([...row.querySelectorAll("button")].map((button) => [button.value, button]));
  const buttons = tabs.map(({ id, title, isShown, isEdited, severity }) => {
    const button = known.get(id) ?? make("button", { type: "button", role: "tab", value: id }, title);
    const news = [isEdited && "edited", severity && `has ${severity}s`].filter(Boolean).join(", ");
    Object.assign(button, { ariaSelected: String(isShown), tabIndex: isShown ? 0 : -1, title: news });
    button.onclick = () => choose(id);
    button.className = `${severity} ${isEdited ? "edited" : ""}`;
    return button;
  });
  // Moving a button would take the focus from it.
  const isSame = buttons.length === known.size && buttons.every((button, at) => button === row.children[at]);
  if (!isSame) row.replaceChildren(...buttons);
  row.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const next = buttons.at((tabs.findIndex(({ isShown }) => isShown) + step) % tabs.length);
    next?.click();
    next?.focus();
  };
  row.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
