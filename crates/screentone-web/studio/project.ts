// The open shader as the editor has it: its main text, and a tab for each of its other passes and includes.

import * as api from "./api.ts";
import type { Editor } from "./editor/editor.ts";
import { type FileListener, OpenFile } from "./file.ts";
import { fileNameOf, passTitle, showTabs } from "./tabs.ts";
import { Watcher } from "./watcher.ts";

export interface ProjectListener extends FileListener {
  /** Another tab is in the editor. */
  shown(): void;
}

export class Project {
  readonly main: OpenFile;
  shown: OpenFile;
  /** The main one is last. */
  #files: OpenFile[];
  readonly #editor: Editor;
  readonly #listener: ProjectListener;
  readonly #watcher = new Watcher((id) => this.#changed(id));
  #report: api.Report | null = null;
  /** The ids of the tabs that are on their way. */
  readonly #opening = new Set<string>();
  #isClosed = false;

  /** The documents of the other tabs that are known before a shader is compiled. */
  static async fetchTabs(main: api.Document, accepted: api.Accepted | null): Promise<api.Document[]> {
    const ofExport = main.export?.tabs.filter((id) => id !== main.id) ?? [];
    // Their drafts must be in the first run, or that would take the place of the last picture.
    const ofPicture = accepted?.tabs.filter((id) => id !== main.id && id.startsWith("file:")) ?? [];
    const documents = await Promise.all([
      ...ofExport.map(api.open),
      ...ofPicture.map((id) => api.open(id).catch(() => null)),
    ]);
    return documents.filter((info) => info !== null);
  }

  constructor(main: api.Document, others: api.Document[], editor: Editor, listener: ProjectListener) {
    this.#editor = editor;
    this.#listener = listener;
    this.main = this.shown = new OpenFile(main, editor, listener);
    this.#files = [...others.map((other) => new OpenFile(other, editor, listener)), this.main];
    editor.show(main.id);
    this.#watcher.add(this.#files.map(({ info }) => info.id));
  }

  get files(): readonly OpenFile[] {
    return this.#files;
  }

  get isEdited(): boolean {
    return this.#files.some((file) => file.isEdited);
  }

