// Saving, conflicts, drafts, values and downloads.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { FADE, glsl, on, Studio, studioTest, until } from "./fixture.ts";
import { BINARY, serve } from "./support.ts";

const fade = on("fade.tone", FADE);
const [RED, BLUE] = ["#f00", "#00f"].map((colour) => FADE.replace("#000", colour));
const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
const drafts = ({ folder }) => folder.list().filter((name) => name.includes("draft-"));

studioTest(
  "Ctrl+S replaces the file, keeping its line ends, mark and mode",
  on("é a.tone", windows(FADE)),
  async (studio) => {
    const path = studio.folder.path("é a.tone");
    chmodSync(path, 0o640);
    const before = statSync(path);
    assert.equal(await studio.page.locator("#state").innerText(), "saved");
    await studio.run(RED);
    await until(() => drafts(studio).length === 1);
    await studio.page.keyboard.press("Control+s");
    await studio.notice("Saved");
    assert.deepEqual([studio.folder.read("é a.tone"), statSync(path).mode], [windows(RED), before.mode]);
    assert.notEqual(statSync(path).ino, before.ino);
    assert.deepEqual(readdirSync(studio.folder.root), ["é a.tone"]);
  },
);

studioTest(
  "a preset is saved under a name, and asks before it takes another file's",
  { files: { "mine.tone": RED } },
  async (studio) => {
    const { page } = studio;
    const saveAs = async (name) => {
      await page.keyboard.press("Control+s");
      await page.getByLabel("File name").fill(name);
      await page.keyboard.press("Enter");
    };
    await studio.run(BLUE);
    await studio.set("gain", 1);
    await saveAs("mine");
    await page.getByText("mine.tone exists already").waitFor();
    await studio.button("Cancel").click();
    await saveAs("../out.tone");
    await page.getByRole("dialog").getByText("outside the opened folder").waitFor();
    await studio.running(() => studio.nameIt("new/blue"));
    assert.deepEqual(
      [studio.folder.read("mine.tone"), studio.folder.read("new/blue.tone"), drafts(studio)],
      [RED, BLUE, []],
    );
    assert.deepEqual([await page.locator("#name").innerText(), await studio.value("gain")], ["new/blue.tone", 1]);
  },
);

const including = on("a.glsl", glsl("o.x = RED;", '#include "lib/b.glsl"'), { "lib/b.glsl": "#define RED .2" });

studioTest("an edit in another editor reloads, in an include too", including, async (studio) => {
  const shows = (bytes) => until(async () => `${await studio.pixel()}` === bytes);
  const changed = glsl("o.y = RED;", '#include "lib/b.glsl"');
  studio.folder.write("a.new", changed);
  renameSync(studio.folder.path("a.new"), studio.folder.path("a.glsl"));
  await shows("0,51,0");
  assert.equal(await studio.text(), changed);
  studio.folder.write("lib/b.glsl", "#define RED .4");
  await shows("0,102,0");

  rmSync(studio.folder.path("a.glsl"));
  await studio.notice("is gone from the disk");
  await studio.page.keyboard.press("Control+s");
  await studio.notice("Saved");
  assert.equal(studio.folder.read("a.glsl"), changed);
});

studioTest("a conflict asks before either side is overwritten", fade, async (studio) => {
  const { page, folder } = studio;
  const answer = async (name) => {
    await page.keyboard.press("Control+s");
    await page.getByRole("dialog").getByRole("button", { name }).click();
  };
  await studio.type(RED);
  folder.write("fade.tone", BLUE);
  await studio.notice("has changed on disk");
  await answer("Cancel");
  await page.reload();
  await studio.notice("has changed on disk");
  assert.deepEqual([await studio.text(), folder.read("fade.tone")], [RED, BLUE]);
  await answer("Overwrite");
  await studio.notice("Saved");
  assert.equal(folder.read("fade.tone"), RED);

  await studio.type(FADE);
  folder.write("fade.tone", BLUE);
  await answer("Load the file");
  await until(async () => (await studio.text()) === BLUE);
  await page.getByLabel("Shader source").press("Control+z");
  assert.deepEqual([await studio.text(), folder.read("fade.tone")], [FADE, BLUE]);
});

