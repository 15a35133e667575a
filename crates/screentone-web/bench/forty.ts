// Plays forty elements in sight at once, of four presets, and reports how often each draws and the page paints.

import { launch, Scratch } from "../tests/support.ts";

const PRESETS = ["halftone_dots", "rings", "woven", "tileset"];
const COUNT = 40;
const SECONDS = 10;
const LIMIT_MS = 60_000;

const scratch = new Scratch();
for (const name of PRESETS) scratch.run("export", name, "--to", "bundle", "-o", ".", "--size", "160x90");
const browser = await launch();
const page = await browser.newPage();
setTimeout(() => browser.close(), LIMIT_MS).unref();
await page.addScriptTag({ content: scratch.read("screentone-view.js") });
const bundles = PRESETS.map((name) => ({ ...JSON.parse(scratch.read(`${name}.json`)), poster: null }));

const job = { bundles, count: COUNT, seconds: SECONDS };
const { readyMs, paints, frames, widths } = await page.evaluate(async ({ bundles, count, seconds }) => {
  const start = performance.now();
  const views = Array.from({ length: count }, (_, at) => {
    const view: HTMLElement = document.createElement("screentone-view");
    view.style.cssText = "float: left; width: 156px";
    return Object.assign(view, { bundle: bundles[at % bundles.length] });
  });
  document.body.append(...views);
  await Promise.all(views.map((view) => new Promise((ready) => view.addEventListener("ready", ready))));
  const readyAt = performance.now();
  const frames = views.map(() => 0);
  views.forEach((view, at) => {
    view.shadowRoot?.querySelector("screentone-player")?.addEventListener("frame", () => {
      frames[at] = (frames[at] ?? 0) + 1;
    });
  });
  let paints = 0;
  for (; performance.now() < readyAt + 1000 * seconds; paints++) await new Promise(requestAnimationFrame);
  const widths = views.map((view) => view.shadowRoot?.querySelector("canvas")?.width ?? 0);
  return { readyMs: readyAt - start, paints, frames, widths };
}, job);
await browser.close();
scratch.remove();

const rate = (count: number) => (count / SECONDS).toFixed(1);
console.log(`All ${COUNT} run after ${readyMs.toFixed(0)} ms. The page paints ${rate(paints)} times a second.`);
console.log(`Each draws from ${rate(Math.min(...frames))} to ${rate(Math.max(...frames))} frames a second.`);
console.log(`They end from ${Math.min(...widths)} to ${Math.max(...widths)} pixels wide.`);
