// Keeps the text of one tab in step with what is saved, without ever losing either unasked.

import * as api from "./api.ts";
import { button, coalesced, make } from "./dom.ts";
import { adoptDraft, flushDrafts, keepDraft } from "./drafts.ts";
import type { Editor } from "./editor/editor.ts";
import { ask, dismiss, type Topic, tell, warn } from "./notices.ts";
import { fileNameOf } from "./tabs.ts";

export interface FileListener {
  /** What is saved is now different. */
  saved(id: string): void;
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
  readonly #topic: Topic;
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
    this.#topic = `file ${info.id}`;
    if (info.path && this.#base !== info.saved.revision) this.#warnOfConflict();
  }

  close(): void {
    this.#isClosed = true;
    dismiss(this.#topic);
  }

  get text(): string {
    return this.#editor.textOf(this.info.id);
  }

  get isOfExport(): boolean {
    return this.info.id.startsWith("export:");
  }

  get isEdited(): boolean {
    return this.text !== this.saved.source;
  }

  edited(): void {
    keepDraft(this.info.id, this.isEdited ? { source: this.text, base: this.#base } : null);
  }

  /** Puts the saved text in the editor, and offers the edits back. */
  revert(): void {
    const [edits, base, isEdited] = [this.text, this.#base, this.isEdited];
    this.#takeSaved();
    const undo = () => {
      this.#base = base;
      this.#editor.replace(this.info.id, edits);
      dismiss(this.#topic);
    };
    if (isEdited) warn(this.#topic, "Your edits are put away.", button("Undo", undo));
  }

  #takeSaved(): void {
    this.#base = this.saved.revision;
    dismiss(this.#topic);
    this.#editor.replace(this.info.id, this.saved.source);
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(job);
    this.#turn = result.catch(() => {});
    return result;
  }

  readonly refresh = coalesced(async () => {
    if (!this.info.path) return;
    // An editor may empty or remove a file for a moment as it saves.
    await new Promise((resolve) => setTimeout(resolve, 50));
    await this.#inTurn(async () => this.#noticeChange((await api.open(this.info.id)).saved)).catch((error: Error) => {
      if (!this.#isClosed) warn(this.#topic, error.message);
    });
  });

  #noticeChange(saved: api.Saved): void {
    if (this.#isClosed || saved.revision === this.saved.revision) return;
    const hasOwnEdits = this.isEdited && this.text !== saved.source;
    // A file that is gone may be about to come back, so edits are still measured from its last text.
    this.saved = saved.revision === null ? { ...this.saved, revision: null } : saved;
    dismiss(this.#topic);
    if (saved.revision === null) {
      const loss = this.isOfExport ? `no longer has the tab \`${fileNameOf(this.info.id)}\`` : "is gone from the disk";
      warn(this.#topic, `\`${this.info.name}\` ${loss}. Save makes it again.`);
    } else if (hasOwnEdits && this.#base !== saved.revision) {
      this.#warnOfConflict();
    } else if (!hasOwnEdits) {
      this.#load();
      this.edited();
    }
    this.#listener.saved(this.info.id);
  }

  #load(): void {
    this.#takeSaved();
    this.#listener.reloaded();
  }

  #warnOfConflict(): void {
    const message = `\`${this.info.name}\` has changed on disk since your edits began.${this.isOfExport ? "" : " Saving will ask first."}`;
    warn(
      this.#topic,
      message,
      button("Load the file", () => this.#load()),
    );
  }

  /** Ends once no save is under way. */
  async idle(): Promise<void> {
    for (let turn = null; turn !== this.#turn; await turn) turn = this.#turn;
  }

  save(): Promise<void> {
    return this.#inTurn(() => this.#save());
  }

  async #save(): Promise<void> {
    const write = async (base: string | null) => {
      const { isWritten, saved } = await api.save({ id: this.info.id, source: this.text, base });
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
    if (isWritten) tell(this.#topic, `Saved \`${this.info.name}\`.`);
    this.#listener.saved(this.info.id);
  }
}