  /** The server reads a file that is not edited for itself. The tabs of an export are not files. */
  get text(): api.Text {
    return this.#gather(
      (file) => file.text,
      (file) => file.isEdited,
    );
  }

  get savedText(): api.Text {
    return this.#gather(
      (file) => file.saved.source,
      () => false,
    );
  }

  #gather(sourceOf: (file: OpenFile) => string, isWanted: (file: OpenFile) => boolean): api.Text {
    const others = this.#files.filter((file) => file !== this.main && (file.isOfExport || isWanted(file)));
    const source = (file: OpenFile) => ({ id: file.info.id, source: sourceOf(file) });
    return { ...source(this.main), others: others.map(source) };
  }

  /** Whether each of these texts that has a tab is what the editor holds. */
  isInEditor(text: api.Text): boolean {
    return this.#agrees(text, (file) => file.text);
  }

  /** Whether each of these texts that has a tab is what is saved. */
  isSaved(text: api.Text): boolean {
    return this.#agrees(text, (file) => file.saved.source);
  }

  #agrees(text: api.Text, sourceOf: (file: OpenFile) => string): boolean {
    const agrees = ({ id, source }: api.Source) => {
      const file = this.file(id);
      return !file || sourceOf(file) === source;
    };
    return text.id === this.main.info.id && [text, ...text.others].every(agrees);
  }

  file(id: string | null): OpenFile | undefined {
    return this.#files.find(({ info }) => info.id === id);
  }

  show(id: string): void {
    this.shown = this.file(id) ?? this.shown;
    this.#editor.show(this.shown.info.id);
    this.#listener.shown();
  }

  /** Shows a text, and gives it a tab if it has none, as an include of a lone pass has not. Says whether it is shown. */
  async reveal(id: string): Promise<boolean> {
    const info = this.file(id) ? null : await api.open(id);
    if (this.#isClosed) return false;
    if (info && !this.file(id)) {
      const file = new OpenFile(info, this.#editor, this.#listener);
      this.#files.splice(-1, 0, file);
      this.#watcher.add([id]);
      // Its draft is part of the shader.
      if (file.isEdited) this.#listener.reloaded();
      else if (this.#report) this.#editor.annotate(id, this.#report);
    }
    this.show(id);
    return true;
  }

  showTabs(): void {
    const tabs = this.#files.map((file) => {
      const { id } = file.info;
      const diagnostics = this.#report?.diagnostics ?? [];
      const severities = diagnostics.flatMap(({ tab, severity }) => (tab === id ? [severity] : []));
      return {
        id,
        title: file.isOfExport ? passTitle(fileNameOf(id)) : fileNameOf(id),
        isShown: file === this.shown,
        isEdited: file.isEdited,
        severity: severities.includes("error") ? ("error" as const) : (severities[0] ?? ("" as const)),
      };
    });
    showTabs(tabs, (id) => this.show(id));
  }

  /** Takes a report of the present text: it marks the diagnostics, and brings the tabs into line. */
  follow(report: api.Report): void {
    this.#report = report;
    // A refusal names only some of the tabs.
    if (!report.diagnostics.some(({ severity }) => severity === "error")) this.#keepOnly(report.tabs);
    for (const file of this.#files) this.#editor.annotate(file.info.id, report);
    this.showTabs();
    this.#watcher.add([...report.includes, ...report.tabs]);
    void this.#openTabs(report);
  }

  /** A tab that the shader no longer has stays while it is shown or edited. */
  #keepOnly(ids: string[]): void {
    const isKept = (file: OpenFile) =>
      ids.includes(file.info.id) || file === this.main || file === this.shown || file.isEdited || file.isOfExport;
    for (const file of this.#files) if (!isKept(file)) file.close();
    this.#files = this.#files.filter(isKept);
    this.#sort(ids);
  }

  #sort(ids: string[]): void {
    const rank = (file: OpenFile) => (file === this.main ? ids.length : ids.indexOf(file.info.id));
    if (!this.main.isOfExport) this.#files.sort((a, b) => rank(a) - rank(b));
  }

  async #openTabs(report: api.Report): Promise<void> {
    const ids = [...new Set(report.tabs)].filter((id) => !this.file(id) && !this.#opening.has(id));
    if (ids.length === 0) return;
    for (const id of ids) this.#opening.add(id);
    // One that cannot be read gets no tab, and the compiler says why.
    const documents = await Promise.all(ids.map((id) => api.open(id).catch(() => null)));
    for (const id of ids) this.#opening.delete(id);
    if (this.#isClosed) return;
    const files = documents.flatMap((info) => (info ? [new OpenFile(info, this.#editor, this.#listener)] : []));
    this.#files.splice(-1, 0, ...files);
    if (report.tabs.length >= this.#files.length - 1) this.#sort(report.tabs);
    for (const file of files) if (!file.isEdited) this.#editor.annotate(file.info.id, report);
    this.#listener.shown();
    // Their drafts are part of the shader.
    if (files.some((file) => file.isEdited)) this.#listener.reloaded();
  }

  #changed(id: string | null): void {
    for (const file of this.#files) if (id === null || file.info.id === id) void file.refresh();
    if (id !== null && !this.file(id)) this.#listener.reloaded();
  }

  reconnect(): void {
    this.#watcher.reconnect();
  }

  /** Saves each tab that is edited or gone from the disk, or else the one that is shown. */
  async save(): Promise<void> {
    const due = this.#files.filter((file) => file.isEdited || file.saved.revision === null);
    for (const file of due.length > 0 ? due : [this.shown]) if (file.info.path && !this.#isClosed) await file.save();
  }

  /** Ends once no save is under way. */
  async idle(): Promise<void> {
    for (const file of this.#files) await file.idle();
  }

  close(): void {
    this.#isClosed = true;
    this.#watcher.close();
    for (const file of this.#files) file.close();
  }
}
