// Saving under a new name: a shader as a file, the tabs of an export as a folder of files, or a new shader.

import type { Language } from "../player/bundle.ts";
import * as api from "./api.ts";
import { make, messageOf, prose } from "./dom.ts";
import { forgetDraft, keepDraft } from "./drafts.ts";
import { ask } from "./notices.ts";
import { flushOutboxes } from "./outbox.ts";
import type { Project } from "./project.ts";

const NEW_GLSL = `// @slider speed 0 4 1
uniform float speed;

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec2 uv = fragCoord / iResolution.xy;
  fragColor = vec4(uv, .5 + .5 * sin(speed * iTime), 1);
}
`;

const NEW_MATERIAL = `@shader #untitled {
  // @step stripes 1
  @uniform stripes: float(1, 16, 4);

  @fragment {
    color: mix(#F3EAD7, #182F43, smoothstep(-.2, .2, cos(fract(uv_u) * stripes * 6.283185307179586)));
  }
}
`;

interface Question {
  title: string;
  label: string;
  suggestion: string;
  more: Node[];
  /** The text to save, once it has a name. */
  textFor(name: string): api.Text;
}

/** Asks before anything is written if a file holds something else. */
async function write(text: api.Text, name: string): Promise<api.SavedAs | null> {
  await flushOutboxes();
  let outcome = await api.saveAs({ ...text, name, agreed: [] });
  while ("taken" in outcome) {
    const { taken } = outcome;
    const names = taken.map((file) => file.name).join(", ");
    const title = taken.length > 1 ? "Overwrite the files?" : "Overwrite the file?";
    const message = `${names} ${taken.length > 1 ? "exist" : "exists"} already.`;
    if (!(await ask(title, [make("p", {}, message)], ["Overwrite"]))) return null;
    outcome = await api.saveAs({ ...text, name, agreed: taken });
  }
  forgetDraft(outcome.saved.id);
  return outcome.saved;
}

/** Asks again, with the reason, until a name is taken or the user thinks better of it. */
async function askAndWrite({ title, label, suggestion, more, textFor }: Question): Promise<api.SavedAs | null> {
  const field = make("input", { value: suggestion, required: true, autofocus: true });
  const problem = make("p", { className: "problem", role: "alert" });
  const body = [...more, make("label", {}, `${label}, within the opened folder`, field), problem];
  while (await ask(title, body, ["Save"])) {
    try {
      return await write(textFor(field.value), field.value);
    } catch (error) {
      problem.replaceChildren(...prose(messageOf(error)));
    }
  }
  return null;
}

function fileQuestion(project: Project, language: Language): Question {
  const { name, path } = project.main.info;
  const suggestion = path ? name : name + (language === "material" ? ".tone" : ".glsl");
  return { title: "Save as", label: "File name", suggestion, more: [], textFor: () => project.text };
}

function folderQuestion(project: Project): Question {
  const { id, name, export: contents } = project.main.info;
  const title = contents?.shaders.find(([shader]) => shader === id)?.[1] ?? "";
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [contents?.pick];
  const suggestion = name.replace(/\.json$/i, "") + (contents?.pick ? `/${words.join("-").slice(0, 48)}` : "");
  const note = make("p", {}, `Each tab becomes a file, and ${name} stays as it is.`);
  return { title: "Save as files", label: "Folder", suggestion, more: [note], textFor: () => project.text };
}

/** Gives the id of the new file that draws the picture, or `null` if nothing was saved. */
export async function saveAs(project: Project, language: Language): Promise<string | null> {
  const saved = await askAndWrite(project.main.info.export ? folderQuestion(project) : fileQuestion(project, language));
  for (const id of saved?.moved ?? []) keepDraft(id, null);
  return saved?.id ?? null;
}

/** Gives the id of the new file, or `null` if none was made. */
export async function newShader(): Promise<string | null> {
  const language = make("select", {}, make("option", {}, "GLSL"), make("option", {}, "Material"));
  const textFor = (name: string): api.Text => {
    const isMaterial = language.value === "Material" || /\.tone\s*$/i.test(name);
    return { id: "file:untitled.glsl", source: isMaterial ? NEW_MATERIAL : NEW_GLSL, others: [] };
  };
  const more = [make("label", {}, "Language", language)];
  const saved = await askAndWrite({ title: "New shader", label: "File name", suggestion: "untitled", more, textFor });
  return saved?.id ?? null;
}