studioTest("drafts survive switching, a reload, and a restart on another port", {}, async (studio) => {
  const { page } = studio;
  await studio.type(RED);
  await studio.open("woven");
  await studio.open("halftone_dots");
  assert.equal(await studio.text(), RED);
  await studio.set("gain", 0.8);
  await studio.type(BLUE);
  await page.reload();
  await studio.settle();
  assert.deepEqual([await studio.text(), await studio.value("gain")], [BLUE, 0.8]);

  await studio.type("@shader #unfinished {");
  await until(() => drafts(studio).some((name) => studio.folder.read(name).includes("unfinished")));
  assert.equal(await studio.server.stop(), 0);
  studio.server = await serve(studio.folder);
  await page.goto(studio.server.url);
  await studio.settle("refused");
  assert.equal(await studio.text(), "@shader #unfinished {");
  studio.folder.write("blue.tone", BLUE);
  await studio.matches("blue.tone", "--set", "gain=.8");
});

studioTest("edits made while the server is away reach it when it is back", fade, async (studio) => {
  await studio.server.stop();
  await studio.notice("server is gone");
  await studio.type(RED);
  await studio.notice("only in this tab");
  studio.server = await serve(studio.folder, "fade.tone", "--port", new URL(studio.server.url).port);
  await until(async () => (await studio.page.locator(".notice").count()) === 0);
  assert.equal(JSON.parse(studio.folder.read(drafts(studio)[0])).source, RED);
});

studioTest("values are saved for the command line, and loaded whole or not at all", fade, async (studio) => {
  const load = (text) =>
    studio.page.getByLabel("Values file").setInputFiles({ name: "v.json", mimeType: "", buffer: Buffer.from(text) });
  await studio.set("gain", 0.3);
  assert.deepEqual(JSON.parse(await studio.downloaded("Save values")), { $version: 1, gain: 0.3, phase: 1 });
  await studio.settle();
  await studio.matches("fade.tone", "--values", "fade.values.json");
  await load('{"phase": 1.25, "gain": 7}');
  await studio.notice("gain is 7, but must be within [0, 1]");
  assert.equal(await studio.value("phase"), 1);
  await load('\ufeff{"phase": 1.25}\r\n');
  await studio.notice("Loaded");
  assert.deepEqual([await studio.value("phase"), await studio.value("gain")], [1.25, 0.5]);
});

const awkward = on(
  "it's $(a).glsl",
  glsl(
    "o = vec4(iAccent * k + iMouse.xyz / 999., 1) * fract(iTime + p.x / W);",
    '#include "b.glsl"\n// @slider k 0 1 1\nuniform float k;',
  ),
  { "b.glsl": "#define W 99." },
);

studioTest("the copied command gives the downloaded PNG, saved or not", awkward, async (studio) => {
  const { page, folder } = studio;
  await page.getByLabel("PNG width").fill("3001");
  await page.getByLabel("PNG height").fill("77");
  await page.getByLabel("Theme").selectOption("green");
  await studio.slider("Time").fill("1.37");
  await studio.set("k", 0.6);
  await page.locator("canvas").click();
  for (const source of [
    null,
    `/*\nSHADER\n$(touch no) \`touch no\` '*/\n${folder.read("it's $(a).glsl").replace("999.", "500.")}`,
  ]) {
    if (source) await studio.run(source);
    const got = PNG.sync.read(await studio.downloaded("Download PNG"));
    await studio.button("Copy command").click();
    await studio.notice("Copied");
    const command = await page.evaluate(() => navigator.clipboard.readText());
    execFileSync("sh", ["-c", `mkdir -p other; cd other; ${command}`], {
      cwd: folder.root,
      env: { PATH: `${dirname(BINARY)}:${process.env.PATH}` },
    });
    assert.deepEqual([readdirSync(folder.path("other")), got.width, got.height], [["it's $(a).png"], 3001, 77]);
    assert.ok(got.data.equals(PNG.sync.read(readFileSync(folder.path("other/it's $(a).png"))).data), command);
  }
});

