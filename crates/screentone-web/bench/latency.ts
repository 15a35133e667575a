// Times a material edit, with auto-run on, from the keystroke until its frame is drawn.

import { launch, Scratch, serve, settle } from "../tests/support.ts";

const EDITS = 50;

async function measure(label: string, ...flags: string[]): Promise<void> {
  const folder = new Scratch();
  const server = await serve(folder);
  const browser = await launch(...flags);
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.getByLabel("Auto-run").check();
  await settle(page, "accepted");
  await page.getByText("#182F43").dblclick();
  await page.keyboard.press("ArrowRight");
  // The gallery's thumbnails come first.
  await page.waitForTimeout(3000);

  const times: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    // Each is a colour not seen before, so that the browser has no compiled program to reuse.
    const [first = "", second = ""] = String(44 + edit);
    await page.keyboard.press("Backspace");
    await page.keyboard.press("Backspace");
    await page.keyboard.type(first);
    await page.waitForTimeout(400);
    const timing = await page.evaluateHandle(() => {
      const view = document.querySelector("screentone-view");
      const before = view?.bundle;
      let start = 0;
      addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
      const ms = new Promise<number>((resolve) => {
        view?.addEventListener("frame", () => view.bundle !== before && resolve(performance.now() - start));
      });
      return { ms };
    });
    await page.keyboard.type(second);
    times.push(await timing.evaluate(({ ms }) => ms));
  }
  times.sort((a, b) => a - b);
  const at = (share: number) => times[Math.ceil(share * EDITS) - 1]?.toFixed(0);
  console.log(`${label}: ${at(0.5)} ms at the median, ${at(0.95)} ms at the 95th percentile, ${at(1)} ms at most`);
  await browser.close();
  await server.stop();
  folder.remove();
}

await measure("WebGL on SwiftShader, and the page drawn by the CPU", "--disable-gpu-compositing");
await measure("The page drawn through SwiftShader too");
