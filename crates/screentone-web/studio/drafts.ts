// Sends unsaved text to the server, and holds on to what has not arrived.

import * as api from "./api.ts";
import { coalesced, messageOf } from "./dom.ts";
import { dismiss, warn } from "./notices.ts";

const DELAY_MS = 200;
const RETRY_MS = 2000;

/** By id. `null` removes a draft. */
const unsent = new Map<string, api.Draft | null>();
let timer = 0;
let isFailing = false;

export const flushDrafts = coalesced(async () => {
  clearTimeout(timer);
  timer = 0;
  try {
    for (const [id, draft] of unsent) {
      await api.keepDraft(id, draft);
      if (unsent.get(id) === draft) unsent.delete(id);
    }
    isFailing = false;
    dismiss("draft");
  } catch (error) {
    if (!isFailing) warn("draft", `Your edits are only in this tab for now. ${messageOf(error)}`);
    isFailing = true;
    timer = window.setTimeout(flushDrafts, RETRY_MS);
  }
});

export function keepDraft(id: string, draft: api.Draft | null): void {
  unsent.set(id, draft);
  timer ||= window.setTimeout(flushDrafts, DELAY_MS);
}

export function latestDraft({ id, draft }: api.Document): api.Draft | null {
  return unsent.has(id) ? (unsent.get(id) ?? null) : draft;
}

// The tab's own storage carries the last keystrokes across a reload, which may overtake the request.
const CARRIED = "screentone.unsent.1";

export function resumeDrafts(folder: string): void {
  const key = `${CARRIED}:${folder}`;
  const carried: [string, api.Draft | null][] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  sessionStorage.removeItem(key);
  for (const [id, draft] of carried) keepDraft(id, draft);
  addEventListener("pagehide", () => {
    for (const [id, draft] of unsent) api.keepDraft(id, draft, true).catch(() => {});
    sessionStorage.setItem(key, JSON.stringify([...unsent]));
  });
  addEventListener("beforeunload", (event) => isFailing && event.preventDefault());
}
