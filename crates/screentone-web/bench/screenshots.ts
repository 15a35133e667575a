// Takes the manual's screenshots. `scripts/pictures` runs it, and names the folder where it has put the pages to show.

import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import type { Page, ViewportSize } from "playwright-core";
import { launch, Scratch, serve, settle } from "../tests/support.ts";

/** Each request to this origin is answered from the folder, since a page that is a file cannot fetch its bundle. */
const ORIGIN = "http://localhost";

const folder = process.argv[2];
if (!folder) throw new Error("Name the folder that holds the pages, or run scripts/pictures.");
const inFolder = (name: string): string => join(folder, name);
const browser = await launch();

/** Reduced motion keeps each shader paused at its first frame, so that a screenshot repeats. */
async function shoot(name: string, viewport: ViewportSize, prepare: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport, reducedMotion: "reduce", colorScheme: "dark" });
  page.setDefaultTimeout(120_000);
  await prepare(page);
  await page.screenshot({ path: inFolder(`screenshots/${name}.png`), fullPage: true });
  await page.close();
}

/** Opens a page of the folder, and waits until each of its shaders has replaced its poster. */
async function visit(page: Page, path: string): Promise<void> {
  await page.route(`${ORIGIN}/**`, (route) =>
    route.fulfill({ path: inFolder(new URL(route.request().url()).pathname) }),
  );
  await page.addInitScript(`addEventListener("ready", (event) => { event.target.dataset.ready = ""; }, true);`);
  await page.goto(`${ORIGIN}/${path}`);
  await page.waitForFunction(() => !document.querySelector("screentone-view:not([data-ready])"));
}

async function showHero(page: Page): Promise<void> {
  await visit(page, "hero.html");
  await page.addStyleTag({ content: "body { margin: 0; font-family: sans-serif } .hero { height: 100vh }" });
  await page.waitForFunction(() => {
    const canvas = document.querySelector("screentone-view")?.shadowRoot?.querySelector("canvas");
    return canvas?.height === innerHeight;
  });
}

async function showThree(page: Page): Promise<void> {
  const outfile = inFolder("ring.bundle.js");
  await build({ entryPoints: [inFolder("ring.js")], bundle: true, nodePaths: [resolve("node_modules")], outfile });
  await page.setContent("<style>body { margin: 0 } canvas { display: block }</style><body></body>");
  // The scene follows the frame's time, so each frame is told that it is the first.
  await page.addScriptTag({
    content: "{ const ask = requestAnimationFrame; requestAnimationFrame = (draw) => ask(() => draw(0)); }",
  });
  await page.addScriptTag({ content: await readFile(outfile, "utf8") });
  await page.evaluate(() => new Promise(requestAnimationFrame));
}

/** The gallery draws only those that are in sight. */
async function waitForThumbnails(page: Page): Promise<void> {
  await page.waitForFunction(() =>
    [...document.querySelectorAll<HTMLImageElement>("#gallery img")].every((image) => {
      const { top, bottom } = image.getBoundingClientRect();
      const galleryTop = image.closest("#gallery")?.getBoundingClientRect().top ?? 0;
      return image.naturalWidth > 0 || top >= innerHeight || bottom <= galleryTop;
    }),
  );
}

async function showStudio(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await settle(page, "accepted");
  await page.locator("#seams [data-verdict]").nth(1).waitFor();
  await waitForThumbnails(page);
}

async function showInspector(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await settle(page, "accepted");
  await page.locator("#picture").click({ position: { x: 235, y: 150 } });
  await page.getByRole("slider", { name: "Turn of the loop" }).fill("2");
  await page.locator(".cm-line", { hasText: "float gap" }).click({ position: { x: 40, y: 8 } });
  await page.locator(".cm-gutter-cost span").first().waitFor();
  await page.locator("#seams [data-verdict]").first().waitFor();
  await waitForThumbnails(page);
}

async function showLit(page: Page, url: string): Promise<void> {
  await page.goto(`${url}#open=preset:bricks`);
  await settle(page, "accepted");
  await page.locator('#lit[data-drawn][aria-busy="false"]').waitFor();
  await page.locator("#seams [data-verdict]").first().waitFor();
  await waitForThumbnails(page);
}

const scratch = new Scratch();
const marcher = new Scratch({ "ball.glsl": await readFile("../../docs/shaders/ball.glsl") });
const studio = await serve(scratch, "woven");
const inspector = await serve(marcher, "ball.glsl");
try {
  await shoot("inspector", { width: 1500, height: 780 }, (page) => showInspector(page, inspector.url));
  await shoot("studio", { width: 1500, height: 920 }, (page) => showStudio(page, studio.url));
  await shoot("studio-lit", { width: 1500, height: 920 }, (page) => showLit(page, studio.url));
  await shoot("three", { width: 720, height: 300 }, showThree);
  await shoot("web-page", { width: 760, height: 480 }, (page) => visit(page, "map.html"));
  await shoot("web-hero", { width: 720, height: 260 }, showHero);
  await shoot("lesson", { width: 760, height: 740 }, (page) => visit(page, "site/index.html"));
} finally {
  await browser.close();
  await studio.stop();
  await inspector.stop();
  scratch.remove();
  marcher.remove();
}
