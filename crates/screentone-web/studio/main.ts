// Joins the parts of the studio, and changes from one document to another.

import type { Values } from "../player/bundle.ts";
import * as api from "./api.ts";
import { Channels } from "./channels.ts";
import { Controls } from "./controls.ts";
import { make, part } from "./dom.ts";
import { flushDrafts, resumeDrafts } from "./drafts.ts";
import { Editor } from "./editor/editor.ts";
import { ExportMenu } from "./export.ts";
import { Gallery } from "./gallery.ts";
import { Host } from "./host.ts";
import { remember, startLooks } from "./looks.ts";
import { attempt, dismiss } from "./notices.ts";
import { startProbe } from "./probe.ts";
import { Project } from "./project.ts";
import { saveAsFile, saveAsFolder } from "./save-as.ts";
import { Seams } from "./seams.ts";
import { fileNameOf, passTitle } from "./tabs.ts";
import { type Subject, Takeaway } from "./takeaway.ts";
import { StudioView } from "./view.ts";

/** In the tab's storage: the open document's id and values, across a reload. */
const CARRIED_VALUES = "screentone.values.1";

let present: { project: Project; host: Host } | null = null;
/** The folders of `--media`. */
let media: string[] = [];
let wantedId = "";
/** By id, the values that documents were left with. A preset that was not edited starts afresh. */
const leftValues = new Map<string, Values>();

customElements.define("screentone-view", StudioView);
const view = part("picture", StudioView);
const [autoRun, changeset] = [part("auto-run", HTMLInputElement), part("changeset", HTMLInputElement)];
const pick = part("pick", HTMLSelectElement);
const editor = new Editor(part("editor", HTMLElement), (id) => {
  present?.project.file(id)?.edited();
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
  if (!present?.host.accepted) return null;
  const { project, host } = present;
  const isSaved = ({ id, source }: api.Source) => source === project.file(id)?.saved.source;
  return host.accepted && { text: host.accepted, info: project.main.info, isSaved, media };
}

/** Its card in the gallery. All the shaders of an export share one. */
function cardOf({ id, name, export: contents }: api.Document): string {
  return contents ? `file:${name}` : id;
}

function showTitle(): void {
  if (!present) return;
  const { isEdited, main } = present.project;
  const { info, saved } = main;
  const unedited = info.export ? "export" : !info.path ? "preset" : saved.revision ? "saved" : "deleted";
  part("name", HTMLElement).textContent = info.name;
  part("state", HTMLElement).textContent = isEdited ? "edited" : unedited;
  document.title = `${isEdited ? "• " : ""}${info.name} – Screentone`;
  present.project.showTabs();
}

function showPicker({ id, export: contents }: api.Document): void {
  const shaders = contents?.shaders ?? [];
  pick.replaceChildren(...shaders.map(([value, title], at) => make("option", { value }, `${at + 1}. ${title}`)));
  pick.value = id;
  pick.hidden = shaders.length < 2;
}

function showChangeset(): void {
  editor.compareWith(changeset.checked && present ? present.project.shown.saved.source : null);
}

function showTab(): void {
  const shown = present?.project.shown;
  showTitle();
  showChangeset();
  channels.showTab(fileNameOf(shown?.info.id ?? ""), shown?.isOfExport ? passTitle : (name) => name);
}

function leave({ main: { info }, isEdited }: Project): void {
  if (info.path || isEdited) leftValues.set(info.id, new Map(view.values));
  else leftValues.delete(info.id);
  view.unload();
  channels.clear();
  seams.update();
  controls.update();
}

/** `isRenamed` says that it is the present text under a new name, so that the picture and its images stay. */
async function open(id: string, isRenamed = false): Promise<void> {
  wantedId = id;
  const old = present?.project;
  if (old && [old.main.info.id, cardOf(old.main.info)].includes(id) && !isRenamed) return;
  await flushDrafts();
  const [info, others] = await Project.fetch(id);
  await present?.project.idle();
  if (wantedId !== id) return;
  present?.host.close();
  present?.project.close();
  if (isRenamed && present) {
    editor.rename(present.project.main.info.id, info.id);
  } else {
    if (present) leave(present.project);
    for (const [name, numbers] of leftValues.get(info.id) ?? []) view.setValue(name, numbers);
  }
  dismiss("action");
  part("command", HTMLElement).hidden = true;

  const project: Project = new Project(info, others, editor, {
    saved(id) {
      showTitle();
      showChangeset();
      for (const card of new Set([id, cardOf(info)])) gallery.refresh(card);
    },
    reloaded: () => host.edited(true),
    shown: showTab,
  });
  const host = new Host(project, view, {
    accepted() {
      controls.update();
      channels.update();
    },
    reveal({ tab, span }) {
      if (!tab || !span || !project.file(tab)) return;
      project.show(tab);
      editor.select(span);
    },
  });
  present = { project, host };
  history.replaceState(null, "", `#${new URLSearchParams({ open: info.id })}`);
  gallery.mark(cardOf(info));
  showPicker(info);
  showTab();
  await host.start();
}

/** Catches up with what was done to the folder from outside, such as making an include that was missing. */
async function lookAround(): Promise<void> {
  gallery.list(await api.library());
  gallery.mark(present ? cardOf(present.project.main.info) : "");
  if (present?.host.lacksInput) present.host.edited(autoRun.checked);
}

async function save(asNew: boolean): Promise<void> {
  if (!present || document.querySelector("dialog[open]")) return;
  const { project, host } = present;
  const { path, export: contents } = project.main.info;
  if (path && !contents && !asNew) return project.save();
  const id = await (contents ? saveAsFolder(project) : saveAsFile(project, host.language));
  if (!id) return;
  gallery.list(await api.library());
  gallery.refresh(id);
  await open(id, true);
}

function reset(): void {
  for (const file of present?.project.files ?? []) file.revert();
  void present?.host.run("reset");
}

async function start(): Promise<void> {
  const library = await api.library();
  gallery.list(library);
  media = library.media;
  resumeDrafts(library.folder, () => {
    for (const file of present?.project.files ?? []) if (file.isEdited) file.edited();
  });
  const id = new URLSearchParams(location.hash.slice(1)).get("open") ?? library.start;
  const [carriedId, values]: [string?, [string, number[]][]?] = JSON.parse(
    sessionStorage.getItem(CARRIED_VALUES) ?? "[]",
  );
  addEventListener("pagehide", () => {
    sessionStorage.setItem(CARRIED_VALUES, JSON.stringify([present?.project.main.info.id, [...view.values]]));
  });
  if (carriedId === id) leftValues.set(id, new Map(values));
  addEventListener("focus", () => lookAround().catch(() => {}));
  await open(id).catch(async (error: unknown) => {
    await open(library.presets[0]?.id ?? id);
    throw error;
  });
}

startLooks(
  view,
  (width, height) => {
    takeaway.setSize(width, height);
    exportMenu.setSize(width, height);
  },
  () => present?.host.exhausted(),
);
startProbe(view, () => present?.host.accepted ?? null);
remember(autoRun, () => autoRun.checked && present?.host.edited(true));
pick.onchange = () => attempt(() => open(pick.value));
changeset.onchange = showChangeset;
part("run", HTMLElement).onclick = () => present?.host.run();
part("reset", HTMLElement).onclick = reset;
part("save", HTMLElement).onclick = () => attempt(() => save(false));
part("save-as", HTMLElement).onclick = () => attempt(() => save(true));
part("open-export", HTMLElement).onclick = () => attempt(() => exportMenu.open());
document.addEventListener("visibilitychange", () => present?.project.reconnect());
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
