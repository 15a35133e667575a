// The server's routes. `routes/` in the studio crate has the other side.

import type { Bundle, Language } from "../player/bundle.ts";
import type { Filter, Wrap } from "../player/images.ts";
import { foundServer, lostServer } from "./connection.ts";

/** `id` is `preset:NAME`, `file:PATH`, or for a tab of an export `export:PICK:TAB:PATH`. */
export interface Entry {
  id: string;
  name: string;
  language: Language;
  description: string;
}

export interface Library {
  /** Its identity. */
  folder: string;
  /** The folders of `--media`. */
  media: string[];
  start: string;
  presets: Entry[];
  files: Entry[];
  isComplete: boolean;
}

/** A preset's text, or a file's as it is on disk. A missing file has no revision. */
export interface Saved {
  source: string;
  revision: string | null;
}

/** `base` is the revision that the text was edited from. */
export interface Draft {
  source: string;
  base: string | null;
}

/** A text that lost a conflict. `origin` is where it was. */
export interface Aside extends Draft {
  key: string;
  file: string;
  origin: "editor" | "disk" | "otherTab";
  /** When it was set aside, in milliseconds since 1970. */
  time?: number;
}

/** A value that the user has set, or that playing has left. `type` is that of its control at the time. */
export interface Chosen {
  type: string;
  numbers: number[];
  isPlayed: boolean;
}

/** An image that the user has dropped on a channel. */
export interface Photo {
  file: File;
  filter: Filter;
  wrap: Wrap;
}

/** The texts of the last picture, and the ids of the tabs that were open. */
export interface Accepted extends Text {
  tabs: string[];
}

export interface Document extends Entry {
  /** For a file, its whole path. */
  path: string | null;
  /** Where its includes are found. */
  folder: string;
  saved: Saved;
  draft: Draft | null;
  /** The values are by control, and the images by channel. */
  kept: {
    values: [string, Chosen][];
    images: [string, { key: string; name: string; filter: Filter; wrap: Wrap }][];
    accepted: Accepted | null;
    asides: Aside[];
  };
  /** For the main tab of an export. `pick` is `null` unless it is in a list, and `shaders` are ids and titles. */
  export: { pick: string | null; shaders: [string, string][]; tabs: string[]; notes: string[] } | null;
}

/** Offsets count UTF-16 units. */
export interface Span {
  from: number;
  to: number;
}

export interface Problem {
  severity: "error" | "warning";
  code: string;
  message: string;
  hints: string[];
  /** The id of the text that it is in, and where, if that can be opened. */
  tab: string | null;
  span: Span | null;
  /** Such as `3:14`, or `noise.glsl:3:14` in an include. */
  place: string;
}

export interface Report {
  language: Language;
  problems: Problem[];
  meters: { name: string; used: number; limit: number }[];
  ranges: (Span & { range: [number, number] | null })[];
  /** The ids of the files that it includes. */
  includes: string[];
  /** The ids of the texts that get a tab beside it. */
  tabs: string[];
  /** It changes with any text, image or font of the shader, and is `null` if that does not compile. */
  revision: string | null;
}

export interface Run extends Report {
  /** `sources` are its includes and passes, as they were compiled. */
  playable: { bundle: Bundle; budget: number; maxBudget: number; msPerPixel: number; sources: Source[] } | null;
}

export interface Source {
  id: string;
  source: string;
}

export interface Text extends Source {
  /** Those of other tabs, which take the place of their files. */
  others: Source[];
}

export interface Settings {
  values: [string, number[]][];
  time: number;
}

export interface Picture extends Text, Settings {
  /** The server refuses a picture whose files have changed since it had this one. */
  revision: string;
  size: [number, number];
  theme: string;
  /** What `iDate` is at time 0, as `--date` takes it. */
  date: string | null;
  images: { channel: string; name: string; base64: string; filter: Filter; wrap: Wrap }[];
}

/** The status of an answer from a studio that is not this page's own. */
const UNAUTHORIZED = 401;

