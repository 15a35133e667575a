// Sends the user's unsaved work to the server, and holds on to what has not arrived.

import { onServer, ServerAway } from "./connection.ts";
import { coalesced, messageOf } from "./dom.ts";
import { dismiss, warn } from "./notices.ts";

const DELAY_MS = 200;
const RETRY_MS = 2000;

/** `keepalive` is set for a request that must outlive the page. */
type Deliver<Change> = (key: string, change: Change, keepalive: boolean) => Promise<void>;

const outboxes: Pick<Outbox<unknown>, "flush" | "resume" | "leave" | "isAtRisk">[] = [];
let timer = 0;
/** What the user was last told of a failure, while it lasts. */
let warning: string | null = null;

/** The changes of one kind. A later one takes the place of an earlier one with its key. */
export class Outbox<Change> {
  readonly unsent = new Map<string, Change>();
  readonly #deliver: Deliver<Change>;
  readonly #storageKey: string | null;

  /**
   * A reload may overtake the last request, so the tab's own storage carries the changes across it, under
   * `storageKey`. That is `null` for changes that are not JSON.
   */
  constructor(storageKey: string | null, deliver: Deliver<Change>) {
    this.#storageKey = storageKey;
    this.#deliver = deliver;
    outboxes.push(this);
  }

  put(key: string, change: Change): void {
    this.unsent.set(key, change);
    timer ||= window.setTimeout(flushOutboxes, DELAY_MS);
  }

  /** Gives the errors. A change that is refused does not hold up the others. */
  async flush(): Promise<unknown[]> {
    const errors: unknown[] = [];
    for (const [key, change] of this.unsent) {
      try {
        await this.#deliver(key, change, false);
        if (this.unsent.get(key) === change) this.unsent.delete(key);
      } catch (error) {
        errors.push(error);
      }
    }
    return errors;
  }

  /** Whether closing the page now would lose something. */
  get isAtRisk(): boolean {
    return this.unsent.size > 0 && (warning !== null || this.#storageKey === null);
  }

  resume(folder: string): void {
    if (this.#storageKey === null) return;
    const name = `${this.#storageKey}:${folder}`;
    const carried: [string, Change][] = JSON.parse(sessionStorage.getItem(name) ?? "[]");
    sessionStorage.removeItem(name);
    for (const [key, change] of carried) this.put(key, change);
  }

  leave(folder: string): void {
    if (this.#storageKey === null) return;
    for (const [key, change] of this.unsent) this.#deliver(key, change, true).catch(() => {});
    try {
      sessionStorage.setItem(`${this.#storageKey}:${folder}`, JSON.stringify([...this.unsent]));
    } catch {
      // The storage is full. The other outboxes may still fit.
    }
  }
}

export const flushOutboxes = coalesced(async () => {
  clearTimeout(timer);
  timer = 0;
  const [error] = (await Promise.all(outboxes.map((outbox) => outbox.flush()))).flat();
  if (error === undefined) {
    warning = null;
    dismiss("draft");
    return;
  }
  // A server that is away has a notice of its own.
  const reason = error instanceof ServerAway ? "" : ` ${messageOf(error)}`;
  const message = `Your work is only in this tab for now.${reason}`;
  if (message !== warning) warn("draft", message);
  warning = message;
  timer ||= window.setTimeout(flushOutboxes, RETRY_MS);
});

/** `folder` is the identity of the opened folder. */
export function resumeOutboxes(folder: string, beforeLeaving: () => void): void {
  for (const outbox of outboxes) outbox.resume(folder);
  onServer("back", flushOutboxes);
  addEventListener("pagehide", () => {
    beforeLeaving();
    for (const outbox of outboxes) outbox.leave(folder);
  });
  addEventListener("beforeunload", (event) => outboxes.some(({ isAtRisk }) => isAtRisk) && event.preventDefault());
}
