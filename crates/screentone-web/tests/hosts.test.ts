// The shaders of other hosts in the studio: the preview, the export and the command must agree.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { on, studioTest, until } from "./fixture.ts";
import { FILTER, HDR, LIFTED, SANDBOX, TALLY, TGA, TRANSITION } from "./hosts.ts";
import { noisePng } from "./projects.ts";
import { BINARY, compare } from "./support.ts";

const pictures = { "one.png": noisePng(8, 4, 1), "two.tga": TGA, "sky.hdr": HDR };

/** Drops files of the folder on the preview, and waits for their cards. */
async function drop(studio, ...names) {
  const files = names.map((name) => [name, [...readFileSync(studio.folder.path(name))]]);
  const dataTransfer = await studio.page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, bytes] of files) transfer.items.add(new File([Uint8Array.from(bytes)], name));
    return transfer;
  }, files);
  await studio.page.locator("#picture").dispatchEvent("drop", { dataTransfer });
  for (const name of names) await studio.page.locator(".channel", { hasText: name }).waitFor();
  await studio.settle();
}

/** Requires the download and the copied command to make the picture that is shown. */
async function exportsAgree(studio) {
  const shown = await studio.canvas();
  await studio.page.getByLabel("PNG width").fill(String(shown.width));
  await studio.page.getByLabel("PNG height").fill(String(shown.height));
  const downloaded = PNG.sync.read(await studio.downloaded("Download PNG"));
  assert.ok(compare(shown, downloaded).share >= 0.99);

  await studio.button("Copy command").click();
  await studio.notice("Copied.");
  const command = (await studio.page.locator("#command").textContent()).replace(/ -o \S+/, " -o -");
  const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  const rendered = execFileSync("sh", ["-c", command], { env, stdio: "pipe", maxBuffer: 1 << 30 });
  assert.ok(PNG.sync.read(rendered).data.equals(downloaded.data), command);
}

studioTest(
  "an ISF filter asks for its picture, and has typed controls",
  on("a.fs", FILTER, pictures),
  async (studio) => {
    const { page } = studio;
    assert.equal(await page.locator("#host").textContent(), "Host: ISF");
    assert.match(await page.locator("#wanted").innerText(), /Drop a picture .* for inputImage\./);
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), studio.button("Choose a picture").click()]);
    await chooser.setFiles(studio.folder.path("one.png"));
    await page.locator("#wanted").waitFor({ state: "hidden" });
    await studio.settle();
    await studio.matches("a.fs", "-i", "one.png");

    await page.getByLabel("mode").selectOption("high");
    await page.getByLabel("tint", { exact: true }).fill("#0000ff");
    await studio.slider("centre y").fill("0.75");
    await page.getByLabel("invert").check();
    assert.equal(await studio.field("tint").inputValue(), "0, 0, 1, 0.25");
    assert.equal(await studio.field("centre").inputValue(), "0.123, 0.75");
    await studio.settle();
    const settings = ["mode=30", "tint=0,0,1,0.25", "centre=0.123,0.75", "invert=true"].flatMap((one) => [
      "--set",
      one,
    ]);
    await studio.matches("a.fs", "-i", "one.png", ...settings);

    // These are what other shaders have by default, so the command must name them here.
    await page.getByLabel("inputImage wrap").selectOption("repeat");
    await page.getByLabel("inputImage filter").selectOption("mipmap");
    await studio.settle();
    await exportsAgree(studio);

    await studio.run(FILTER.replace("[30,10,20]", "[40,10,20]"));
    assert.equal(await page.getByLabel("mode").inputValue(), "low");
  },
);

studioTest(
  "a transition takes two pictures in order, of any kind",
  on("a.glsl", TRANSITION, pictures),
  async (studio) => {
    const { page } = studio;
    assert.equal(await page.locator("#host").textContent(), "Host: gl-transitions");
    assert.match(await page.locator("#wanted").innerText(), /for from and to\./);
    await drop(studio, "sky.hdr");
    assert.match(await page.locator("#wanted").innerText(), /for to\./);
    await drop(studio, "two.tga");
    await studio.slider("progress").fill("0.3");
    await page.getByLabel("fit", { exact: true }).selectOption("contain");
    await studio.settle();
    const words = ["a.glsl", "-i", "sky.hdr", "-i", "two.tga", "--set", "progress=0.3", "--set", "fit=contain"];
    await studio.matches(...words);
    await exportsAgree(studio);

    await page.reload();
    await studio.settle();
    await studio.matches(...words);
    const widths = () =>
      page.locator(".channel img").evaluateAll((images) => images.map((image) => image.naturalWidth));
    await until(async () => `${await widths()}` === "4,2");

    await drop(studio, "one.png", "sky.hdr");
    await studio.matches("a.glsl", "-i", "one.png", "-i", "sky.hdr", ...words.slice(5));
  },
);

studioTest("an event's button plays, and is no value to keep or export", on("a.fs", TALLY), async (studio) => {
  await studio.button("bump").click();
  await studio.shows("1,0,0");
  await studio.button("bump").click();
  await studio.shows("2,0,0");
  await studio.button("Pause shader").click();
  assert.deepEqual(await studio.pixel(), [2, 0, 0]);
  assert.deepEqual(JSON.parse(await studio.downloaded("Save values")), { $version: 1 });
  await studio.button("Copy command").click();
  await studio.notice("the events that you fired");
  assert.deepEqual(studio.stored("kept"), []);
});

studioTest(
  "a vertex shader has a tab, is watched, and is saved along",
  { files: LIFTED, path: ["a.fs"] },
  async (studio) => {
    const { page, folder } = studio;
    await studio.matches("a.fs");
    await page.getByRole("tab", { name: "a.vs" }).waitFor();
    await studio.running(() => folder.write("a.vs", LIFTED["a.vs"].replace("0.5", "0.9")));
    await studio.matches("a.fs");

    await page.getByRole("tab", { name: "a.vs" }).click();
    const edited = LIFTED["a.vs"].replace(".yx", ".xx");
    await studio.run(edited);
    await studio.button("Save as…").click();
    await studio.running(() => studio.nameIt("b.fs"));
    assert.equal(folder.read("b.vs"), edited);
    await studio.matches("b.fs");
    await exportsAgree(studio);
  },
);

studioTest("GLSL Sandbox's pointer is exported where it is shown", on("a.frag", SANDBOX), async (studio) => {
  await studio.matches("a.frag");
  const box = await studio.page.locator("canvas").boundingBox();
  await studio.page.mouse.click(box.x + box.width / 5, box.y + box.height / 5);
  await until(async () => (await studio.pixel())[1] > 200);
  // Leaving the picture in one jump does not move its pointer.
  await exportsAgree(studio);
});

const passes = `#version 300 es
#pragma passes 2
precision highp float;
uniform sampler2D u_image0;
in vec2 v_texCoord;
out vec4 fragColor0;
void main() { fragColor0 = texture(u_image0, v_texCoord).gbra; }`;

studioTest(
  "a picture reaches an input that only an earlier pass reads",
  on("a.frag", passes, pictures),
  async (studio) => {
    await drop(studio, "one.png");
    await studio.matches("a.frag", "-i", "one.png");
    await exportsAgree(studio);
  },
);

studioTest("a twigl body runs in the place of a preset", {}, async (studio) => {
  const body = "o = vec4(FC.xy / r, .5, 1);";
  await studio.run(body);
  assert.equal(await studio.page.locator("#host").textContent(), "Host: twigl");
  studio.folder.write("tweet.glsl", body);
  await studio.matches("tweet.glsl");
  await exportsAgree(studio);
});
