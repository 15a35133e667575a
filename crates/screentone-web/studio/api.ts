// The server's routes. `routes.rs` in the studio crate has the other side.

import type { Bundle, Language } from "../player/bundle.ts";
import type { Filter, Wrap } from "../player/images.ts";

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

export interface Document extends Entry {
  /** For a file, its whole path. */
  path: string | null;
  /** Where its includes are found. */
  folder: string;
  saved: Saved;
  draft: Draft | null;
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
}

export interface Run extends Report {
  playable: { bundle: Bundle; budget: number; msPerPixel: number } | null;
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
  size: [number, number];
  theme: string;
  images: { channel: string; name: string; base64: string; filter: Filter; wrap: Wrap }[];
}

/** The identity of the folder that this page was loaded for. */
let folder: string | null = null;

async function send(method: string, route: string, body?: object, init: RequestInit = {}): Promise<Response> {
  const headers = { "content-type": "application/json", ...(folder && { "screentone-folder": folder }) };
  const request = { method, headers, body: body && JSON.stringify(body, wellFormed), ...init };
  const response = await fetch(`/api/${route}`, request).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new Error("The studio's server does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** Half a surrogate pair is not UTF-8. Its replacement is as long, so offsets hold. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

async function json<T>(...request: Parameters<typeof send>): Promise<T> {
  return (await send(...request)).json();
}

export async function library(): Promise<Library> {
  const listed = await json<Library>("GET", "library");
  folder = listed.folder;
  return listed;
}

export const open = (id: string) => json<Document>("GET", `document?${new URLSearchParams({ id })}`);
export const check = (text: Text) => json<Report>("POST", "check", text);
export const run = (request: Text & Settings) => json<Run>("POST", "run", request);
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

/** Nothing is written unless the file is at the revision `base`. Either way, the answer is what it now holds. */
export const save = (request: Source & Draft) => json<{ isWritten: boolean; saved: Saved }>("PUT", "document", request);

export interface DraftChange {
  id: string;
  /** `null` removes it. */
  draft: Draft | null;
  tab: string;
  /** The text of the draft that this tab found when it opened the document. */
  inherited: string | null;
}

/** Gives the name of the file in which another tab's draft was set aside, if one was. */
export const keepDraft = (change: DraftChange, keepalive = false) =>
  json<string | null>("PUT", "draft", change, { keepalive });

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
export const progress = (job: string) => json<number>("GET", `progress?${new URLSearchParams({ job })}`);
export const exportedUrl = (job: string) => `/api/exported?${new URLSearchParams({ job })}`;

export const thumbnailUrl = (id: string, revision: string) => `/api/thumbnail?${new URLSearchParams({ id, revision })}`;

/** Each message is the id of a file that may have changed. */
export function watch(ids: string[]): EventSource {
  return new EventSource(`/api/changes?${new URLSearchParams(ids.map((id) => ["id", id]))}`);
}
