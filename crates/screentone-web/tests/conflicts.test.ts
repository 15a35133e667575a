// A file that changes on disk while it is edited. Neither side is ever lost.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { FADE, on, studioTest, until } from "./fixture.ts";

const fade = on("fade.tone", FADE);
const [MINE, THEIRS] = ["#f00", "#00f"].map((colour) => FADE.replace("#000", colour));
const holds = (studio, text) => until(async () => (await studio.text()) === text, `the editor holds ${text}`);
const asides = (studio) => studio.stored("set-aside").map((name) => studio.folder.read(name));
const question = ({ page }) => page.getByRole("dialog", { name: "Overwrite the file?" });

async function conflict(studio) {
  await studio.type(MINE);
  studio.folder.write("fade.tone", THEIRS);
  await studio.notice("has changed on disk");
}

async function saveAsks(studio) {
  await studio.page.keyboard.press("Control+s");
  await question(studio).getByRole("button", { name: "Cancel" }).click();
  assert.equal(studio.folder.read("fade.tone"), THEIRS);
}

studioTest("Load the file sets the edits aside, and offers them back after a restart", fade, async (studio) => {
  await conflict(studio);
  await studio.button("Load the file").click();
  await holds(studio, THEIRS);
  assert.deepEqual(asides(studio), [MINE]);
  await until(() => studio.stored("draft").length === 0);

  await studio.restart("fade.tone");
  await studio.settle();
  await studio.type(FADE);
  await studio.button("Bring back").click();
  await holds(studio, MINE);
  await until(() => `${asides(studio)}` === FADE, "what the editor held takes its place");
  await saveAsks(studio);
});

studioTest("Overwrite sets the file's text aside, until it is discarded", fade, async (studio) => {
  await conflict(studio);
  await studio.page.keyboard.press("Control+s");
  await question(studio).getByRole("button", { name: "Overwrite" }).click();
  await studio.notice("Saved");
  assert.deepEqual([studio.folder.read("fade.tone"), asides(studio)], [MINE, [THEIRS]]);
  await studio.page.reload();
  await studio.notice("The text that was overwritten in fade.tone");
  await studio.button("Discard").click();
  await until(() => asides(studio).length === 0);
});

for (const [action, load] of Object.entries({
  "Load the file": async (studio) => {
    await conflict(studio);
    await studio.button("Load the file").click();
  },
  "Reset example": async (studio) => {
    await conflict(studio);
    await studio.button("Reset example").click();
  },
  "a change that loads by itself": (studio) => studio.folder.write("fade.tone", THEIRS),
})) {
  studioTest(`saving still asks after undoing ${action}`, fade, async (studio) => {
    await load(studio);
    await holds(studio, THEIRS);
    await studio.page.getByLabel("Shader source").press("Control+z");
    await saveAsks(studio);
    await studio.page.getByLabel("Shader source").press("Control+y");
    await holds(studio, THEIRS);
    await studio.type(FADE);
    await studio.page.keyboard.press("Control+s");
    await studio.notice("Saved");
  });
}

studioTest("the draft of a file that is gone is not offered to be emptied", fade, async (studio) => {
  await studio.type(MINE);
  await studio.hasKept("#f00", "draft");
  rmSync(studio.folder.path("fade.tone"));
  await studio.page.reload();
  await studio.settle();
  assert.equal(await studio.button("Load the file").count(), 0);
  await studio.notice("is gone from the disk");
  await studio.running(() => studio.button("Reset example").click());
  await studio.page.keyboard.press("Control+s");
  await studio.notice("Saved");
  assert.equal(studio.folder.read("fade.tone"), MINE);
});

studioTest("the edits stay in the editor if they cannot be set aside", fade, async (studio) => {
  await conflict(studio);
  await studio.server.stop();
  await studio.button("Load the file").click();
  await studio.notice("does not answer");
  assert.equal(await studio.text(), MINE);
});

studioTest(
  "Save as over a file sets aside that file and its draft",
  on("a.tone", FADE, { "b.tone": THEIRS }),
  async (studio) => {
    await studio.open("b.tone");
    await studio.type(MINE);
    await studio.open("a.tone");
    await studio.button("Save as…").click();
    await studio.nameIt("b");
    await studio.running(() => studio.button("Overwrite").click());
    assert.deepEqual([await studio.text(), asides(studio).sort()], [FADE, [THEIRS, MINE]]);
    assert.equal(await studio.button("Bring back").count(), 2);
  },
);
