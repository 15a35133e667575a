// Saving under a new name: a text as a file, or the tabs of an export as a folder of files.

import type { Language } from "../player/bundle.ts";
import * as api from "./api.ts";
import { make } from "./dom.ts";
import { keepDraft } from "./drafts.ts";
import { ask } from "./notices.ts";
import type { Project } from "./project.ts";
import { fileNameOf } from "./tabs.ts";

async function askName(title: string, label: string, value: string, ...more: Node[]): Promise<string | null> {
  const field = make("input", { value, required: true });
  const answer = await ask(title, [...more, make("label", {}, `${label}, within the opened folder`, field)], ["Save"]);
  return answer && field.value.trim().replace(/^(\.\/)+/, "");
}

/** Asks before anything is written if a file holds something else, and says whether all were written. */
async function writeAll(texts: api.Source[]): Promise<boolean> {
  const overwrites = async (taken: api.Source[]) => {
    const names = taken.map(({ id }) => id.slice("file:".length)).join(", ");
    const [title, verb] = taken.length > 1 ? ["Overwrite the files?", "exist"] : ["Overwrite the file?", "exists"];
    return taken.length === 0 || !!(await ask(title, [make("p", {}, `${names} ${verb} already.`)], ["Overwrite"]));
  };
  const found = await Promise.all(texts.map(async (text) => ({ text, ...(await api.open(text.id)) })));
  const taken = found.filter(({ text, saved }) => saved.revision !== null && saved.source !== text.source);
  if (!(await overwrites(taken.map(({ text }) => text)))) return false;
  for (const { text, saved } of found) {
    let result = await api.save({ ...text, base: saved.revision });
    while (!result.isWritten) {
      if (!(await overwrites([text]))) return false;
      result = await api.save({ ...text, base: result.saved.revision });
    }
  }
  return true;
}

/** Gives the id of the new file, or `null` if the user thinks better of it. Other tabs keep their files. */
export async function saveAsFile({ main }: Project, language: Language): Promise<string | null> {
  const ending = language === "material" ? ".tone" : ".glsl";
  const name = await askName("Save as", "File name", main.info.path ? main.info.name : main.info.name + ending);
  if (name === null) return null;
  const id = `file:${/\.(tone|glsl|frag|fs)$/i.test(name) ? name : name + ending}`;
  if (!(await writeAll([{ id, source: main.text }]))) return null;
  for (const saved of [main.info.id, id]) keepDraft(saved, null);
  return id;
}

/** The same for an export. The id is that of the file that draws the picture. */
export async function saveAsFolder({ main, files }: Project): Promise<string | null> {
  const { name, export: contents } = main.info;
  const title = contents?.shaders.find(([id]) => id === main.info.id)?.[1] ?? "";
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [contents?.pick];
  const suggestion = name.replace(/\.json$/i, "") + (contents?.pick ? `/${words.join("-").slice(0, 48)}` : "");
  const note = make("p", {}, `Each tab becomes a file, and ${name} stays as it is.`);
  const folder = await askName("Save as files", "Folder", suggestion, note);
  if (folder === null) return null;
  const prefix = `${folder}/`.replace(/\/+/g, "/").replace(/^\.?\/$/, "");
  const tabs = files.filter((file) => file.isOfExport);
  const texts = tabs.map(({ info, text }) => ({ id: `file:${prefix}${fileNameOf(info.id)}`, source: text }));
  if (!(await writeAll(texts))) return null;
  for (const { id } of [...tabs.map(({ info }) => info), ...texts]) keepDraft(id, null);
  return texts.at(-1)?.id ?? null;
}
