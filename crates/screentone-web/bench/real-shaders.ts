// Runs a folder of GLSL through the server's trial, the writer and the player, beside the CPU's picture.
// It takes the `--out` folder of bench/compare.py, and writes browser.tsv and the browser's pictures there.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { PNG } from "pngjs";
import { samplingOf } from "../player/images.ts";
import type { Run } from "../studio/api.ts";
import { compare, launch, Scratch, serve, settle } from "../tests/support.ts";

const ENDING = ".ours.glsl";
const WIDTH = 192;
const HEIGHT = 108;
const SECONDS = 1.3;
const LIMIT_MS = 60_000;
// As in compare.py, and for noisy pictures, how far apart their mean colours may be.
const SHARE = 0.99;
const LEVELS = 3;
const MEAN_LEVELS = 4;

const folder = resolve(process.argv[2] ?? ".");
const texture = [...readFileSync(join(folder, "texture.png"))];

type Outcome = { png: string; ms: number } | { verdict: string; detail: string };

function draw(page: Page, source: string): Promise<Outcome> {
  const job = {
    source,
    texture,
    sampling: samplingOf("mipmap", "repeat"),
    width: WIDTH,
    height: HEIGHT,
    time: SECONDS,
  };
  return page.evaluate(async ({ source, texture, sampling, width, height, time }): Promise<Outcome> => {
    const body = JSON.stringify({ id: "file:a.glsl", source, values: [], time });
    const response = await fetch("api/run", { method: "POST", headers: { "content-type": "application/json" }, body });
    const { playable, diagnostics }: Run = await response.json();
    if (!playable) return { verdict: "refused by the trial", detail: diagnostics[0]?.message ?? "" };
    const view = document.querySelector("screentone-view");
    if (!view) throw new Error("The page has no view.");
    view.unload();
    Object.assign(view.style, { width: `${width}px`, height: `${height}px` });
    for (const { name, kind } of playable.bundle.image.channels) {
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(texture)]), { imageOrientation: "flipY" });
      if (kind === "image") view.setImage(name, { texels: bitmap, size: [bitmap.width, bitmap.height, 1], sampling });
    }
    view.time = time;
    view.budget = playable.budget;
    const start = performance.now();
    try {
      await view.load(playable.bundle, { msPerPixel: 0 });
    } catch (error) {
      return { verdict: "refused by the browser", detail: String(error) };
    }
    await new Promise((done) => view.addEventListener("frame", done, { once: true }));
    return { png: view.querySelector("canvas")?.toDataURL() ?? "", ms: performance.now() - start };
  }, job);
}

function judge(name: string, png: string): [string, string] {
  const bytes = Buffer.from(png.replace(/^.*?,/, ""), "base64");
  writeFileSync(join(folder, `${name}.browser.png`), bytes);
  const ours = PNG.sync.read(readFileSync(join(folder, `${name}.ours.png`)));
  const { share, meanGap } = compare(PNG.sync.read(bytes), ours, LEVELS);
  const verdict = share >= SHARE ? "same" : meanGap <= MEAN_LEVELS ? "same mean colour" : "differs";
  return [verdict, `${(100 * share).toFixed(1)}% of pixels agree, and the means differ by ${meanGap.toFixed(1)}`];
}

const scratch = new Scratch();
const server = await serve(scratch);
const start = async () => {
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(server.url);
  await settle(page, "accepted");
  return { browser, page };
};
let { browser, page } = await start();
const rows: { name: string; verdict: string; detail: string; ms: number }[] = [];
for (const file of readdirSync(folder).filter((file) => file.endsWith(ENDING))) {
  const name = file.slice(0, -ENDING.length);
  const tooSlow = sleep(LIMIT_MS, { verdict: "too slow", detail: `over ${LIMIT_MS} ms` }, { ref: false });
  const outcome = await Promise.race([draw(page, readFileSync(join(folder, file), "utf8")), tooSlow]);
  const [verdict, detail] = "png" in outcome ? judge(name, outcome.png) : [outcome.verdict, outcome.detail];
  rows.push({ name, verdict, detail, ms: "ms" in outcome ? Math.round(outcome.ms) : 0 });
  writeFileSync(join(folder, "browser.tsv"), rows.map((row) => `${Object.values(row).join("\t")}\n`).join(""));
  if (verdict === "too slow") {
    await browser.close();
    ({ browser, page } = await start());
  }
}
await browser.close();
await server.stop();
scratch.remove();

console.log("| Verdict | Shaders |\n|---|--:|");
for (const verdict of new Set(rows.map((row) => row.verdict))) {
  console.log(`| ${verdict} | ${rows.filter((row) => row.verdict === verdict).length} |`);
}
const times = rows.flatMap(({ ms }) => (ms > 0 ? [ms] : [])).sort((a, b) => a - b);
const at = (share: number) => times[Math.ceil(share * times.length) - 1];
console.log(`Compile and first frame: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, slowest ${at(1)} ms`);
