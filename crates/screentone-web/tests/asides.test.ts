// The notice that offers back the texts which are set aside.

import assert from "node:assert/strict";
import { FADE, on, studioTest, until } from "./fixture.ts";

const fade = on("fade.tone", FADE);
const tinted = (colour) => FADE.replace("#000", colour);
const stored = (studio) => studio.stored("set-aside").map((name) => studio.folder.read(name));
const rows = ({ page }) => page.locator(".asides li");

/** Each edit loses a conflict with a change on disk. */
async function setAside(studio, colours) {
  for (const colour of colours) {
    await studio.type(tinted(colour));
    const theirs = `${FADE}// ${colour}\n`;
    studio.folder.write("fade.tone", theirs);
    await studio.button("Load the file").click();
    await until(async () => (await studio.text()) === theirs);
  }
}

studioTest("New over the open file offers its text and its edits back at once", fade, async (studio) => {
  await studio.type(tinted("#f00"));
  await studio.button("New…").click();
  await studio.nameIt("fade.tone");
  await studio.button("Overwrite").click();
  await until(async () => (await rows(studio).count()) === 2);
  assert.equal(await studio.text(), studio.folder.read("fade.tone"));
  assert.match(await studio.text(), /#untitled/);
  assert.equal(await studio.page.locator(".notice").count(), 1);
  await rows(studio).filter({ hasText: "overwritten" }).getByRole("button", { name: "Bring back" }).click();
  await until(async () => (await studio.text()) === FADE);
  await until(() => `${stored(studio)}` === tinted("#f00"));
});

studioTest("each text has its time and a line of its own, and Discard can be undone", fade, async (studio) => {
  const start = Date.now();
  await setAside(studio, ["#f00", "#0f0", "#00f"]);
  const times = () =>
    studio.page.locator(".asides time").evaluateAll((all) => all.map((time) => Date.parse(time.dateTime)));
  const before = await times();
  assert.ok(Date.now() >= before[0] && before[0] > before[1] && before[1] > before[2] && before[2] >= start);
  const hints = await rows(studio).locator("code").allTextContents();
  assert.deepEqual(
    hints.map((hint) => hint.match(/#\w+/)[0]),
    ["#00f", "#0f0", "#f00"],
  );

  await studio.button("Discard").nth(1).click();
  await studio.notice("2 texts are set aside");
  assert.deepEqual(stored(studio).sort(), [tinted("#00f"), tinted("#f00")]);
  await studio.button("Undo").click();
  await studio.notice("3 texts are set aside");
  await studio.page.reload();
  await studio.notice("3 texts are set aside");
  assert.deepEqual(await times(), before);

  await studio.button("View").nth(1).click();
  assert.equal(await studio.page.locator("dialog[open] pre").textContent(), tinted("#0f0"));
  await studio.page.getByRole("dialog").getByRole("button", { name: "Bring back" }).click();
  await until(async () => (await studio.text()) === tinted("#0f0"));
});

studioTest(
  "on a phone they take one line until it is opened",
  { ...fade, viewport: { width: 390, height: 800 } },
  async (studio) => {
    await setAside(studio, ["#f00", "#0f0", "#00f"]);
    await studio.notice("3 texts are set aside");
    const { height } = await studio.page.locator("#notices").boundingBox();
    assert.ok(height < 60, `the notices are ${height} pixels high`);
    await studio.page.getByText("3 texts are set aside").click();
    await studio.button("Bring back").last().click();
    await until(async () => (await studio.text()) === tinted("#f00"));
  },
);
