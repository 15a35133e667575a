// The studio's page as a whole: on a phone, and while its server is away or busy.

import assert from "node:assert/strict";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";
import { ORDERED } from "./projects.ts";
import { serve } from "./support.ts";

/** What sticks out of the window, other than in a row that scrolls by itself. */
function strays({ page }) {
  return page.evaluate(() => {
    const parts = document.querySelectorAll("button, select, input, dialog, .notice, .note, .verdict");
    const outside = [...parts].filter((part) => {
      const { left, right, width } = part.getBoundingClientRect();
      const frame = part.parentElement.closest("dialog")?.getBoundingClientRect() ?? { left: 0, right: 390 };
      return width > 0 && (left < frame.left || right > frame.right) && !part.closest("#gallery, #tabs");
    });
    return outside.map((part) => part.outerHTML.slice(0, 80));
  });
}

const LONG_NAME = "a list of shaders with a very long name, as downloads have.json";
const phone = { ...on(LONG_NAME, JSON.stringify([ORDERED, ORDERED])), viewport: { width: 390, height: 844 } };

studioTest("everything is on the screen at 390 pixels", phone, async (studio) => {
  const { page } = studio;
  await studio.button("Copy command").click();
  await studio.notice("Copied");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  assert.deepEqual(await strays(studio), []);
  await studio.button("Export…").click();
  for (const form of ["png", "gif", "mp4"]) {
    await page.getByLabel("Format").selectOption(form);
    if (form === "gif") await page.getByLabel("Length").selectOption("seconds");
    assert.deepEqual(await strays(studio), [], form);
  }
  await studio.button("Close").click();
  await studio.button("Save as…").click();
  assert.deepEqual(await strays(studio), []);
  await studio.button("Cancel").click();
  await studio.open("cells");
  assert.deepEqual(await strays(studio), []);
  // An extended material has the longest meters.
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

studioTest("nothing says that the server is away once it is back", on("fade.tone", FADE), async (studio) => {
  const { page } = studio;
  await studio.server.stop();
  await studio.type(FADE.replace("#000", "#f00"));
  await studio.button("Run input").click();
  await page.locator("#status", { hasText: "does not answer" }).waitFor();
  await page.getByLabel("Probe U").fill("0.5");
  await studio.set("gain", 1);
  await page.getByText("Seams not checked").first().waitFor();
  await studio.button("Download PNG").click();
  await studio.button("Export…").click();
  await studio.button("Export").click();
  await page.getByRole("dialog").getByText("does not answer").waitFor();

  studio.server = await serve(studio.folder, "fade.tone", "--port", new URL(studio.server.url).port);
  await until(async () => !/does not answer|is gone|not checked/.test(await page.locator("body").innerText()));
  // The run that was asked for is done now.
  assert.equal((await studio.pixel())[0], 255);
});

const many = Object.fromEntries([..."bcdefgh"].map((name) => [`${name}.glsl`, glsl("o++;")]));

studioTest(
  "a shader that is left gives up its compile, and so its connection",
  on("a.tone", FADE, many),
  async (studio) => {
    const { page } = studio;
    const waiting = new Set();
    page.on("requestfailed", (request) => waiting.delete(request));
    await page.route("**/api/run", (route) => waiting.add(route.request()));
    for (const name of Object.keys(many)) {
      await Promise.all([page.waitForRequest("**/api/run"), studio.button(name).click()]);
    }
    await until(() => waiting.size === 1, "only the open shader's is left");
  },
);
