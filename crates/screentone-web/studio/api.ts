// The server's routes. `routes/` in the studio crate has the other side, from which `api-types.ts` is generated.

import type { Image } from "../player/bundle.ts";
import type {
  Accepted,
  Aside,
  Chosen,
  Document,
  Draft,
  DraftChange,
  Exported,
  Filter,
  Library,
  Order,
  Picture,
  Report,
  Run,
  RunRequest,
  SampleRequest,
  SaveAsOutcome,
  SaveAsRequest,
  SaveOutcome,
  SaveRequest,
  Seams,
  Text,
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
