// The studio's secret token, and the cookie that takes its place.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { FADE, on, sharedBrowser, studioTest, until } from "./fixture.ts";
import { BINARY, enter, Scratch, serve, settle } from "./support.ts";

const fade = on("fade.tone", FADE);
const tokenOf = ({ url }) => new URL(url).searchParams.get("token");
const portOf = ({ url }) => new URL(url).port;

studioTest("nothing is served without the token", fade, async ({ server, folder }) => {
  const { home, cookie } = await enter(server);
  const routes = ["", "main.js", "style.css", "icon.svg", "api/library", "api/changes?id=file:fade.tone"];
  routes.push("api/document?id=file:fade.tone", "api/thumbnail?id=file:fade.tone", "api/progress?job=a");
  const status = async (address, init) => {
    const response = await fetch(address, { redirect: "manual", ...init });
    await response.body?.cancel();
    return response.status;
  };
  for (const route of routes) {
    assert.equal(await status(new URL(route, home), { headers: { cookie: `other=é; ${cookie}` } }), 200, route);
    for (const wrong of ["", "screentone-token=", `${cookie}0`, cookie.slice(0, -1)]) {
      assert.equal(await status(new URL(route, home), { headers: { cookie: wrong } }), 401, route);
    }
    assert.equal(await status(new URL(`/${route}`, home)), 401, route);
  }
  for (const query of ["?token=", `?token=${"0".repeat(32)}`])
    assert.equal(await status(new URL(`/${query}`, home)), 401);
  const body = JSON.stringify({ id: "file:new.tone", source: FADE, base: null });
  const put = { method: "PUT", headers: { "content-type": "application/json" }, body };
  assert.equal(await status(new URL("api/document", home), put), 401);
  assert.deepEqual(readdirSync(folder.root), ["fade.tone"]);
});

studioTest("the token leaves the address, and reaches no script and no other port", fade, async ({ page, server }) => {
  assert.match(tokenOf(server), /^[\da-f]{32}$/);
  assert.ok(!page.url().includes(tokenOf(server)));
  const [{ httpOnly, sameSite }] = await page.context().cookies();
  assert.deepEqual([httpOnly, sameSite, await page.evaluate(() => document.cookie)], [true, "Lax", ""]);

  const heard = [];
  const neighbour = createServer((request, response) => {
    heard.push(request.headers.cookie);
    response.end("A neighbour");
  });
  await once(neighbour.listen(0, "127.0.0.1"), "listening");
  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  neighbour.close();
  assert.deepEqual([...new Set(heard)], [undefined]);
});

studioTest("two studios work at once, and neither's token opens the other", fade, async (studio) => {
  studio.folder.write("other/b.tone", FADE);
  const other = await serve(studio.folder, "other");
  try {
    const page = await studio.page.context().newPage();
    await page.goto(other.url);
    await settle(page, "accepted");
    await studio.page.reload();
    await studio.settle();
    await page.reload();
    await settle(page, "accepted");
    assert.equal((await fetch(other.url.replace(tokenOf(other), tokenOf(studio.server)))).status, 401);
  } finally {
    await other.stop();
  }
});

studioTest("an open tab carries on across a restart, and waits out another folder's studio", fade, async (studio) => {
  const { page, folder } = studio;
  const port = portOf(studio.server);
  const edited = FADE.replace("#000", "#f00");
  const secret = join(folder.state, "screentone/studio-secret.json");
  assert.deepEqual([statSync(secret).mode & 0o777, JSON.parse(readFileSync(secret, "utf8")).version], [0o600, 1]);

  await studio.server.stop();
  folder.write("other/fade.tone", FADE);
  studio.server = await serve(folder, "other", "--port", port);
  await studio.type(edited);
  await page.keyboard.press("Control+s");
  await studio.notice("another folder open now");
  assert.deepEqual(readdirSync(folder.path("other")), ["fade.tone"]);

  await studio.server.stop();
  studio.server = await serve(folder, "fade.tone", "--port", port);
  await until(async () => (await page.locator(".notice").count()) === 0);
  await page.keyboard.press("Control+s");
  await studio.notice("Saved");
  assert.deepEqual([folder.read("fade.tone"), folder.read("other/fade.tone")], [edited, FADE]);
});

test("a secret that others could read is replaced, and one that cannot be kept lasts for one run", async () => {
  const folder = new Scratch();
  const nextToken = async () => {
    const server = await serve(folder);
    await server.stop();
    return tokenOf(server);
  };
  try {
    const secret = join(folder.state, "screentone/studio-secret.json");
    const first = await nextToken();
    assert.equal(await nextToken(), first);
    chmodSync(secret, 0o644);
    assert.notEqual(await nextToken(), first);
    assert.equal(statSync(secret).mode & 0o777, 0o600);

    const later = readFileSync(secret, "utf8").replace('"version":1', '"version":99');
    writeFileSync(secret, later);
    assert.notEqual(await nextToken(), await nextToken());
    assert.equal(readFileSync(secret, "utf8"), later);
  } finally {
    folder.remove();
  }
});

test("the browser is opened on a private file, and no program is given the token", async () => {
  const launcher = '#!/bin/sh\n{ echo "$*"; env; } > "$0.new"; mv "$0.new" "$0.log"\n';
  const folder = new Scratch({ "bin/xdg-open": launcher });
  chmodSync(folder.path("bin/xdg-open"), 0o755);
  const env = { ...folder.env, PATH: `${folder.path("bin")}:${process.env.PATH}` };
  const child = spawn(BINARY, ["studio", "--port", "0"], {
    cwd: folder.root,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const context = await sharedBrowser().newContext();
  try {
    const [url] = await once(createInterface(child.stdout), "line");
    await until(() => existsSync(folder.path("bin/xdg-open.log")));
    const log = folder.read("bin/xdg-open.log");
    const [file] = log.split("\n");
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.ok(!log.includes(tokenOf({ url })));

    const page = await context.newPage();
    await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
    await settle(page, "accepted");
    await page.reload();
    await settle(page, "accepted");
    // Closing its terminal is as tidy as Ctrl-C.
    child.kill("SIGHUP");
    await exited;
    assert.ok(!existsSync(file));
  } finally {
    child.kill("SIGINT");
    await context.close();
    folder.remove();
  }
});
