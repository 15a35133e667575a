// News of the files that the open shader is made from, over one connection.

import * as api from "./api.ts";
import { dismiss, warn } from "./notices.ts";

export class Watcher {
  readonly #ids = new Set<string>();
  readonly #changed: (id: string | null) => void;
  #changes: EventSource | null = null;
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
    this.#changes?.close();
    if ((document.hidden && this.#ids.size === 1) || this.#isClosed) return;
    this.#changes = api.watch([...this.#ids]);
    let isConnected = true;
    this.#changes.onopen = () => {
      isConnected = true;
      dismiss("server");
      this.#changed(null);
    };
    this.#changes.onerror = () => {
      if (isConnected) warn("server", "The studio's server is gone. This page carries on when it is back.");
      isConnected = false;
    };
    this.#changes.onmessage = ({ data }) => this.#changed(JSON.parse(data));
  }

  close(): void {
    this.#isClosed = true;
    this.#changes?.close();
  }
}
