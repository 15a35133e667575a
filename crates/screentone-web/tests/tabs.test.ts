// Shaders of several passes in the studio: their tabs, Shadertoy's exports, and keeping the edits of both.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { glsl, studioTest, until } from "./fixture.ts";
import { buffer, COUNTER, noisePng, ORDERED, own, shadertoy } from "./projects.ts";
import { BINARY } from "./support.ts";

const tab = ({ page }, name) => page.getByRole("tab", { name, exact: true });
const hasTabs = ({ page }, names) =>
  until(async () => `${await page.getByRole("tab").allTextContents()}` === names, `the tabs are ${names}`);
const draftCount = ({ folder }) => folder.list().filter((name) => name.includes("draft-")).length;

async function seek(studio, seconds) {
  await studio.page.getByLabel("Time in seconds").fill(String(seconds));
  await studio.page.keyboard.press("Enter");
  await studio.settle();
}

async function edit(studio, name, from, to) {
  await tab(studio, name).click();
  await studio.type((await studio.text()).replace(from, to));
}

const run = (studio, outcome) => studio.running(() => studio.button("Run input").click(), outcome);

async function commandMatches(studio) {
  await studio.page.getByLabel("PNG width").fill("64");
  await studio.page.getByLabel("PNG height").fill("40");
  const [download] = await Promise.all([studio.page.waitForEvent("download"), studio.button("Download PNG").click()]);
  const got = PNG.sync.read(readFileSync(await download.path()));
  await studio.button("Copy command").click();
  await studio.notice("Copied");
  execFileSync("sh", ["-c", `mkdir -p out; cd out; ${await studio.page.locator("#command").textContent()}`], {
    cwd: studio.folder.root,
    env: { PATH: `${dirname(BINARY)}:${process.env.PATH}` },
    stdio: "pipe",
  });
  assert.ok(
    got.data.equals(PNG.sync.read(readFileSync(studio.folder.path(`out/${download.suggestedFilename()}`))).data),
  );
}

const counter = { files: COUNTER, path: ["a.glsl"] };

studioTest("each pass has a tab, which is edited, drafted and saved", counter, async (studio) => {
  const { page, folder } = studio;
  await hasTabs(studio, "count.glsl,a.glsl");
  await seek(studio, 0.5);
  await studio.shows("31,31,0");
  await page.getByRole("group", { name: "iChannel0" }).getByText("Reads count.glsl").waitFor();

  await edit(studio, "count.glsl", "gain, 0", "gain, 2");
  await run(studio);
  await studio.shows("31,31,62");
  await edit(studio, "a.glsl", "255.", "510. * 2.");
  await studio.button("Copy command").click();
  await studio.notice("Save first");
  await until(() => draftCount(studio) === 2);
  assert.equal(folder.read("count.glsl"), COUNTER["count.glsl"]);

  await page.reload();
  await studio.shows("1,1,2");
  await tab(studio, "a.glsl").press("ArrowLeft");
  assert.match(await studio.text(), /gain, 2/);
  await page.keyboard.press("Control+s");
  await until(async () => (await page.locator("#state").innerText()) === "saved");
  assert.deepEqual([/gain, 2/.test(folder.read("count.glsl")), /510/.test(folder.read("a.glsl"))], [true, true]);
  await until(() => draftCount(studio) === 0);
  await seek(studio, 0.2);
  await commandMatches(studio);

  // A change on disk reaches a tab that is not shown.
  await tab(studio, "a.glsl").click();
  folder.write("count.glsl", COUNTER["count.glsl"].replace("gain, 0", "gain, 3"));
  await studio.shows("13,13,39");
});

studioTest("an endless loop is underlined in the tab of its pass", counter, async (studio) => {
  const { page } = studio;
  await tab(studio, "count.glsl").click();
  await studio.type(
    glsl("o = texture(iChannel0, p) + gain;\nwhile (o.x >= 0.) o.x += p.x;", '#iChannel0 "self"\nfloat gain;'),
  );
  await tab(studio, "a.glsl").click();
  await run(studio, "refused");
  assert.equal(await page.locator(".cm-lintRange").count(), 0);
  await page
    .locator("#problems")
    .getByRole("button", { name: /count\.glsl:\d+:1/ })
    .click();
  assert.equal(await tab(studio, "count.glsl").getAttribute("aria-selected"), "true");
  assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["while"]);
});

studioTest("an error is shown in its own tab, whatever its line ends", counter, async (studio) => {
  const { page, folder } = studio;
  folder.write("count.glsl", `\ufeff${COUNTER["count.glsl"].replace("gain, 0", "gian, 0").replaceAll("\n", "\r\n")}`);
  await studio.settle("refused");
  await page.reload();
  await studio.settle("refused");
  await hasTabs(studio, "count.glsl,a.glsl");
  assert.deepEqual(
    [await tab(studio, "count.glsl").getAttribute("title"), await page.locator(".cm-lintRange").count()],
    ["has errors", 0],
  );
  await page
    .locator("#problems")
    .getByRole("button", { name: /count\.glsl:3/ })
    .click();
  assert.equal(await tab(studio, "count.glsl").getAttribute("aria-selected"), "true");
  assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["gian"]);
  await page.keyboard.insertText("gain");
  await run(studio);
  await studio.shows("1,1,0");
});

studioTest("an edit to the picture's pass keeps the buffers, and Rewind empties them", counter, async (studio) => {
  const { page } = studio;
  await seek(studio, 0.5);
  // Only a value that joins while it plays can make green less than red.
  await page.evaluate(async () => {
    const view = document.querySelector("screentone-view");
    view.play();
    view.choose("gain", [0]);
    while (view.time === 0.5) await new Promise(requestAnimationFrame);
    view.pause();
  });
  const [red, green] = await studio.pixel();
  assert.ok(red > 31 && green === 31, `${red},${green}`);
  await edit(studio, "a.glsl", " / 255.", ".yxzw / 255.");
  await run(studio);
  await studio.shows(`31,${red},0`);
  await studio.button("Rewind").click();
  await studio.shows("0,1,0");
});

