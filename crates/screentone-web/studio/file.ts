// Keeps the text of one tab in step with what is saved. The side that loses a conflict is set aside and offered back.

import * as api from "./api.ts";
import { offer, withdraw } from "./asides.ts";
import { ServerAway } from "./connection.ts";
import { button, coalesced, make } from "./dom.ts";
import { adoptDraft, isDraftSent, keepDraft } from "./drafts.ts";
import type { Editor } from "./editor/editor.ts";
import { ask, attempt, dismiss, type Topic, tell, warn } from "./notices.ts";
import { flushOutboxes } from "./outbox.ts";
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
  readonly #editor: Editor;
  readonly #listener: FileListener;
  readonly #topic: Topic;
  /** Whether the user has been told of the present conflict. */
  #hasWarned = false;
  #isClosed = false;
  /** Saves and reads take turns, or our own save could look like someone else's. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(info: api.Document, editor: Editor, listener: FileListener) {
    const draft = adoptDraft(info, (aside) => this.#offer(aside));
    const base = draft && draft.source !== info.saved.source ? draft.base : info.saved.revision;
    this.info = info;
    this.saved = info.saved;
    this.#editor = editor;
    this.#listener = listener;
    this.#topic = `file ${info.id}`;
    editor.open(info.id, { source: draft?.source ?? info.saved.source, base }, info.language);
    if (this.#isGone && draft) this.#warnOfLoss();
    this.#followConflict();
    for (const aside of info.kept.asides) this.#offer(aside);
  }

  close(): void {
    this.#isClosed = true;
    dismiss(this.#topic);
    withdraw(this.info.id);
  }

  get text(): string {
    return this.#editor.textOf(this.info.id);
  }

  /** The revision that the editor's text comes from. */
  get #base(): string | null {
    return this.#editor.baseOf(this.info.id);
  }

  get #draft(): api.Draft {
    return { source: this.text, base: this.#base };
  }

  get isOfExport(): boolean {
    return this.info.id.startsWith("export:");
  }

  get isEdited(): boolean {
    return this.text !== this.saved.source;
  }

  get #isGone(): boolean {
    return this.saved.revision === null;
  }

  get isInConflict(): boolean {
    return !!this.info.path && !this.#isGone && this.isEdited && this.#base !== this.saved.revision;
  }

  edited(): void {
    keepDraft(this.info.id, this.isEdited ? this.#draft : null);
    this.#followConflict();
  }

  /** Puts the saved text in the editor, and gives a function that undoes that. The text of a file that is gone stays. */
  async revert(): Promise<(() => Promise<void>) | null> {
    if (this.#isGone || !this.isEdited) return null;
    if (this.isInConflict) {
      const aside = await this.#giveWay();
      return aside && (() => this.#takeBack(aside));
    }
    const edits = this.#draft;
    this.#takeSaved();
    return async () => this.#putBack(edits);
  }

  #putBack(draft: api.Draft): void {
    if (this.#isClosed) {
      // Without its edits the shader had no use for this tab. It finds the draft when it opens again.
      keepDraft(this.info.id, draft);
      return;
    }
    this.#editor.replace(this.info.id, draft);
    this.edited();
  }

  /** The copy that was set aside goes only once the server has the text as a draft. */
  async #takeBack(aside: api.Aside): Promise<void> {
    const { id } = this.info;
    this.#putBack({ source: aside.source, base: aside.base });
    await flushOutboxes();
    if (!isDraftSent(id)) return;
    await api.discardAside(id, aside.key);
    withdraw(id, aside.key);
  }

  #takeSaved(): void {
    dismiss(this.#topic);
    this.#editor.replace(this.info.id, { source: this.saved.source, base: this.saved.revision });
    this.edited();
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
      // The file is read again when the server is back.
      if (!this.#isClosed && !(error instanceof ServerAway)) warn(this.#topic, error.message);
    });
  });

  #noticeChange(saved: api.Saved): void {
    if (this.#isClosed || saved.revision === this.saved.revision) return;
    const hasOwnEdits = this.isEdited && this.text !== saved.source;
    // A file that is gone may be about to come back, so edits are still measured from its last text.
    this.saved = saved.revision === null ? { ...this.saved, revision: null } : saved;
    dismiss(this.#topic);
    this.#hasWarned = false;
    if (this.#isGone) {
      this.#warnOfLoss();
    } else if (hasOwnEdits) {
      this.#followConflict();
    } else {
      this.#takeSaved();
      this.#listener.reloaded();
    }
    this.#listener.saved(this.info.id);
  }

  #warnOfLoss(): void {
    const loss = this.isOfExport ? `no longer has the tab \`${fileNameOf(this.info.id)}\`` : "is gone from the disk";
    warn(this.#topic, `\`${this.info.name}\` ${loss}. Save makes it again.`);
  }

  /** Undo and redo can lead into a conflict and out of it, as a change on disk can. */
  #followConflict(): void {
    if (this.isInConflict === this.#hasWarned) return;
    this.#hasWarned = this.isInConflict;
    if (!this.#hasWarned) {
      dismiss(this.#topic);
      return;
    }
    const advice = this.isOfExport ? "" : " Saving will ask first.";
    const load = button("Load the file", () => attempt(() => this.#inTurn(() => this.#giveWay())));
    warn(this.#topic, `\`${this.info.name}\` has changed on disk since your edits began.${advice}`, load);
  }

  /** Ends a conflict in favour of the file, and gives the edits that it set aside. */
  async #giveWay(): Promise<api.Aside | null> {
    if (this.#isGone) return null;
    const aside = await this.#setEditsAside();
    this.#takeSaved();
    this.#listener.reloaded();
    return aside;
  }

  /** It throws unless the server has them, so that they are never replaced before then. */
  async #setEditsAside(): Promise<api.Aside | null> {
    let aside: api.Aside | null = null;
    // The user may type on while the request is under way.
    let safe: string | null = null;
    while (this.isEdited && this.text !== safe) {
      safe = this.text;
      aside = await api.setAside(this.info.id, this.#draft);
      this.#offer(aside);
    }
    return aside;
  }

  #offer(aside: api.Aside): void {
    if (this.#isClosed) return;
    const bringBack = async () => {
      if (this.text !== aside.source) await this.#setEditsAside();
      await this.#takeBack(aside);
    };
    offer({
      aside,
      id: this.info.id,
      name: this.isOfExport ? fileNameOf(this.info.id) : this.info.name,
      rival: () => this.saved.source,
      bringBack: () => this.#inTurn(bringBack),
    });
  }

  /** Ends once no save is under way. */
  async idle(): Promise<void> {
    for (let turn = null; turn !== this.#turn; await turn) turn = this.#turn;
  }

  save(): Promise<void> {
    return this.#inTurn(() => this.#save());
  }

  async #save(): Promise<void> {
    const { id, name } = this.info;
    const write = async (base: string | null, overwrites: boolean) => {
      const { isWritten, saved, aside } = await api.save({ id, source: this.text, base, overwrites });
      this.saved = saved;
      if (isWritten) this.#editor.setBase(id, saved.revision);
      if (aside) this.#offer(aside);
      return isWritten;
    };
    let isWritten = await write(this.isEdited ? this.#base : this.saved.revision, false);
    while (!isWritten) {
      const theirs = this.saved.revision;
      const question = `${name} has changed on disk since your edits began. The text that you do not choose is set aside.`;
      const answer = await ask("Overwrite the file?", [make("p", {}, question)], ["Overwrite", "Load the file"]);
      if (answer === "Load the file") await this.#giveWay();
      if (answer !== "Overwrite") break;
      isWritten = await write(theirs, true);
    }
    this.edited();
    this.#listener.saved(id);
    await flushOutboxes();
    if (isWritten) tell(this.#topic, `Saved \`${name}\`.`);
  }
}
