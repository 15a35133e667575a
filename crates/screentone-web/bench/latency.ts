// Times a material edit, with auto-run on, from the input event until its frame is drawn.

import { launch, Scratch, serve, settle, type } from "../tests/support.ts";

const EDITS = 50;

const folder = new Scratch();
const [server, browser] = [await serve(folder), await launch()];
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.getByLabel("Auto-run").check();
  await settle(page, "accepted");
  const source = folder.run("presets", "halftone_dots").toString();
  // The gallery's thumbnails come first.
  await page.waitForTimeout(3000);

  const times: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    const timing = await page.evaluateHandle(() => {
      const view = document.querySelector("screentone-view");
      const before = view?.bundle;
      let start = 0;
      addEventListener("beforeinput", (event) => (start = event.timeStamp), { once: true, capture: true });
      const ms = new Promise<number>((resolve) => {
        view?.addEventListener("frame", () => view.bundle !== before && resolve(performance.now() - start));
      });
      return { ms };
    });
    // Each is a colour not seen before, so that the browser has no compiled program to reuse.
    await type(page, source.replace("#182F43", `#182F${44 + edit}`));
    times.push(await timing.evaluate(({ ms }) => ms));
    await page.waitForTimeout(100);
  }
  times.sort((a, b) => a - b);
  const at = (share: number) => times[Math.ceil(share * EDITS) - 1]?.toFixed(0);
  console.log(
    `${EDITS} edits: ${at(0.5)} ms at the median, ${at(0.95)} ms at the 95th percentile, ${at(1)} ms at most`,
  );
} finally {
  await browser.close();
  await server.stop();
  folder.remove();
}