const pictured = shadertoy("def456", "With <b>media</b>", {
  Sound: ["vec2 mainSound(int n, float t) { return vec2(0); }"],
  A: [glsl("o = texture(iChannel0, p / 64.);"), { type: "texture", filepath: "/media/a/found.png" }],
  Image: [
    glsl(`o = ${own()} * texture(iChannel1, p / 256.);`),
    buffer("A"),
    { type: "texture", filepath: "/media/a/lost.jpg" },
  ],
});
const LIST = JSON.stringify([ORDERED, pictured]);
const exported = {
  files: { "open/toys.json": LIST, "open/values.json": '{"gain": 1}', "pictures/found.png": noisePng(8, 8, 1) },
  path: ["open", "--media", "pictures"],
};

studioTest("an export opens with its tabs, and a list with a choice", exported, async (studio) => {
  const { page } = studio;
  const cards = await page.locator("#gallery button").allTextContents();
  assert.deepEqual(
    cards.filter((name) => name.endsWith(".json")),
    ["toys.json"],
  );
  await until(() =>
    page
      .locator("#gallery img")
      .first()
      .evaluate((image) => image.naturalWidth === 160),
  );
  await hasTabs(studio, "Common,Buffer A,Buffer B,Image");
  await seek(studio, 0.2);
  await studio.matches("open/toys.json", "--time", "0.2");

  await studio.running(() => page.getByLabel("Shader of the list").selectOption("2. With <b>media</b>"));
  await hasTabs(studio, "Buffer A,Sound,Image");
  await studio.matches("open/toys.json", "--pick", "2", "--media", "pictures");
  const problems = await page.locator("#problems li").allTextContents();
  assert.equal(problems.length, 1);
  assert.match(problems[0], /cannot find media\/a\/lost.jpg, so iChannel1 reads stand-in noise.*--media/);
  await commandMatches(studio);
  await page.reload();
  await hasTabs(studio, "Buffer A,Sound,Image");
});

const picked = { files: { "toys.json": LIST }, path: ["toys.json", "--pick", "In order"] };

studioTest("the edits of an export are drafted, and saved as files", picked, async (studio) => {
  const { page, folder } = studio;
  await edit(studio, "Common", "1.", "4. +");
  await run(studio, "refused");
  await edit(studio, "Common", "4. +", "4.");
  await run(studio);
  await until(() => draftCount(studio) === 1);
  await page.reload();
  await studio.shows("16,32,0");

  folder.write("toys/in-order/buffer-b.glsl", "mine");
  const save = async (answer) => {
    await page.keyboard.press("Control+s");
    assert.equal(await page.getByLabel("Folder, within").inputValue(), "toys/in-order");
    await page.keyboard.press("Enter");
    await page.getByText("toys/in-order/buffer-b.glsl exists already").waitFor();
    await page.getByRole("dialog").getByRole("button", { name: answer }).click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  await save("Cancel");
  assert.deepEqual([readdirSync(folder.path("toys/in-order")), draftCount(studio)], [["buffer-b.glsl"], 1]);
  await save("Overwrite");
  await hasTabs(studio, "common.glsl,buffer-a.glsl,buffer-b.glsl,image.glsl");
  await until(() => draftCount(studio) === 0);
  assert.deepEqual(
    studio.stored("set-aside").map((name) => folder.read(name)),
    ["mine"],
  );
  folder.run("import", "toys.json", "--pick", "1", "-o", "imported");
  for (const name of readdirSync(folder.path("imported"))) {
    assert.equal(folder.read(`toys/in-order/${name}`), folder.read(`imported/${name}`).replace("STEP 1.", "STEP 4."));
  }
  assert.equal(folder.read("toys.json"), LIST);
  await studio.settle();
  await studio.matches("toys/in-order/image.glsl");
});

const beside = {
  files: { "toy.json": JSON.stringify(ORDERED), "common.glsl": "#error not the export's" },
  path: ["toy.json"],
};

studioTest("an export follows its file, and not the files beside it", beside, async (studio) => {
  await studio.shows("4,8,0");
  assert.ok(await studio.page.getByLabel("Shader of the list").isHidden());
  studio.folder.write("toy.json", JSON.stringify(ORDERED).replace("STEP 1.", "STEP 2."));
  await studio.shows("8,16,0");
});

const keyed = glsl(
  "o.rgb = vec3(texelFetch(iChannel0, ivec2(65, 0), 0).x, texelFetch(iChannel0, ivec2(65, 2), 0).x, texture(iChannel1, p).x);",
  '#iChannel0 "keyboard"',
);

studioTest(
  "keys go to the picture or to the editor, never both",
  { files: { "a.glsl": keyed }, path: ["a.glsl"] },
  async (studio) => {
    const { page } = studio;
    // An empty channel has a card, and no warning.
    assert.deepEqual([await page.getByRole("tab").count(), await page.locator("#problems li").count()], [0, 0]);
    await page.locator("canvas").click();
    await page.keyboard.down("a");
    await studio.shows("255,255,0");
    await page.keyboard.up("a");
    await studio.shows("0,255,0");
    assert.equal(await studio.text(), keyed);
    await page.locator(".cm-content").press("a");
    assert.notEqual(await studio.text(), keyed);
    assert.equal(await page.evaluate(() => `${document.querySelector("screentone-view").colourAt(0, 0)}`), "0,255,0");
  },
);
