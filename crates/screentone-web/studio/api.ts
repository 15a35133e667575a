// The server's routes. `routes/` in the studio crate has the other side, from which `api-types.ts` is generated.

import type { Image, SoundLayout } from "../player/bundle.ts";
import type {
  Accepted,
  Aside,
  Chosen,
  Cost,
  Diagnostic,
  Document,
  Draft,
  DraftChange,
  DroppedImage,
  Exported,
  Filter,
  Footage,
  Keyed,
  Library,
  Order,
  Picture,
  Probed,
  ProbeRequest,
  Report,
  Run,
  RunRequest,
  SampleRequest,
  SaveAsOutcome,
  SaveAsRequest,
  SaveOutcome,
  SaveRequest,
  Seams,
  ShowRequest,
  Text,
  Uploaded,
  Values,
  ValuesRequest,
  Wrap,
} from "./api-types.ts";
import { foundServer, lostServer } from "./connection.ts";

export type * from "./api-types.ts";

/** An image that the user has dropped on a channel. */
export interface Photo {
  file: File;
  filter: Filter;
  wrap: Wrap;
}

/** A clip or a song that the user has dropped on a channel. Only the server has its file. */
export type DroppedFootage = Keyed<DroppedImage> & { footage: Footage };

/** What a channel can be given. */
export type Given = Photo | DroppedFootage;

/** A sampler that reads a clip or a song. One that listens has a layout. */
export interface FootageReader {
  key: string;
  name: string;
  channel: string;
  layout?: SoundLayout;
}

export interface FootageImage {
  /** RGBA from the bottom row, as bytes or as 16-bit floats. */
  texels: Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer>;
  sides: [number, number];
  /** A word that is the same for two times only if their images are. */
  place: string;
}

const NO_CONTENT = 204;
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
export const run = (request: RunRequest, signal: AbortSignal) => json<Run>("POST", "run", request, { signal });
export const sample = (request: SampleRequest) => json<number[]>("POST", "sample", request);

export const seams = (picture: Picture, signal: AbortSignal) => json<Seams>("POST", "seams", picture, { signal });

export const probe = (request: ProbeRequest, signal: AbortSignal) => json<Probed>("POST", "probe", request, { signal });
export const cost = (picture: Picture, signal: AbortSignal) => json<Cost>("POST", "cost", picture, { signal });
export const hazards = (picture: Picture, signal: AbortSignal) =>
  json<Diagnostic[]>("POST", "hazards", picture, { signal });

/** Gives a PNG of a variable. */
export const show = async (request: ShowRequest, signal: AbortSignal) =>
  (await send("POST", "show", request, { signal })).blob();

/** When each of the two inputs that a transition joins begins and ends. */
export const spans = (picture: Picture) => json<[number, number][]>("POST", "spans", picture);

/** Copies a clip or a song to the server. It gives `null` for a picture, which is not copied. */
export const uploadFootage = (file: File) =>
  json<Uploaded | null>("POST", withQuery("footage", { name: file.name }), file);
export const keepFootage = (id: string, channel: string, dropped: DroppedFootage) =>
  send("PUT", withQuery("kept/footage", { id, channel }), dropped);
/** Removes a copy, unless some shader has been given it. */
export const releaseFootage = (key: string) => send("DELETE", withQuery("footage", { key }));
export const footagePath = (key: string) => json<string>("GET", withQuery("footage/path", { key }));
export const footageUrl = (key: string) => withQuery("api/footage", { key });

/** What a sampler reads at a time, or `null` if the place of that is `known`. */
export async function footageImage(
  { key, name, channel, layout }: FootageReader,
  seconds: number,
  known?: string,
  signal?: AbortSignal,
): Promise<FootageImage | null> {
  const fields = Object.entries({ key, name, channel, ...layout, seconds, ...(known && { known }) });
  const query = Object.fromEntries(fields.map(([field, value]) => [field, String(value)]));
  const response = await send("GET", withQuery("footage/image", query), undefined, { signal });
  if (response.status === NO_CONTENT) return null;
  const [width = 0, height = 0] = response.headers.get("x-size")?.split("x").map(Number) ?? [];
  const bytes = await response.arrayBuffer();
  const texels = bytes.byteLength === 4 * width * height ? new Uint8Array(bytes) : new Uint16Array(bytes);
  return { texels, sides: [width, height], place: response.headers.get("x-place") ?? "" };
}

/** Reads an image of a kind that a browser does not. */
export const decode = (file: File) => json<Image>("POST", withQuery("decode", { name: file.name }), file);

export const readValues = (request: ValuesRequest) => json<Values>("POST", "values", request);

export const save = (request: SaveRequest) => json<SaveOutcome>("PUT", "document", request);

/** Nothing is written until every file that is taken is among `agreed`. */
export const saveAs = (request: SaveAsRequest) => json<SaveAsOutcome>("POST", "save-as", request);

/** Puts a Shadertoy export in the folder, and gives its name there. */
export const adoptExport = (content: Blob, name: string | null) =>
  json<string>("POST", withQuery("shadertoy", name === null ? {} : { name }), content);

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