/** The page is under a path of its own, so every address is relative. */
async function reach(address: string, init: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch((error: unknown) => {
    throw init.signal?.aborted ? error : lostServer("The studio's server does not answer. Is it still running?");
  });
  if (response.status === UNAUTHORIZED) throw lostServer(await response.text());
  foundServer();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** A body that is not a `Blob` goes as JSON. */
function send(method: string, route: string, body?: object | null, init: RequestInit = {}): Promise<Response> {
  if (body === undefined || body instanceof Blob) return reach(`api/${route}`, { method, body, ...init });
  const headers = { "content-type": "application/json" };
  return reach(`api/${route}`, { method, headers, body: JSON.stringify(body, wellFormed), ...init });
}

function withQuery(route: string, query: Record<string, string>): string {
  return `${route}?${new URLSearchParams(query)}`;
}

/** Half a surrogate pair is not UTF-8. Its replacement is as long, so offsets hold. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

async function json<T>(...request: Parameters<typeof send>): Promise<T> {
  return (await send(...request)).json();
}

export const ping = () => reach("icon.svg", { method: "HEAD" });
export const library = () => json<Library>("GET", "library");
export const open = (id: string) => json<Document>("GET", withQuery("document", { id }));
export const check = (text: Text, signal: AbortSignal) => json<Report>("POST", "check", text, { signal });
export const run = (request: Text & Settings, signal: AbortSignal) => json<Run>("POST", "run", request, { signal });
export const sample = (request: Text & Settings & { uv: number[]; picture: number[] }) =>
  json<number[]>("POST", "sample", request);

/** Each of `seams` is a sentence. */
export interface Verdict {
  isProved: boolean;
  seams: string[];
}

/** `steps` are those of each slider that tile, for a material that does not. */
export const seams = (picture: Picture, signal: AbortSignal) =>
  json<{ tile: Verdict; loop: Verdict | null; steps: [string, number[]][] }>("POST", "seams", picture, { signal });

/** The numbers that a values file gives each control that it names. */
export const readValues = (request: Text & { json: string }) => json<[string, number[]][]>("POST", "values", request);

/**
 * Nothing is written unless the file is at the revision `base`. Either way, `saved` is what it now holds. With
 * `overwrites`, what it held is set aside.
 */
export const save = (request: Source & Draft & { overwrites: boolean }) =>
  json<{ isWritten: boolean; saved: Saved; aside: Aside | null }>("PUT", "document", request);

/** A file that holds something else than it would be given. */
export interface Taken {
  name: string;
  revision: string;
}

/** `moved` are the ids of the texts whose edits are now in the new files. */
export interface SavedAs {
  id: string;
  moved: string[];
}

/** Nothing is written until every file that is taken is among `agreed`. */
export const saveAs = (request: Text & { name: string; agreed: Taken[] }) =>
  json<{ taken: Taken[] } | { saved: SavedAs }>("POST", "save-as", request);

/** Puts a Shadertoy export in the folder, and gives its name there. */
export const adoptExport = (content: Blob, name: string | null) =>
  json<string>("POST", withQuery("shadertoy", name === null ? {} : { name }), content);

export interface DraftChange {
  id: string;
  /** `null` removes it. */
  draft: Draft | null;
  tab: string;
  /** The text of the draft that this tab found when it opened the document. */
  inherited: string | null;
}

/** Gives another tab's draft, if one was set aside. */
export const keepDraft = (change: DraftChange, keepalive: boolean) =>
  json<Aside | null>("PUT", "draft", change, { keepalive });

/** A control that is not named keeps its value, and `null` forgets one. */
export async function keepValues(id: string, values: [string, Chosen | null][], keepalive: boolean): Promise<void> {
  await send("PUT", withQuery("kept/values", { id }), values, { keepalive });
}

export async function keepAccepted(id: string, accepted: Accepted | null, keepalive: boolean): Promise<void> {
  await send("PUT", withQuery("kept/accepted", { id }), accepted, { keepalive });
}

/** Gives the key of the server's copy. */
export const keepImage = (id: string, channel: string, { file, filter, wrap }: Photo) =>
  json<string>("PUT", withQuery("kept/image", { id, channel, name: file.name, filter, wrap }), file);
export const removeImage = (id: string, channel: string) => send("DELETE", withQuery("kept/image", { id, channel }));
export const keptImagePath = (key: string) => json<string>("GET", withQuery("kept/image-path", { key }));

/** It is empty if the image is gone. */
export const keptImage = async (key: string) => (await send("GET", withQuery("kept/image", { key }))).blob();
export const setAside = (id: string, draft: Draft) => json<Aside>("POST", withQuery("kept/aside", { id }), draft);
export const restoreAside = (id: string, aside: Aside) => json<Aside>("PUT", withQuery("kept/aside", { id }), aside);
export const discardAside = (id: string, key: string) => send("DELETE", withQuery("kept/aside", { id, key }));

/** Options of `screentone render`, by name. */
export type Options = Record<string, string | number | boolean>;

/** `form` is a format's ending, `frames`, or a target of `export --to`. `job` is any name that is new. */
export type Order = Picture & { job: string; stem: string; form: string; options: Options };

export interface Exported {
  name: string;
  notices: string[];
}

/** It answers once the file can be fetched, one time, from `exportedUrl`. */
export const exportFile = (order: Order, signal: AbortSignal) => json<Exported>("POST", "export", order, { signal });
export const progress = (job: string) => json<number>("GET", withQuery("progress", { job }));
export const exportedUrl = (job: string) => withQuery("api/exported", { job });

/** It is empty for code that is only there to be included. */
export const thumbnail = async (id: string) => (await send("GET", withQuery("thumbnail", { id }))).blob();

/** Each message is the id of a file that may have changed. */
export function watch(ids: string[]): EventSource {
  return new EventSource(`api/changes?${new URLSearchParams(ids.map((id) => ["id", id]))}`);
}
