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
