// Messages that are not about the source, and questions that need an answer.

import { onServer, ServerAway } from "./connection.ts";
import { button, make, messageOf, part, prose } from "./dom.ts";

/** A notice replaces the last of its topic. */
export type Topic =
  | "graphics"
  | "lit"
  | "loops"
  | "texts"
  | `file ${string}`
  | `copy ${string}`
  | "asides"
  | "reset"
  | "draft"
  | "image"
  | "footage"
  | "sound"
  | "server"
  | "action";

const shown = new Map<Topic, HTMLElement>();
const BRIEF_MS = 5000;

export function dismiss(topic: Topic): void {
  shown.get(topic)?.remove();
  shown.delete(topic);
}

export function warn(topic: Topic, message: string, ...actions: HTMLElement[]): HTMLElement {
  const text = make("p", {}, ...prose(message));
  if (actions.length === 0) return post(topic, text);
  return post(topic, text, make("div", { className: "actions" }, ...actions));
}

/** A notice with any content. */
export function post(topic: Topic, ...content: HTMLElement[]): HTMLElement {
  const close = Object.assign(
    button("×", () => dismiss(topic)),
    { ariaLabel: "Dismiss", className: "quiet" },
  );
  const notice = make("div", { className: "notice", role: "alert" }, ...content, close);
  dismiss(topic);
  shown.set(topic, notice);
  part("notices", HTMLElement).append(notice);
  return notice;
}

/** Good news, which goes away by itself. */
export function tell(topic: Topic, message: string): void {
  const notice = Object.assign(warn(topic, message), { role: "status" });
  setTimeout(() => notice.remove(), BRIEF_MS);
}

/** Runs something that the user asked for, and shows its failure. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    warn(error instanceof ServerAway ? "server" : "action", messageOf(error));
  }
}

onServer("away", () => warn("server", "The studio's server is gone. This page carries on when it is back."));
onServer("back", () => dismiss("server"));

/** Gives the label of the chosen button, or `null` for Cancel. Enter in a field chooses the first. */
export function ask(title: string, body: (Node | string)[], choices: string[]): Promise<string | null> {
  const buttons = choices.map((label) => make("button", { value: label }, label));
  const cancel = Object.assign(
    button("Cancel", () => dialog.close("")),
    { autofocus: !body.some((item) => item instanceof HTMLLabelElement) },
  );
  const form = make(
    "form",
    { method: "dialog" },
    make("h2", {}, title),
    ...body,
    make("footer", {}, ...buttons, cancel),
  );
  const dialog: HTMLDialogElement = make("dialog", { ariaLabel: title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue || null);
    };
  });
}