const pair = on("fade.tone", FADE, { "other.tone": BLUE });

studioTest("switching waits for saves, and keeps each file's values and undo", pair, async (studio) => {
  const { page, folder } = studio;
  await page.route("**/api/document", (route) => setTimeout(() => route.continue(), 400));
  await studio.set("gain", 0.9);
  await studio.type(RED);
  await page.keyboard.press("Control+s");
  await page.keyboard.press("Control+s");
  await studio.open("other.tone");
  assert.deepEqual([folder.read("fade.tone"), folder.read("other.tone"), drafts(studio)], [RED, BLUE, []]);
  await studio.open("fade.tone");
  await studio.button("fade.tone").click();
  await page.getByLabel("Shader source").press("Control+z");
  assert.deepEqual([await studio.text(), await studio.value("gain")], [FADE, 0.9]);
  await studio.set("gain", 7);
  await studio.running(() => studio.button("Reset example").click());
  assert.deepEqual([await studio.text(), await studio.value("gain")], [RED, 0.5]);
  await studio.button("Undo").click();
  assert.equal(await studio.text(), FADE);
});

studioTest("a second tab never loses the first one's draft", fade, async (studio) => {
  const second = Object.assign(new Studio(), { page: await studio.page.context().newPage() });
  await second.page.goto(studio.server.url);
  await second.settle();
  await studio.type(RED);
  await until(() => drafts(studio).length === 1);
  await second.type(BLUE);
  await second.notice("Another tab");
  await second.button("View").click();
  const aside = (await second.page.locator("dialog[open] code").first().textContent()) ?? "";
  assert.equal(studio.folder.read(aside), RED);
  await studio.page.reload();
  await studio.settle();
  assert.equal(await studio.text(), RED);
});

const clocked = glsl("o = texture(iChannel0, p) * fract(iTime);");

studioTest("saving under a name keeps the images and the time", {}, async (studio) => {
  const { page, folder } = studio;
  await studio.run(clocked);
  folder.run("render", "woven", "--size", "1x1", "-o", "dot.png");
  await page.getByLabel("iChannel0 image").setInputFiles(folder.path("dot.png"));
  await studio.slider("Time").fill("5.5");
  await studio.button("Save").click();
  await studio.running(() => page.keyboard.press("Enter"));
  await studio.matches("halftone_dots.glsl", "--time", "5.5", "--texture", "iChannel0=dot.png");
});

studioTest(
  "a file that goes and comes back reloads, and the draft of one that stays away is listed",
  pair,
  async (studio) => {
    const { page, folder } = studio;
    rmSync(folder.path("fade.tone"));
    await studio.notice("is gone from the disk");
    folder.write("fade.tone", BLUE);
    await until(async () => (await studio.text()) === BLUE);
    assert.equal(await page.locator(".notice").count(), 0);

    await studio.type(RED);
    await studio.open("other.tone");
    renameSync(folder.path("fade.tone"), folder.path("moved.tone"));
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await studio.button("moved.tone").waitFor();
    await studio.open("fade.tone");
    assert.equal(await studio.text(), RED);
  },
);

studioTest(
  "a first file that cannot be read leaves a preset open",
  { files: { "a.tone": Uint8Array.of(0xe9) }, path: ["."] },
  async (studio) => {
    await studio.notice("a.tone: it is not UTF-8");
    assert.equal(await studio.page.locator("#name").textContent(), "halftone_dots");
  },
);
