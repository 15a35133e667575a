// What the server refuses.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { enter, Scratch, type Server, serve } from "./support.ts";

const SECRET = "const float secret = 1.;";
const MAIN = "void mainImage(out vec4 o, vec2 p) { o++; }";
const scratch = new Scratch({
  "open/a.glsl": MAIN,
  "open/notes.txt": "notes",
  "open/latin.glsl": Uint8Array.of(0xe9),
  "closed/secret.glsl": SECRET,
});
symlinkSync("../closed/secret.glsl", scratch.path("open/link.glsl"));
symlinkSync("../closed/new.glsl", scratch.path("open/dangling.glsl"));
symlinkSync("../closed", scratch.path("open/door"));
symlinkSync("notes.txt", scratch.path("open/notes.glsl"));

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

async function send(method, route, body, headers = {}) {
  const type = body ? { "content-type": "application/json" } : {};
  const outgoing = request(new URL(`.${route}`, entry.home), {
    method,
    headers: { cookie: entry.cookie, ...type, ...headers },
  });
  const [response] = await once(outgoing.end(body && JSON.stringify(body)), "response");
  outgoing.on("error", () => {});
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

const open = (id) => send("GET", `/api/document?${new URLSearchParams({ id })}`);

test("it names a loopback address, and answers only its own page", async () => {
  const { host, hostname, port } = new URL(server.url);
  assert.equal(hostname, "127.0.0.1");
  const status = async (headers) => (await send("GET", "/api/library", null, headers)).status;
  for (const headers of [
    {},
    { host: `localhost:${port}` },
    { origin: `http://${host}`, "sec-fetch-site": "same-origin" },
  ]) {
    assert.equal(await status(headers), 200);
  }
  const hosts = [`other.test:${port}`, "localhost.other.test", `127.0.0.1:${port}.other.test`].map((host) => ({
    host,
  }));
  const origins = ["http://other.test", "null", "http://127.0.0.1:1", `https://${host}`].map((origin) => ({ origin }));
  for (const headers of [...hosts, ...origins, { "sec-fetch-site": "same-site" }]) {
    assert.equal(await status(headers), 403, JSON.stringify(headers));
  }
  assert.match(
    (await send("GET", "/")).headers["content-security-policy"],
    /default-src 'self'.*frame-ancestors 'none'/,
  );
});

test("requests are capped, and must be JSON", async () => {
  const check = (length, headers) =>
    send("POST", "/api/check", { id: "file:a.glsl", source: " ".repeat(length) }, headers);
  assert.match((await check((1 << 20) + 1)).text, /BUDGET.*limit of 1 MiB/);
  assert.equal((await check(4 << 20)).status, 413);
  assert.equal((await check(1, { "content-type": "text/plain" })).status, 415);
});

test("it reads and writes only shaders inside the folder", async () => {
  const outside = [
    "../closed/secret.glsl",
    scratch.path("closed/secret.glsl"),
    "link.glsl",
    "door/secret.glsl",
    "door/new.glsl",
  ];
  for (const name of [...outside, "dangling.glsl", "missing/../../closed/new.glsl", "notes.txt", "notes.glsl"]) {
    const id = `file:${name}`;
    const answers = [
      await open(id),
      await send("GET", `/api/thumbnail?${new URLSearchParams({ id })}`),
      await send("PUT", "/api/document", { id, source: "x", base: null }),
    ];
    assert.deepEqual(
      answers.map(({ status }) => status),
      [403, 403, 403],
      name,
    );
  }
  assert.deepEqual(
    [readdirSync(scratch.path("closed")), scratch.read("closed/secret.glsl")],
    [["secret.glsl"], SECRET],
  );
  assert.deepEqual(
    JSON.parse((await send("GET", "/api/library")).text).files.map(({ name }) => name),
    ["a.glsl", "latin.glsl"],
  );
  assert.match((await open("file:latin.glsl")).text, /not UTF-8/);
});

test("includes and fonts stay inside the folder", async () => {
  for (const path of ["../closed/secret.glsl", scratch.path("closed/secret.glsl"), "link.glsl", "door/secret.glsl"]) {
    for (const line of [`#include "${path}"`, `// @sdf a "A" font=${path}\nuniform sampler2D a;`]) {
      for (const id of ["file:a.glsl", "preset:rain"]) {
        assert.match((await send("POST", "/api/check", { id, source: `${line}\n${MAIN}` })).text, /may not be read/);
      }
    }
  }
});

test("an export and its tabs stay inside the folder", async () => {
  scratch.write("closed/toy.json", JSON.stringify({ renderpass: [{ code: SECRET }] }));
  symlinkSync("../closed/toy.json", scratch.path("open/link.json"));
  for (const file of ["../closed/toy.json", "link.json", "door/toy.json"]) {
    for (const id of [`file:${file}`, `export:1:image.glsl:${file}`]) assert.equal((await open(id)).status, 403, id);
  }
  assert.equal((await open("export:1:image.glsl:notes.txt")).status, 403);
  assert.equal((await open("export:1:../closed/secret.glsl:toy.json")).status, 400);
  const others = [{ id: "file:../closed/secret.glsl", source: "" }];
  assert.equal((await send("POST", "/api/check", { id: "file:a.glsl", source: MAIN, others })).status, 403);
});

test("a draft of version 1 opens, and an unknown one is left alone", async () => {
  const id = "preset:woven";
  const name = "open/.screentone/draft-de6c083739143907fbd58569bc3dd520.json";
  const stored = '{"version":1,"document":"preset:woven","tab":"a","source":"é","base":"0f"}';
  scratch.write(name, stored);
  assert.deepEqual(JSON.parse((await open(id)).text).draft, { source: "é", base: "0f" });
  scratch.write(name, stored.replace(":1,", ":99,"));
  assert.match((await send("PUT", "/api/draft", { id, draft: null, tab: "a" })).text, /version 99/);
  assert.match(scratch.read(name), /é/);
});

test("what is kept in version 1 opens, and can name no file but its own", async () => {
  const id = "preset:woven";
  const name = "open/.screentone/kept-de6c083739143907fbd58569bc3dd520.json";
  const image = { key: "0a", name: "cat.png", filter: "linear", wrap: "clamp" };
  const value = { type: "float", numbers: [0.5], isPlayed: false };
  const accepted = { id, source: "é", others: [], tabs: [id] };
  const asides = [{ key: "0b", origin: "disk", base: "0f" }];
  const stored = { version: 1, document: id, values: { gain: value }, images: { iChannel0: image }, accepted, asides };
  rmSync(scratch.path("open/.screentone"), { recursive: true, force: true });
  scratch.write(name, JSON.stringify(stored));
  scratch.write("open/.screentone/set-aside-0b.txt", "theirs");
  assert.deepEqual(JSON.parse((await open(id)).text).kept, {
    values: [["gain", value]],
    images: [["iChannel0", image]],
    accepted,
    asides: [{ ...asides[0], file: ".screentone/set-aside-0b.txt", source: "theirs" }],
  });
  for (const [change, refusal] of [
    [{ version: 99 }, /version 99/],
    [{ images: { iChannel0: { ...image, key: "/../../a.glsl" } } }, /is damaged/],
  ]) {
    const json = JSON.stringify({ ...stored, ...change });
    scratch.write(name, json);
    assert.match((await send("DELETE", `/api/kept/image?id=${id}&channel=iChannel0`)).text, refusal);
    assert.equal(scratch.read(name), json);
  }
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
