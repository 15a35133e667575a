// The unsaved text of each tab, which the server keeps.

import * as api from "./api.ts";
import { Outbox } from "./outbox.ts";

/** By id, the text of the server's draft when the document was opened. */
const inherited = new Map<string, string | null>();
/** By id, who is told when another browser tab's draft is set aside. */
const owners = new Map<string, (aside: api.Aside) => void>();
const tab = sessionStorage.getItem("screentone.tab") ?? crypto.randomUUID();
// It is put back as the page ends, so that a duplicated tab gets a name of its own.
sessionStorage.removeItem("screentone.tab");
addEventListener("pagehide", () => sessionStorage.setItem("screentone.tab", tab));

/** By id. `null` removes a draft. */
const drafts = new Outbox<api.Draft | null>("screentone.unsent.1", async (id, draft, keepalive) => {
  const aside = await api.keepDraft({ id, draft, tab, inherited: inherited.get(id) ?? null }, keepalive);
  if (aside) owners.get(id)?.(aside);
});

export function keepDraft(id: string, draft: api.Draft | null): void {
  drafts.put(id, draft);
}

export function isDraftSent(id: string): boolean {
  return !drafts.unsent.has(id);
}

export function adoptDraft({ id, draft }: api.Document, onSetAside: (aside: api.Aside) => void): api.Draft | null {
  owners.set(id, onSetAside);
  if (!isDraftSent(id)) return drafts.unsent.get(id) ?? null;
  inherited.set(id, draft?.source ?? null);
  return draft;
}

/** Forgets what has not been sent, for a file that the server has just written. */
export function forgetDraft(id: string): void {
  drafts.unsent.delete(id);
}
