// Undo brings back all that Reset example took.

import assert from "node:assert/strict";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";
import { noisePng, own } from "./projects.ts";

const reset = (studio) => studio.running(() => studio.button("Reset example").click());
const undo = (studio, outcome) => studio.running(() => studio.button("Undo").click(), outcome);

const PHOTO = glsl(
  "o = texture(iChannel0, p / 40.) * gain * fract(iTime);",
  "// @slider gain 0 1 1\nuniform float gain;",
);
const EDITED = PHOTO.replace("40.", "90.");
const photo = on("a.glsl", PHOTO, { "edited.glsl": EDITED, "cat.png": noisePng(8, 8, 1) });

studioTest(
  "Undo brings back the text, the values, the time and the picture, and the photo stays",
  photo,
  async (studio) => {
    await studio.run(EDITED);
    await studio.set("gain", 0.75);
    await studio.slider("Time").fill("1.5");
    await studio.page.getByLabel("iChannel0 image").setInputFiles(studio.folder.path("cat.png"));
    await studio.button("Remove").waitFor();
    await reset(studio);
    assert.deepEqual([await studio.text(), await studio.value("gain")], [PHOTO, 1]);
    await undo(studio);
    await studio.matches("edited.glsl", "--set", "gain=.75", "--time", "1.5", "--texture", "iChannel0=cat.png");
    await studio.page.reload();
    await studio.settle();
    assert.deepEqual([await studio.text(), await studio.value("gain")], [EDITED, 0.75]);
  },
);

studioTest("values alone can be brought back, after a second Reset too", on("fade.tone", FADE), async (studio) => {
  await studio.set("gain", 0.75);
  await reset(studio);
  await reset(studio);
  await undo(studio);
  assert.equal(await studio.value("gain"), 0.75);
});

studioTest(
  "a shader over a preset gets its values and its picture back, though its text has a fault",
  {},
  async (studio) => {
    studio.folder.write("fade.tone", FADE);
    await studio.run(FADE);
    await studio.set("gain", 0.75);
    await studio.run(`${FADE}broken`, "refused");
    await reset(studio);
    await undo(studio, "refused");
    assert.equal(await studio.text(), `${FADE}broken`);
    await studio.matches("fade.tone", "--set", "gain=.75");
  },
);

studioTest(
  "one Undo is for every tab, even one that Reset closed",
  on("a.glsl", glsl("o.x = 1.;"), { "b.glsl": glsl("o.y = .2;") }),
  async (studio) => {
    const tab = (name) => studio.page.getByRole("tab", { name });
    await studio.run(glsl(`o = ${own()};`, '#iChannel0 "file://b.glsl"'));
    await tab("b.glsl").click();
    await studio.run(glsl("o.y = .4;"));
    await tab("a.glsl").click();
    await reset(studio);
    await studio.shows("255,0,0");
    assert.equal(await tab("b.glsl").count(), 0);
    await studio.button("Undo").click();
    await tab("b.glsl").click();
    assert.equal(await studio.text(), glsl("o.y = .4;"));
    await studio.shows("0,102,0");
  },
);

studioTest("in a conflict, Undo takes back the edits that were set aside", on("fade.tone", FADE), async (studio) => {
  const mine = FADE.replace("#000", "#f00");
  await studio.set("gain", 0.75);
  await studio.type(mine);
  studio.folder.write("fade.tone", `${FADE}// theirs`);
  await studio.notice("has changed on disk");
  await reset(studio);
  await studio.button("Undo").click();
  await until(async () => (await studio.value("gain")) === 0.75 && studio.stored("set-aside").length === 0);
  assert.equal(await studio.text(), mine);
  await studio.notice("has changed on disk");
});
