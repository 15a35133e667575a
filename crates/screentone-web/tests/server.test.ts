// What only a real server shows. The studio crate's own tests call its routes in process.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { enter, Scratch, type Server, serve } from "./support.ts";

const MAIN = "void mainImage(out vec4 o, vec2 p) { o++; }";
const scratch = new Scratch({ "open/a.glsl": MAIN, "open/notes.txt": "notes" });

let server: Server;
let entry: { home: URL; cookie: string };
before(async () => {
  server = await serve(scratch, "open");
  entry = await enter(server);
});
after(async () => {
  await server.stop();
  scratch.remove();
});

async function send(method, route, body) {
  const type = body ? { "content-type": "application/json" } : {};
  const outgoing = request(new URL(`.${route}`, entry.home), {
    method,
    headers: { cookie: entry.cookie, ...type },
  });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
  outgoing.on("error", () => {});
  return { status: response.statusCode, text: await text(response) };
}

const open = (id) => send("GET", `/api/document?${new URLSearchParams({ id })}`);

test("it listens on a loopback address", () => {
  assert.equal(new URL(server.url).hostname, "127.0.0.1");
});

test("a save does not wait for the server's other work", async () => {
  const text = { id: "file:a.glsl", source: "void mainImage(out vec4 o, vec2 p) { o += fract(iTime); }" };
  const { revision } = JSON.parse((await send("POST", "/api/check", text)).text);
  const film = { ...text, revision, values: [], time: 0, size: [64, 64], theme: "amber", images: [], stem: "a" };
  const headers = { cookie: entry.cookie, "content-type": "application/json" };
  const stop = new AbortController();
  // The server does eight things at once, and each of these would take hours.
  const jobs = [..."12345678"];
  for (const job of jobs) {
    const body = JSON.stringify({ ...film, job, form: "apng", options: { fps: 30, duration: 300_000 } });
    fetch(new URL("api/export", entry.home), { method: "POST", headers, body, signal: stop.signal }).catch(() => {});
  }
  try {
    for (const job of jobs) while (Number((await send("GET", `/api/progress?job=${job}`)).text) === 0) await sleep(20);
    const work = async () => {
      const { saved } = JSON.parse((await open("file:new.glsl")).text);
      await send("PUT", "/api/draft", { id: "file:new.glsl", draft: { source: "", base: null }, tab: "a" });
      await send("PUT", "/api/document", { id: "file:new.glsl", source: MAIN, base: saved.revision });
      return scratch.read("open/new.glsl");
    };
    assert.equal(await Promise.race([work(), sleep(60_000, "it waits", { ref: false })]), MAIN);
  } finally {
    stop.abort();
  }
});

test("what cannot be opened is a clear error", () => {
  scratch.write("values.json", "{}");
  scratch.write("toy.json", JSON.stringify({ renderpass: [{ code: MAIN }] }));
  const cases = [
    [["missing.tone"], /cannot open `missing.tone`/],
    [["open/notes.txt"], /is not a shader/],
    [["values.json"], /not a Shadertoy export/],
    [["toy.json", "--pick", "2"], /has no shader `2`/],
    [["--media", "missing"], /no such folder/],
    [["--port", new URL(server.url).port], /cannot listen on port/],
  ];
  for (const [words, stderr] of cases) {
    assert.throws(
      () => scratch.run("studio", "--no-open", ...words),
      (error) => error.status === (words[0] === "--media" ? 2 : 1) && stderr.test(error.stderr),
    );
  }
});
