// Joins the parts of the studio, and changes from one document to another.

import * as api from "./api.ts";
import { Channels } from "./channels.ts";
import { onServer } from "./connection.ts";
import { Controls } from "./controls.ts";
import { make, part } from "./dom.ts";
import { readKept } from "./dropped.ts";
import { Editor } from "./editor/editor.ts";
import { ExportMenu } from "./export.ts";
import { Gallery } from "./gallery.ts";
import { Host } from "./host.ts";
import { acceptExports } from "./incoming.ts";
import { Inspector } from "./inspector/inspector.ts";
import { Kept, onSettingsKept } from "./kept.ts";
import { remember, startLooks } from "./looks.ts";
import { ViewChooser } from "./material/chooser.ts";
import { rememberMap } from "./material/maps.ts";
import { attempt, dismiss } from "./notices.ts";
import { flushOutboxes, resumeOutboxes } from "./outbox.ts";
import { Playback } from "./playback.ts";
import { followChannels } from "./programme.ts";
import { Project } from "./project.ts";
import { Proportions } from "./proportions.ts";
import { reset } from "./reset.ts";
import { newShader, saveAs } from "./save-as.ts";
import { Seams } from "./seams.ts";
import { ExportSize } from "./size.ts";
import { fileNameOf, passTitle } from "./tabs.ts";
import { type Subject, Takeaway } from "./takeaway.ts";
import { Texts } from "./texts.ts";
import { StudioView } from "./view.ts";

interface Opened {
  project: Project;
  kept: Kept;
  host: Host;
}

let present: Opened | null = null;
/** The folders of `--media`. */
let media: string[] = [];
let wantedId = "";

customElements.define("screentone-view", StudioView);
const view = part("picture", StudioView);
const autoRun = part("auto-run", HTMLInputElement);
const changeset = part("changeset", HTMLInputElement);
const mute = part("mute", HTMLInputElement);
const pick = part("pick", HTMLSelectElement);
const editor = new Editor(part("editor", HTMLElement), (id) => {
  present?.project.file(id)?.edited();
  present?.host.edited(autoRun.checked);
  showTitle();
  inspector.update();
});
const controls = new Controls(view);
const texts = new Texts((name, text) => present?.host.setText(name, text));
const channels = new Channels(view, {
  changed: (channel, given) => present?.kept.setImage(channel, given),
  updated: () => void attempt(playChannels),
});
const playback = new Playback(view);
const gallery = new Gallery((id) => attempt(() => open(id)));
const exportSize = new ExportSize();
const proportions = new Proportions(view, exportSize);
const viewChooser = new ViewChooser(view, (map) => {
  // No pixel of a lit shape is a pixel of the shader.
  if (map === null) inspector.clear();
  present?.host.showMap(map);
});
const takeaway = new Takeaway(view, channels, exportSize, subject, () => controls.update());
const seams = new Seams(view, exportSize, takeaway, () => controls.update());
const exportMenu = new ExportMenu(takeaway, exportSize, playback, () => (view.isLit ? viewChooser.shape : null));
const inspector = new Inspector(view, editor, takeaway, {
  subject,
  project: () => present?.project,
  wantsFlat: () => present?.host.showMap("color"),
  warned: (revision, hazards) => present?.host.warn(revision, hazards),
});
const playChannels = followChannels(channels, playback, takeaway, () => {
  part("hearing", HTMLElement).hidden = !playback.hasSound;
  controls.update();
});

function subject(): Subject | null {
  const text = present?.host.accepted;
  if (!present || !text) return null;
  const { project, host } = present;
  const isSaved = ({ id, source }: api.Source) => {
    const file = project.file(id);
    // An include with no tab can change only on disk.
    return file ? source === file.saved.source : id !== text.id && host.isUpToDateWithDisk;
  };
  return {
    text,
    revision: host.revision,
    isInEditor: host.showsEditorsText,
    info: project.main.info,
    isSaved,
    media,
    texts: host.texts,
    setText: (name, value) => host.setText(name, value),
  };
}

/** Its card in the gallery. All the shaders of an export share one. */
function cardOf(id: string): string {
  return id.replace(/^export:[^:]*:[^:]*:/, "file:");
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
  inspector.update();
}

/** Selects the place of a diagnostic, in its tab. */
async function reveal(project: Project, { tab, span }: api.Diagnostic): Promise<void> {
  if (tab && span && (await project.reveal(tab))) editor.select(span);
}

function clearStage(): void {
  view.unload();
  viewChooser.update();
  channels.clear();
  seams.update();
  controls.update();
  texts.update([]);
  dismiss("texts");
}

/** Gives a shader that was saved under a new name what it had under the old one. */
function takeAlong(old: Opened, { id }: api.Document, kept: Kept): void {
  const { info } = old.project.main;
  editor.rename(info.id, id);
  if (info.id !== id) {
    kept.copyFrom(old.kept);
    rememberMap(id, view.map);
    old.kept.setAccepted(null);
  }
  // The text of a preset is its own again, and so are its settings.
  if (!info.path) {
    old.kept.clearValues();
    old.kept.clearImages();
  }
  kept.setAccepted(old.host.accepted && { ...old.host.accepted, tabs: [] });
}

/**
 * How a document comes to be opened. One that is `renamed` is the present text under a new name, so the picture and its
 * images stay. One that is `rewritten` is read again even if it is open, since its text may have been set aside.
 */
