// Joins the parts of the studio, and changes from one document to another.

import type { Values } from "../player/bundle.ts";
import { ScreentoneView } from "../player/view.ts";
import * as api from "./api.ts";
import { Channels } from "./channels.ts";
import { Controls } from "./controls.ts";
import { part } from "./dom.ts";
import { flushDrafts, resumeDrafts } from "./drafts.ts";
import { Editor } from "./editor/editor.ts";
import { ExportMenu } from "./export.ts";
import { OpenFile } from "./file.ts";
import { Gallery } from "./gallery.ts";
import { Host } from "./host.ts";
import { remember, startLooks } from "./looks.ts";
import { attempt, dismiss } from "./notices.ts";
import { startProbe } from "./probe.ts";
import { Seams } from "./seams.ts";
import { type Subject, Takeaway } from "./takeaway.ts";

/** In the tab's storage: the open document's id and values, across a reload. */
const CARRIED_VALUES = "screentone.values.1";

let present: { file: OpenFile; host: Host } | null = null;
let wantedId = "";
/** By id, the values that documents were left with. A preset that was not edited starts afresh. */
const leftValues = new Map<string, Values>();

customElements.define("screentone-view", ScreentoneView);
const view = part("picture", ScreentoneView);
const [autoRun, changeset] = [part("auto-run", HTMLInputElement), part("changeset", HTMLInputElement)];
const editor = new Editor(part("editor", HTMLElement), () => {
  present?.file.edited();
  present?.host.edited(autoRun.checked);
  showTitle();
});
const controls = new Controls(view);
const channels = new Channels(view);
const gallery = new Gallery((id) => attempt(() => open(id)));
const takeaway = new Takeaway(view, channels, subject, () => controls.update());
const seams = new Seams(view, takeaway, () => controls.update());
const exportMenu = new ExportMenu(takeaway);

function subject(): Subject | null {
  const text = present?.host.accepted;
  return present && text ? { text, info: present.file.info, savedSource: present.file.saved.source } : null;
}

function showTitle(): void {
  if (!present) return;
  const { info, isEdited, saved } = present.file;
  part("name", HTMLElement).textContent = info.name;
  part("state", HTMLElement).textContent = isEdited
    ? "edited"
    : !info.path
      ? "preset"
      : saved.revision
        ? "saved"
        : "deleted";
  document.title = `${isEdited ? "• " : ""}${info.name} – Screentone`;
}

function showChangeset(): void {
  editor.compareWith(changeset.checked && present ? present.file.saved.source : null);
}

function leave({ file }: { file: OpenFile }): void {
  if (file.info.path || file.isEdited) leftValues.set(file.info.id, new Map(view.values));
  else leftValues.delete(file.info.id);
  view.unload();
  channels.clear();
  seams.update();
  controls.update();
}

/** `isRenamed` says that it is the present text under a new name, so that the picture and its images stay. */
async function open(id: string, isRenamed = false): Promise<void> {
  wantedId = id;
  if (id === present?.file.info.id && !isRenamed) return;
  await flushDrafts();
  const info = await api.open(id);
  await present?.file.idle();
  if (wantedId !== id) return;
  present?.host.close();
  present?.file.close();
  if (isRenamed) {
    editor.rename(id);
  } else {
    if (present) leave(present);
    for (const [name, numbers] of leftValues.get(id) ?? []) view.setValue(name, numbers);
  }
  dismiss("action");
  part("command", HTMLElement).hidden = true;

  const file: OpenFile = new OpenFile(info, editor, {
    saved() {
      showTitle();
      showChangeset();
      gallery.refresh(id);
    },
    reloaded: () => host.edited(true),
  });
  const host = new Host(info, editor, view, {
    accepted() {
      controls.update();
      channels.update();
    },
    includes: (ids) => file.watch(ids),
  });
  present = { file, host };
  history.replaceState(null, "", `#${new URLSearchParams({ open: id })}`);
  gallery.mark(id);
  showTitle();
  showChangeset();
  await host.start(file.saved.source);
}

/** Catches up with what was done to the folder from outside, such as making an include that was missing. */
async function lookAround(): Promise<void> {
  gallery.list(await api.library());
  gallery.mark(present?.file.info.id ?? "");
  if (present?.host.lacksInput) present.host.edited(autoRun.checked);
}

async function save(asNew: boolean): Promise<void> {
  if (!present || document.querySelector("dialog[open]")) return;
  const { file, host } = present;
  if (file.info.path && !asNew) return file.save();
  const id = await file.saveAs(host.language);
  if (!id) return;
  gallery.list(await api.library());
  gallery.refresh(id);
  await open(id, true);
}

function reset(): void {
  present?.file.revert();
  void present?.host.run("reset");
}

async function start(): Promise<void> {
  const library = await api.library();
  gallery.list(library);
  resumeDrafts(library.folder, () => present?.file.isEdited && present.file.edited());
  const id = new URLSearchParams(location.hash.slice(1)).get("open") ?? library.start;
  const [carriedId, values]: [string?, [string, number[]][]?] = JSON.parse(
    sessionStorage.getItem(CARRIED_VALUES) ?? "[]",
  );
  addEventListener("pagehide", () => {
    sessionStorage.setItem(CARRIED_VALUES, JSON.stringify([present?.file.info.id, [...view.values]]));
  });
  if (carriedId === id) leftValues.set(id, new Map(values));
  addEventListener("focus", () => lookAround().catch(() => {}));
  await open(id).catch(async (error: unknown) => {
    await open(library.presets[0]?.id ?? id);
    throw error;
  });
}

startLooks(view, (width, height) => {
  takeaway.setSize(width, height);
  exportMenu.setSize(width, height);
});
startProbe(view, () => present?.host.accepted ?? null);
remember(autoRun, () => autoRun.checked && present?.host.edited(true));
view.addEventListener("frame", ({ detail }) => detail.isExhausted && present?.host.exhausted());
changeset.onchange = showChangeset;
part("run", HTMLElement).onclick = () => present?.host.run();
part("reset", HTMLElement).onclick = reset;
part("save", HTMLElement).onclick = () => attempt(() => save(false));
part("save-as", HTMLElement).onclick = () => attempt(() => save(true));
part("open-export", HTMLElement).onclick = () => attempt(() => exportMenu.open());
document.addEventListener("visibilitychange", () => present?.file.reconnect());
addEventListener("keydown", (event) => {
  // With a layout in another script, a shortcut goes by the key's place.
  const name = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const key = (event.ctrlKey || event.metaKey) && !event.altKey ? name.toLowerCase() : "";
  if (key === "enter") void present?.host.run();
  else if (key === "s") void attempt(() => save(event.shiftKey));
  else return;
  event.preventDefault();
});
void attempt(start);
