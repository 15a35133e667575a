// Each test gets a folder, a server and a page of its own. A script error on the page fails it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { canvas, compare, IS_FIREFOX, launch, Scratch, type Server, serve, settle, TYPING, type } from "./support.ts";

export const FADE = `@shader #fade {
  // @step gain .25
  @uniform gain: float(0, 1, .5);
  @uniform phase: float(1, 1.5, 1);
  @fragment { color: mix(#000, #fff, fract(uv_u) * gain); }
}
`;

export const glsl = (body, globals = "") => `${globals}\nvoid mainImage(out vec4 o, vec2 p) { ${body} }\n`;

export async function until(holds, what = String(holds)) {
  for (const start = Date.now(); !(await holds()); await sleep(20)) assert.ok(Date.now() - start < 60_000, what);
}

export class Studio {
  folder: Scratch;
  server: Server;
  page: Page;

  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (name) => this.page.getByLabel(`${name} value`, { exact: true });
  slider = (name) => this.page.getByRole("slider", { name, exact: true });
  value = async (name) => Number(await this.field(name).inputValue());
  notice = (text) => this.page.locator(".notice", { hasText: text }).waitFor();
  settle = (outcome = "accepted") => settle(this.page, outcome);
  type = (source) => type(this.page, source);
  canvas = () => canvas(this.page);
  text = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");

  async set(name, value) {
    await this.field(name).fill(String(value));
    await this.field(name).press("Enter");
  }

  /** Does something that makes the page run a source, and waits for the outcome. */
  async running(action, outcome = "accepted") {
    await this.page.locator("#status").evaluate((status) => status.removeAttribute("data-outcome"));
    await Promise.all([this.page.waitForResponse("**/api/run"), action()]);
    await this.settle(outcome);
  }

  async run(source, outcome = "accepted") {
    await this.type(source);
    await this.running(() => this.button("Run input").click(), outcome);
  }

  open(name) {
    return this.running(() => this.button(name).click());
  }

  /** The names of the studio's own files of one kind, such as `draft`. */
  stored(kind) {
    return this.folder.list().filter((name) => name.includes(`.screentone/${kind}-`));
  }

  /** Waits until the server has kept something with this text in it. */
  hasKept(text, kind = "kept") {
    const holds = (name) => {
      try {
        return this.folder.read(name).includes(text);
      } catch {
        return false;
      }
    };
    return until(() => this.stored(kind).some(holds), `the server keeps ${text}`);
  }

  /** Starts the server again, and opens its new address in a new tab, which carries nothing over. */
  async restart(...words) {
    const context = this.page.context();
    await this.page.close();
    await this.server.stop();
    this.server = await serve(this.folder, ...words);
    this.page = await context.newPage();
    await this.page.goto(this.server.url);
  }

  /** Answers the question of Save as, or of New. */
  async nameIt(name) {
    await this.page.getByLabel("within the opened folder").fill(name);
    await this.page.keyboard.press("Enter");
  }

  async downloaded(button) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    await download.saveAs(this.folder.path(download.suggestedFilename()));
    return readFileSync(this.folder.path(download.suggestedFilename()));
  }

  shows(bytes) {
    return until(async () => `${await this.pixel()}` === bytes, `it shows ${bytes}`);
  }

  async pixel(x = 0, y = 0) {
    await this.settle();
    return this.page.evaluate(([x, y]) => document.querySelector("screentone-view").colourAt(x, y), [x, y]);
  }

  /** Requires 99% of pixels to be within 2/255 of the CPU's. Firefox draws on llvmpipe, whose text needs 4/255. */
  async matches(...words) {
    const drawn = await this.canvas();
    const { share } = compare(drawn, this.folder.render(drawn, ...words), IS_FIREFOX ? 4 : 2);
    assert.ok(share >= 0.99, `only ${share} of pixels match ${words.join(" ")}`);
  }
}

let browser: Browser;
before(async () => {
  browser = await launch();
});
after(() => browser.close());
export const sharedBrowser = () => browser;

export function studioTest(
  name,
  { files = {}, path = [], script = "", ...options },
  body: (studio: Studio) => Promise<void>,
) {
  test(name, async () => {
    const studio = new Studio();
    const faults = [];
    studio.folder = new Scratch(files);
    studio.server = await serve(studio.folder, ...path);
    // Firefox has no such permissions, and lets any click write to the clipboard.
    const permissions = IS_FIREFOX ? [] : ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ permissions, ...options });
    try {
      context.setDefaultTimeout(60_000);
      await context.addInitScript(TYPING + script);
      context.on("weberror", (error) => faults.push(error.error()));
      context.on(
        "request",
        (request) => /^(blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
      );
      studio.page = await context.newPage();
      await studio.page.goto(studio.server.url);
      await studio.settle();
      await body(studio);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
      await studio.server.stop();
      studio.folder.remove();
    }
  });
}

/** Options for a studio that is opened on one file. */
export const on = (name, source, others = {}) => ({ files: { [name]: source, ...others }, path: [name] });
