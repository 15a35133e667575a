// Small aids for building the page. Text only ever enters it as text nodes.

import { make } from "../player/dom.ts";

export { make, messageOf } from "../player/dom.ts";

export function part<T extends Element>(id: string, type: new () => T): T {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`The page has no #${id}.`);
  return element;
}

export function button(label: string, onclick: () => unknown): HTMLButtonElement {
  return make("button", { type: "button", onclick }, label);
}

/** A message, with what stands between backticks as code. */
export function prose(message: string): (Node | string)[] {
  return message.split("`").map((piece, at) => (at % 2 ? make("code", {}, piece) : piece));
}

export function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Wraps a job so that one runs at a time, and calls that come meanwhile make it run once more. */
export function coalesced(job: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | null = null;
  let isDue = false;
  const drain = async () => {
    try {
      while (isDue) {
        isDue = false;
        await job();
      }
    } finally {
      running = null;
    }
  };
  return () => {
    isDue = true;
    running ??= drain();
    return running;
  };
}
