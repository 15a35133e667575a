// News of the files that the open shader is made from, over one connection.

import * as api from "./api.ts";
import { foundServer } from "./connection.ts";

const RETRY_MS = 500;

export class Watcher {
  readonly #ids = new Set<string>();
  readonly #changed: (id: string | null) => void;
  #changes: EventSource | null = null;
  #retry = 0;
  #isClosed = false;

  /** `changed` gets `null` after a time without news, in which any of them may have changed. */
  constructor(changed: (id: string | null) => void) {
    this.#changed = changed;
  }

  add(ids: string[]): void {
    if (ids.every((id) => this.#ids.has(id))) return;
    for (const id of ids) this.#ids.add(id);
    this.reconnect();
  }

  /** A browser allows few connections to one server, so a hidden page gives up its own, unless it has several
   * files to watch. */
  reconnect(): void {
    this.#disconnect();
    if ((document.hidden && this.#ids.size === 1) || this.#isClosed) return;
    this.#changes = api.watch([...this.#ids]);
    this.#changes.onopen = () => {
      foundServer();
      this.#changed(null);
    };
    // The browser would give up for good if another studio had the port for a while, so the retries are ours.
    this.#changes.onerror = () => {
      this.#disconnect();
      this.#retry = window.setTimeout(() => this.reconnect(), RETRY_MS);
      // The event does not say why, and a request finds out.
      api.ping().catch(() => {});
    };
    this.#changes.onmessage = ({ data }) => this.#changed(JSON.parse(data));
  }

  #disconnect(): void {
    clearTimeout(this.#retry);
    this.#changes?.close();
  }

  close(): void {
    this.#isClosed = true;
    this.#disconnect();
  }
}
