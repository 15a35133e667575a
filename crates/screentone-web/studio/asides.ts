// The one notice that offers back every text of the open shader that is set aside.

import * as api from "./api.ts";
import { button, make, prose } from "./dom.ts";
import { ask, attempt, dismiss, post } from "./notices.ts";
import { linesOf } from "./values.ts";

const MAX_HINT_LENGTH = 120;
/** As in `narrow.css`. */
const PHONE = matchMedia("(width < 700px)");

export interface Offer {
  aside: api.Aside;
  /** The id and the name of the document that it is from. */
  id: string;
  name: string;
  /** The text that is saved in its place. */
  rival(): string;
  bringBack(): Promise<void>;
}

/** By key. A text that is discarded stays here until the shader is left, for Undo. */
const offers = new Map<string, Offer & { isDiscarded: boolean }>();
const summary = make("summary", {});
const list = make("ul", {});
const details = make("details", { className: "asides" }, summary, list);

export function offer(offered: Offer): void {
  offers.set(offered.aside.key, { ...offered, isDiscarded: false });
  draw();
  details.open = offers.size === 1 || !PHONE.matches;
  post("asides", details);
}

/** Ends the offers of a document, or only the one with this key. */
export function withdraw(id: string, key?: string): void {
  for (const [known, offered] of offers) {
    if (offered.id === id && (key === undefined || key === known)) offers.delete(known);
  }
  if (offers.size === 0) dismiss("asides");
  draw();
}

function draw(): void {
  const newestFirst = [...offers.values()].sort((a, b) => (b.aside.time ?? 0) - (a.aside.time ?? 0));
  const count = newestFirst.filter(({ isDiscarded }) => !isDiscarded).length;
  summary.textContent = count > 1 ? `${count} texts are set aside` : `${count === 1 ? "A" : "No"} text is set aside`;
  list.replaceChildren(...newestFirst.map(row));
}

function titleOf({ aside, name }: Offer): string {
  return {
    editor: `Your edits to ${name}`,
    disk: `The text that was overwritten in ${name}`,
    otherTab: `Another tab's edits to ${name}`,
  }[aside.origin];
}

function timeOf({ time }: api.Aside): HTMLElement[] {
  if (time === undefined) return [];
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString(undefined, { dateStyle: isToday ? undefined : "medium", timeStyle: "medium" });
  return [make("time", { className: "note", dateTime: date.toISOString() }, text)];
}

/** The line that best tells a text from the saved one, and from the others that are set aside. */
function hintOf({ aside, id, rival }: Offer): string {
  const lines = [...linesOf(aside.source)];
  const rivalLines = linesOf(rival());
  const others = [...offers.values()].filter((other) => other.id === id && other.aside.key !== aside.key);
  const otherLines = linesOf(others.map((other) => other.aside.source).join("\n"));
  const changed = lines.filter((line) => !rivalLines.has(line));
  const hint = changed.find((line) => !otherLines.has(line)) ?? changed[0] ?? lines[0] ?? "(empty)";
  return hint.slice(0, MAX_HINT_LENGTH);
}

async function view(offered: Offer): Promise<void> {
  const { source, file } = offered.aside;
  const body = [
    make("pre", { className: "aside", tabIndex: 0 }, source),
    make("p", { className: "note" }, ...prose(`It is in \`${file}\`.`)),
  ];
  if (await ask(titleOf(offered), body, ["Bring back"])) await offered.bringBack();
}

function row(offered: Offer & { isDiscarded: boolean }): HTMLElement {
  const { id, aside } = offered;
  const actions = make("div", { className: "actions" });
  const heading = make("p", {}, `${titleOf(offered)} `, ...timeOf(aside));
  const item = make("li", {}, heading, make("code", {}, hintOf(offered)), actions);
  const setDiscarded = async (isDiscarded: boolean) => {
    if (isDiscarded) await api.discardAside(id, aside.key);
    else await api.restoreAside(id, aside);
    offered.isDiscarded = isDiscarded;
    draw();
    // The button that had the focus is gone.
    list.querySelector<HTMLElement>(`[data-key="${aside.key}"] button`)?.focus();
  };
  item.dataset.key = aside.key;
  if (offered.isDiscarded) {
    item.className = "discarded";
    actions.append(
      button("Undo", () => attempt(() => setDiscarded(false))),
      "Discarded.",
    );
  } else {
    actions.append(
      button("Bring back", () => attempt(offered.bringBack)),
      button("View", () => attempt(() => view(offered))),
      button("Discard", () => attempt(() => setDiscarded(true))),
    );
  }
  return item;
}
