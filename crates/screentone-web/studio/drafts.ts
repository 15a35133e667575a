// Sends unsaved text to the server, and holds on to what has not arrived.

import * as api from "./api.ts";
import { coalesced, messageOf } from "./dom.ts";
import { dismiss, warn } from "./notices.ts";

const DELAY_MS = 200;
const RETRY_MS = 2000;

/** By id. `null` removes a draft. */
const unsent = new Map<string, api.Draft | null>();
/** By id, the text of the server's draft when the document was opened. */
const inherited = new Map<string, string | null>();
const tab = sessionStorage.getItem("screentone.tab") ?? crypto.randomUUID();
// It is put back as the page ends, so that a duplicated tab gets a name of its own.
sessionStorage.removeItem("screentone.tab");
let timer = 0;
let isFailing = false;

const change = (id: string, draft: api.Draft | null) => ({ id, draft, tab, inherited: inherited.get(id) ?? null });

export const flushDrafts = coalesced(async () => {
  clearTimeout(timer);
  timer = 0;
  try {
    for (const [id, draft] of unsent) {
      const aside = await api.keepDraft(change(id, draft));
      if (aside) warn("tabs", `Another tab has edited this shader too. Its text is kept in \`${aside}\`.`);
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

export function adoptDraft({ id, draft }: api.Document): api.Draft | null {
  if (!unsent.has(id)) inherited.set(id, draft?.source ?? null);
  return unsent.has(id) ? (unsent.get(id) ?? null) : draft;
}

// The tab's own storage carries its text across a reload, which may overtake the last request.
const CARRIED = "screentone.unsent.1";

export function resumeDrafts(folder: string, beforeLeaving: () => void): void {
  const key = `${CARRIED}:${folder}`;
  const carried: [string, api.Draft | null][] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  sessionStorage.removeItem(key);
  for (const [id, draft] of carried) keepDraft(id, draft);
  addEventListener("pagehide", () => {
    for (const [id, draft] of unsent) api.keepDraft(change(id, draft), true).catch(() => {});
    beforeLeaving();
    sessionStorage.setItem("screentone.tab", tab);
    sessionStorage.setItem(key, JSON.stringify([...unsent]));
  });
  addEventListener("beforeunload", (event) => isFailing && event.preventDefault());
}
