// Each test gets a static site of exported shaders, and a page on it. A script error on the page fails it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { sharedBrowser, until } from "./fixture.ts";
import { compare, Scratch, TYPING } from "./support.ts";

export const SCRIPT = '<script src="screentone-view.js" defer></script>';
/** Of the first two elements to start, one shows a context of its own and the other copies from the shared one. */
export const pair = (attributes) =>
  ["a", "b"].map((id) => `<screentone-view id="${id}" ${attributes}></screentone-view>`).join("");

const TYPES = { ".html": "text/html; charset=utf-8", ".js": "text/javascript", ".json": "application/json" };

/** Counts the work that reaches WebGL, and records the elements' events as `id type message`. */
const SPY = `window.spy = { contexts: new Set(), programs: new Set(), draws: 0, events: [] };
{
  const gl = WebGL2RenderingContext.prototype, { drawArrays, linkProgram, deleteProgram } = gl;
  gl.drawArrays = function (...args) { spy.draws++; drawArrays.apply(this, args); };
  gl.linkProgram = function (made) { spy.contexts.add(this); spy.programs.add(made); linkProgram.call(this, made); };
  gl.deleteProgram = function (made) { spy.programs.delete(made); deleteProgram.call(this, made); };
  for (const type of ["load", "ready", "error", "warning", "play", "pause"]) {
    document.addEventListener(type, ({ target, message = "" }) => {
      if (target.localName === "screentone-view") spy.events.push([target.id, type, message].join(" ").trim());
    }, true);
  }
}`;

export class Site {
  folder: Scratch;
  url: string;
  page: Page;
  requests = [];
  /** By path, a promise that its answer waits for. */
  delays = {};

  bundle = (name, ...words) => this.folder.run("export", name, "--to", "bundle", "-o", ".", ...words).toString();
  draws = () => this.page.evaluate(() => spy.draws);
  events = (type) =>
    this.page.evaluate((type) => spy.events.filter((event) => event.split(" ").slice(0, 2).includes(type)), type);
  part = (name, id = "") => this.page.locator(`screentone-view${id && `#${id}`} [part=${name}]`);
  ready = (count = 1) => until(async () => (await this.events("ready")).length >= count, `${count} ready`);

  async open(body, head = SCRIPT) {
    const style = "<style>body { margin: 0 } #a, #b { width: 160px }</style>";
    this.folder.write("index.html", `<!doctype html><link rel="icon" href="data:,">${style}${head}${body}`);
    await this.page.goto(`${this.url}/index.html`);
  }

  /** Lets some display frames pass. */
  frames(count = 20) {
    return this.page.evaluate(async (count) => {
      for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
    }, count);
  }

  async keepsDrawing() {
    const before = await this.draws();
    await until(async () => (await this.draws()) > before + 6, "it draws");
  }

  /** Allows the frames that are already due, and then no more. */
  async staysStill() {
    await this.frames();
    await this.page.waitForTimeout(400);
    const before = await this.draws();
    await this.frames();
    await this.page.waitForTimeout(300);
    assert.equal(await this.draws(), before);
  }

  async canvas(id = "") {
    const canvas = this.page.locator(`screentone-view${id && `#${id}`} canvas`);
    const url = await canvas.evaluate((element: HTMLCanvasElement) => element.toDataURL());
    return PNG.sync.read(Buffer.from(url.replace(/^.*?,/, ""), "base64"));
  }

  /** Waits until the canvas is within 2/255 of the CPU's picture on 99% of pixels. */
  matches(id, ...words) {
    return until(
      async () => {
        const drawn = await this.canvas(id);
        return drawn.width > 1 && compare(drawn, this.folder.render(drawn, ...words)).share >= 0.99;
      },
      `${id} matches ${words.join(" ")}`,
    );
  }

  /** Waits until the reader sees the CPU's picture, but for the corner that a button may take. */
  shows(locator, ...words) {
    return until(
      async () => {
        const seen = PNG.sync.read(await locator.screenshot());
        return compare(seen, this.folder.render(seen, ...words)).share >= 0.97;
      },
      `it shows ${words.join(" ")}`,
    );
  }
}

export function siteTest(name, { files = {}, script = "", ...options }, body: (site: Site) => Promise<void>) {
  test(name, async () => {
    const site = new Site();
    const faults = [];
    site.folder = new Scratch(files);
    const server = createServer(async (request, response) => {
      const path = decodeURIComponent(new URL(request.url, site.url).pathname);
      await site.delays[path];
      const content = await readFile(site.folder.path(path)).catch(() => null);
      response.writeHead(content ? 200 : 404, { "content-type": TYPES[extname(path)] ?? "image/png" }).end(content);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    site.url = `http://127.0.0.1:${server.address().port}`;
    const context = await sharedBrowser().newContext(options);
    try {
      context.setDefaultTimeout(60_000);
      // The test runner's compiler wraps named functions in a helper of this name.
      await context.addInitScript(`window.__name = (made) => made; ${TYPING}${SPY}; ${script}`);
      site.page = await context.newPage();
      site.page.on("pageerror", (error) => faults.push(error));
      site.page.on("request", (request) => request.url().startsWith("data:") || site.requests.push(request.url()));
      await body(site);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
      server.close().closeAllConnections();
      site.folder.remove();
    }
  });
}
