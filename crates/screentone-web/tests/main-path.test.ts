// What nearly every user does, with only the keys and clicks that any browser's driver has.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";
import { siteTest } from "./site.ts";

const files = { "fade.tone": FADE };

siteTest("an element with no style of its own has its picture's shape", { files }, async (site) => {
  site.bundle("fade.tone", "--size", "640x320");
  for (const attributes of ["", "controls", 'style="display: block"']) {
    await site.open(`<screentone-view src="fade.json" ${attributes}></screentone-view>`);
    await site.ready();
    assert.deepEqual(await site.part("picture").boundingBox(), { x: 0, y: 0, width: 640, height: 320 }, attributes);
    await site.shows(site.part("picture"), "fade.tone");
  }
});

siteTest("an exported page plays from a file, and pauses on the CPU's picture", {}, async (site) => {
  site.folder.run("export", "rings", "--to", "html", "-o", "page.html", "--size", "320x180");
  await site.page.goto(pathToFileURL(site.folder.path("page.html")).href);
  await site.ready();
  await site.keepsDrawing();
  await site.page.getByRole("button", { name: "Pause" }).click();
  const time = await site.page.locator("screentone-view").evaluate((view) => view.time);
  assert.ok(time > 0);
  await site.matches("", "rings", "--time", String(time));
});

const SLIDER = "// @slider gain 0 1 .5 .25\nuniform float gain;";
const RAMP = glsl("o.rg = gain * p / iResolution.xy;", SLIDER);

studioTest("a shader is edited, tuned, saved, reloaded and exported", on("a.glsl", glsl("o++;")), async (studio) => {
  const { page, folder } = studio;
  await studio.run(glsl("o = missing;"), "refused");
  assert.match(await page.locator("#problems").innerText(), /missing/);
  await studio.run(RAMP);
  await page.getByRole("textbox", { name: "Shader source" }).press("ControlOrMeta+End");
  await page.keyboard.type("// Typed.");
  await studio.running(() => page.keyboard.press("ControlOrMeta+Enter"));
  await page.keyboard.press("ControlOrMeta+s");
  await until(() => folder.read("a.glsl") === `${RAMP}// Typed.`, "the file is saved");

  await studio.slider("gain").press("ArrowRight");
  await studio.hasKept("0.75");
  await page.reload();
  await studio.settle();
  await studio.matches("a.glsl", "--set", "gain=.75");

  const size = await Promise.all(["width", "height"].map((side) => page.getByLabel(`PNG ${side}`).inputValue()));
  const expected = folder.run("render", "a.glsl", "--set", "gain=.75", "--size", size.join("x"), "-o", "-");
  assert.ok((await studio.downloaded("Download PNG")).equals(expected));
});

studioTest("the gallery opens a preset by keyboard", {}, async (studio) => {
  await studio.button("halftone_dots").press("ArrowRight");
  await studio.running(() => studio.page.keyboard.press("Enter"));
  await studio.matches("contour_bands");
});