type Arrival = "chosen" | "renamed" | "rewritten";

async function open(id: string, arrival: Arrival = "chosen"): Promise<void> {
  wantedId = id;
  const old = present?.project;
  if (old && [old.main.info.id, cardOf(old.main.info.id)].includes(id) && arrival === "chosen") return;
  await flushOutboxes();
  const info = await api.open(id);
  const kept = await Kept.fetch(info);
  const images = await readKept(kept);
  const others = await Project.fetchTabs(info, kept.accepted);
  await present?.project.idle();
  if (wantedId !== id) return;
  present?.host.close();
  present?.project.close();
  if (arrival === "renamed" && present) {
    takeAlong(present, info, kept);
  } else {
    clearStage();
    channels.restore(images);
  }
  dismiss("action");
  dismiss("reset");
  part("command", HTMLElement).hidden = true;

  const project: Project = new Project(info, others, editor, {
    saved(id) {
      showTitle();
      showChangeset();
      for (const card of new Set([id, cardOf(info.id)])) gallery.refresh(card);
      host.keepAccepted();
      // A save may have overtaken the check of the text that it saved.
      host.edited(false);
    },
    reloaded: () => host.reloaded(),
    shown() {
      showTab();
      host.keepAccepted();
    },
  });
  const host: Host = new Host(project, kept, view, {
    accepted() {
      proportions.update();
      viewChooser.update();
      controls.update();
      texts.update(host.texts);
      channels.intake = host.intake ?? channels.intake;
      channels.update();
      inspector.update();
    },
    reveal: (diagnostic) => attempt(() => reveal(project, diagnostic)),
    async inspect(diagnostic) {
      await attempt(() => reveal(project, diagnostic));
      if (diagnostic.spot && present?.project === project) inspector.inspect(diagnostic.spot);
    },
  });
  present = { project, kept, host };
  inspector.clear();
  history.replaceState(null, "", `#${new URLSearchParams({ open: info.id })}`);
  gallery.mark(cardOf(info.id));
  showPicker(info);
  showTab();
  await host.start();
}

/** Catches up with what was done to the folder from outside, such as making an include that was missing. */
async function lookAround(): Promise<void> {
  gallery.list(await api.library());
  gallery.mark(present ? cardOf(present.project.main.info.id) : "");
  if (present?.host.lacksInput) present.host.edited(autoRun.checked);
}

/** Opens a file that the studio has just written. */
async function openNew(id: string, arrival: Arrival = "chosen"): Promise<void> {
  gallery.list(await api.library());
  gallery.refresh(id);
  await open(id, arrival);
}

async function save(asNew: boolean): Promise<void> {
  if (!present || document.querySelector("dialog[open]")) return;
  const { project, host } = present;
  const { path, export: contents } = project.main.info;
  if (path && !contents && !asNew) return project.save();
  const id = await saveAs(project, host.language);
  if (id) await openNew(id, "renamed");
}

async function create(): Promise<void> {
  const id = await newShader();
  if (id) await openNew(id, "rewritten");
}

async function resetExample(): Promise<void> {
  const opened = present;
  if (opened) await reset(opened.project, opened.host, () => present === opened);
}

function takeShortcut(event: KeyboardEvent): void {
  // With a layout in another script, a shortcut goes by the key's place.
  const name = /^[ -~]+$/.test(event.key) ? event.key : event.code.replace("Key", "");
  const key = (event.ctrlKey || event.metaKey) && !event.altKey ? name.toLowerCase() : "";
  if (key === "enter") void present?.host.run();
  else if (key === "s") void attempt(() => save(event.shiftKey));
  else return;
  event.preventDefault();
}

async function start(): Promise<void> {
  const library = await api.library();
  gallery.list(library);
  exportMenu.list(library.targets);
  media = library.media;
  resumeOutboxes(library.folder, () => {
    view.reportPlayedValue();
    // Another browser tab may have replaced this one's drafts on the server.
    for (const file of present?.project.files ?? []) if (file.isEdited) file.edited();
  });
  const id = new URLSearchParams(location.hash.slice(1)).get("open") ?? library.start;
  addEventListener("focus", () => lookAround().catch(() => {}));
  await open(id).catch(async (error: unknown) => {
    await open(library.presets[0]?.id ?? id);
    throw error;
  });
}

startLooks(view, () => present?.host.exhausted());
onSettingsKept((id) => gallery.refreshSoon(cardOf(id)));
acceptExports(openNew);
onServer("back", () => present?.host.edited(false));
view.addEventListener("choice", ({ detail }) => present?.kept.setValue(detail.name, detail.chosen));
remember(autoRun, () => autoRun.checked && present?.host.edited(true));
remember(mute, () => {
  playback.isMuted = mute.checked;
});
pick.onchange = () => attempt(() => open(pick.value));
changeset.onchange = showChangeset;
part("run", HTMLElement).onclick = () => present?.host.run();
part("reset", HTMLElement).onclick = () => attempt(resetExample);
part("new", HTMLElement).onclick = () => attempt(create);
part("save", HTMLElement).onclick = () => attempt(() => save(false));
part("save-as", HTMLElement).onclick = () => attempt(() => save(true));
part("open-export", HTMLElement).onclick = () => attempt(() => exportMenu.open());
document.addEventListener("visibilitychange", () => present?.project.reconnect());
// It comes first, since the marker on the picture keeps its keys to itself.
addEventListener("keydown", takeShortcut, true);
void attempt(start);
