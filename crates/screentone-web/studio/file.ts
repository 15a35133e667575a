// Keeps the editor's text in step with what is saved, without ever losing either unasked.

import * as api from "./api.ts";
import { button, coalesced, make } from "./dom.ts";
import { adoptDraft, flushDrafts, keepDraft } from "./drafts.ts";
import type { Editor } from "./editor/editor.ts";
import { ask, dismiss, tell, warn } from "./notices.ts";

export interface FileListener {
  /** What is saved is now different. */
  saved(): void;
  /** The picture should follow a change on disk. */
  reloaded(): void;
}

export class OpenFile {
  readonly info: api.Document;
  saved: api.Saved;
  /** The revision that the editor's text comes from. */
  #base: string | null;
  readonly #editor: Editor;
  readonly #listener: FileListener;
  readonly #watched = new Set<string>();
  #changes: EventSource | null = null;
  #isClosed = false;
  /** Saves and reads take turns, or our own save could look like someone else's. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(info: api.Document, editor: Editor, listener: FileListener) {
    const draft = adoptDraft(info);
    this.info = info;
    this.saved = info.saved;
    this.#base = draft && draft.source !== info.saved.source ? draft.base : info.saved.revision;
    this.#editor = editor;
    this.#listener = listener;
    editor.open(info.id, draft?.source ?? info.saved.source, info.language);
    dismiss("file");
    if (info.path && this.#base !== info.saved.revision) this.#warnOfConflict();
    this.watch([info.id]);
  }

  close(): void {
    this.#isClosed = true;
    this.#changes?.close();
  }

  get isEdited(): boolean {
    return this.#editor.text !== this.saved.source;
  }

  edited(): void {
    keepDraft(this.info.id, this.isEdited ? { source: this.#editor.text, base: this.#base } : null);
  }

  /** Puts the saved text in the editor, and offers the edits back. */
  revert(): void {
    const [edits, base, isEdited] = [this.#editor.text, this.#base, this.isEdited];
    this.#takeSaved();
    const undo = () => {
      this.#base = base;
      this.#editor.replace(edits);
      dismiss("file");
    };
    if (isEdited) warn("file", "Your edits are put away.", button("Undo", undo));
  }

  #takeSaved(): void {
    this.#base = this.saved.revision;
    dismiss("file");
    this.#editor.replace(this.saved.source);
  }

  /** Also watches these files. */
  watch(ids: string[]): void {
    if (ids.every((id) => this.#watched.has(id))) return;
    for (const id of ids) this.#watched.add(id);
    this.reconnect();
  }

  /** A browser allows few connections to one server, so a hidden tab gives up its own, unless it has
   * includes to watch. */
  reconnect(): void {
    this.#changes?.close();
    if ((document.hidden && this.#watched.size === 1) || this.#isClosed) return;
    this.#changes = api.watch([...this.#watched]);
    let isConnected = true;
    this.#changes.onopen = () => {
      isConnected = true;
      dismiss("server");
      void this.#refresh();
    };
    this.#changes.onerror = () => {
      if (isConnected) warn("server", "The studio's server is gone. This page carries on when it is back.");
      isConnected = false;
    };
    this.#changes.onmessage = ({ data }) => {
      if (JSON.parse(data) === this.info.id) void this.#refresh();
      else this.#listener.reloaded();
    };
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {});
    return result;
  }

  readonly #refresh = coalesced(async () => {
    if (!this.info.path) return;
    // An editor may empty or remove a file for a moment as it saves.
    await new Promise((resolve) => setTimeout(resolve, 50));
    await this.#inTurn(async () => this.#noticeChange((await api.open(this.info.id)).saved)).catch((error: Error) => {
      if (!this.#isClosed) warn("file", error.message);
    });
  });

  #noticeChange(saved: api.Saved): void {
    if (this.#isClosed || saved.revision === this.saved.revision) return;
    const hasOwnEdits = this.isEdited && this.#editor.text !== saved.source;
    // A file that is gone may be about to come back, so edits are still measured from its last text.
    this.saved = saved.revision === null ? { ...this.saved, revision: null } : saved;
    dismiss("file");
    if (saved.revision === null) {
      warn("file", `\`${this.info.name}\` is gone from the disk. Save makes it again.`);
    } else if (hasOwnEdits && this.#base !== saved.revision) {
      this.#warnOfConflict();
    } else if (!hasOwnEdits) {
      this.#load();
      this.edited();
    }
    this.#listener.saved();
  }

  #load(): void {
    this.#takeSaved();
    this.#listener.reloaded();
  }

  #warnOfConflict(): void {
    const message = `\`${this.info.name}\` has changed on disk since your edits began. Saving will ask first.`;
    warn(
      "file",
      message,
      button("Load the file", () => this.#load()),
    );
  }

  /** Ends once no save is under way. The editor must stay with this file until then. */
  async idle(): Promise<void> {
    for (let turn = null; turn !== this.#turn; await turn) turn = this.#turn;
  }

  save(): Promise<void> {
    return this.#inTurn(() => this.#save());
  }

  async #save(): Promise<void> {
    const write = async (base: string | null) => {
      const { isWritten, saved } = await api.save({ id: this.info.id, source: this.#editor.text, base });
      this.saved = saved;
      if (isWritten) this.#base = saved.revision;
      return isWritten;
    };
    let isWritten = await write(this.#base);
    while (!isWritten) {
      const theirs = this.saved.revision;
      const question = `${this.info.name} has changed on disk since your edits began.`;
      const answer = await ask("Overwrite the file?", [make("p", {}, question)], ["Overwrite", "Load the file"]);
      if (answer === "Load the file") this.#load();
      if (answer !== "Overwrite") break;
      isWritten = await write(theirs);
    }
    this.edited();
    await flushDrafts();
    if (isWritten) tell("file", `Saved \`${this.info.name}\`.`);
    this.#listener.saved();
  }

  /** Gives the id of the new file, or `null` if the user thinks better of it. */
  async saveAs(language: api.Entry["language"]): Promise<string | null> {
    const ending = language === "material" ? ".tone" : ".glsl";
    const field = make("input", { value: this.info.path ? this.info.name : this.info.name + ending, required: true });
    const label = make("label", {}, "File name, within the opened folder", field);
    if (!(await ask("Save as", [label], ["Save"]))) return null;
    const name = field.value.trim().replace(/^(\.\/)+/, "");
    const text = {
      id: `file:${/\.(tone|glsl|frag|fs)$/i.test(name) ? name : name + ending}`,
      source: this.#editor.text,
    };
    let result = await api.save({ ...text, base: null });
    while (!result.isWritten) {
      const question = make("p", {}, `${text.id.slice("file:".length)} exists already.`);
      if (!(await ask("Overwrite the file?", [question], ["Overwrite"]))) return null;
      result = await api.save({ ...text, base: result.saved.revision });
    }
    for (const id of [this.info.id, text.id]) keepDraft(id, null);
    return text.id;
  }
}
