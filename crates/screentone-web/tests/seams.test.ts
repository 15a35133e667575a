// The badges for seams and loops.

import assert from "node:assert/strict";
import { glsl, on, studioTest } from "./fixture.ts";

const badge = (studio, text) => studio.page.locator("#seams:not([inert])").getByText(text, { exact: true }).waitFor();

studioTest("a seam shows as a badge, and a slider snaps to where there is none", {}, async (studio) => {
  await badge(studio, "Tiles (proved)");
  await badge(studio, "Loops (proved)");
  await studio.set("density", 7.75);
  await badge(studio, "Does not tile (sampled)");
  await studio.button("Snap density to 8").click();
  assert.equal(await studio.value("density"), 8);
  await badge(studio, "Tiles (proved)");
});

studioTest("GLSL has the badges too", on("a.glsl", glsl("o = vec4(iTime);", "// @loop 1")), async (studio) => {
  await badge(studio, "Does not loop (sampled)");
  await studio.run(glsl("o = p.xxxx / iResolution.x;"));
  await badge(studio, "Does not tile (sampled)");
  assert.equal(await studio.page.locator("#seams > *").count(), 1);
});

studioTest("no snap blanks the picture", {}, async (studio) => {
  await studio.set("density", 7.75);
  await badge(studio, "Does not tile (sampled)");
  assert.deepEqual(await studio.page.locator("#seams button").allTextContents(), ["Snap density to 8"]);
});

// At the preview's 32:21 it has 16 whole waves, and in a square 10 and a half.
const WAVES = `@shader #waves {
  @profile extended;
  @uniform n: float(1, 30, 10.5);
  @fragment { color: mix(#000, #fff, .5 + .5 * cos(uv_u * aspect * n * 6.283185307179586)); }
}`;

studioTest("tiling is judged at the size that is downloaded", on("a.tone", WAVES), async (studio) => {
  const { page } = studio;
  await badge(studio, "Tiles (proved)");
  await page.getByLabel("PNG width").fill("2048");
  await page.getByLabel("PNG height").fill("2048");
  await badge(studio, "Does not tile at 2048×2048 (sampled)");
  await studio.button("Export…").click();
  const menu = page.getByRole("dialog", { name: "Export" });
  await menu.getByText("Does not tile at 2048×2048").waitFor();
  await menu.getByLabel("Width").fill("4096");
  await menu.getByText("Tiles at 4096×2048 (proved)").waitFor();
});
