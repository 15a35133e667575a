// The values, the dropped images and the last picture that are kept for each shader.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { FADE, glsl, on, Studio, studioTest, until } from "./fixture.ts";
import { COUNTER, noisePng, shadertoy } from "./projects.ts";
import { BINARY, compare } from "./support.ts";

const RED = FADE.replace("#000", "#f00");
const PHOTO = glsl("o = texture(iChannel0, p / 40.) * gain;", "// @slider gain 0 1 1\nuniform float gain;");
const photos = on("a.glsl", PHOTO, { "fade.tone": FADE, "cat.png": noisePng(8, 8, 1) });
const WITH_CAT = ["--set", "gain=.75", "--texture", "iChannel0=cat.png", "--wrap", "mirror"];

async function dress(studio) {
  await studio.set("gain", 0.75);
  await studio.page.getByLabel("iChannel0 image").setInputFiles(studio.folder.path("cat.png"));
  await studio.page.getByLabel("iChannel0 wrap").selectOption("mirror");
}

studioTest("each shader keeps its values and its photo through a reload and a restart", photos, async (studio) => {
  await dress(studio);
  await studio.open("fade.tone");
  await studio.set("gain", 0.25);
  await studio.page.reload();
  await studio.settle();
  assert.equal(await studio.value("gain"), 0.25);

  await studio.restart("a.glsl");
  await studio.settle();
  await studio.matches("a.glsl", ...WITH_CAT);
  assert.equal(statSync(studio.folder.path(".screentone")).mode & 0o777, 0o700);
  await studio.open("fade.tone");
  assert.equal(await studio.value("gain"), 0.25);

  // Nothing is left behind once nothing is set.
  await studio.running(() => studio.button("Reset example").click());
  await studio.open("a.glsl");
  await studio.button("Remove").click();
  await studio.running(() => studio.button("Reset example").click());
  await until(() => !existsSync(studio.folder.path(".screentone")));
});

studioTest("Save as takes the values and the photo along, and leaves the original its own", photos, async (studio) => {
  await dress(studio);
  await studio.button("Save as…").click();
  await studio.running(() => studio.nameIt("sub/b"));
  await until(() => studio.stored("image").length === 2 && studio.stored("kept").length === 2);
  await studio.restart(".");
  await studio.settle();
  await studio.matches("a.glsl", ...WITH_CAT);
  await studio.open("sub/b.glsl");
  await studio.matches("sub/b.glsl", ...WITH_CAT);
});

studioTest("a slider in one tab does not undo the photo of another", photos, async (studio) => {
  const second = Object.assign(new Studio(), { page: await studio.page.context().newPage() });
  await second.page.goto(studio.server.url);
  await second.settle();
  await dress(studio);
  await studio.hasKept("mirror");
  await second.set("gain", 0.5);
  await studio.hasKept("0.5");
  await second.page.reload();
  await second.page.getByText("cat.png").waitFor();
});

studioTest("a photo that was removed from the store is asked for again", photos, async (studio) => {
  await dress(studio);
  await studio.hasKept("mirror");
  rmSync(studio.folder.path(studio.stored("image")[0]));
  await studio.page.reload();
  await studio.notice("cat.png must be dropped on iChannel0 again");
  await studio.settle();
});

studioTest("a reload with an error keeps the last picture, its sliders and its values", {}, async (studio) => {
  studio.folder.write("red.tone", RED);
  await studio.run(RED);
  await studio.set("gain", 0.9);
  await studio.run(RED.replace("fract", "frac"), "refused");
  await studio.page.reload();
  await studio.settle("refused");
  assert.deepEqual(await studio.page.locator(".control > span").allTextContents(), ["gain", "phase"]);
  await studio.matches("red.tone", "--set", "gain=.9");
  await studio.run(RED);
  assert.equal(await studio.value("gain"), 0.9);
});

studioTest("so does one with the error saved, in another tab", { files: COUNTER, path: ["a.glsl"] }, async (studio) => {
  await studio.page.getByRole("tab", { name: "count.glsl" }).click();
  await studio.run(COUNTER["count.glsl"].replace("gain, 0", "gain, 7"));
  await studio.type("broken");
  for (const saves of [false, true]) {
    if (saves) await studio.page.keyboard.press("Control+s");
    if (saves) await studio.notice("Saved");
    await studio.page.reload();
    await studio.settle("refused");
    assert.equal(
      await studio.page.evaluate(() => `${document.querySelector("screentone-view").colourAt(0, 0)}`),
      "1,1,7",
    );
  }
});

const MINE = `@shader #mine {
  @uniform size: float(0, 1, .1);
  @uniform density: float(20, 40, 30);
  @uniform ink: float(0, .5, .2);
  @uniform phase: float(7, 8, 7);
  @fragment { color: mix(#000, #fff, size); }
}`;

studioTest("a shader that is written over a preset starts from its own defaults", {}, async (studio) => {
  await studio.set("size", 0.6);
  await studio.run((await studio.text()).replace("float(0, 1, .9)", "float(0, .5, .3)"));
  assert.deepEqual(await Promise.all(["size", "ink"].map(studio.value)), [0.6, 0.3]);
  await studio.run(MINE);
  assert.deepEqual(await Promise.all(["size", "density", "ink", "phase"].map(studio.value)), [0.1, 30, 0.2, 7]);
});

studioTest("a phase that playing has moved is kept, but refuses no run", on("fade.tone", FADE), async (studio) => {
  await studio.button("Play shader").click();
  await until(async () => (await studio.value("phase")) > 1);
  await studio.button("Pause shader").click();
  const phase = await studio.value("phase");
  await studio.page.reload();
  await studio.settle();
  assert.equal(await studio.value("phase"), phase);
  await studio.run(FADE.replace("(1, 1.5, 1)", "(2, 3, 2.5)"));
  assert.equal(await studio.value("phase"), 2.5);
});

studioTest(
  "a kept value that the file no longer allows still leaves a picture",
  on("fade.tone", FADE),
  async (studio) => {
    await studio.set("gain", 0.9);
    await studio.open("woven");
    studio.folder.write("fade.tone", FADE.replace("(0, 1, .5)", "(0, .25, .1)"));
    await studio.running(() => studio.button("fade.tone").click(), "refused");
    await studio.matches("fade.tone", "--set", "gain=.25");
    await studio.running(() => studio.button("Clamp and run").click());
  },
);

studioTest("a colour's field is short, and takes hexadecimal", { path: ["cells"] }, async (studio) => {
  assert.equal(await studio.field("middle").inputValue(), "0.9137, 0.9608, 0.7882");
  await studio.set("middle", "#FF8000");
  await studio.set("rim", " #00f");
  assert.equal(await studio.field("middle").inputValue(), "1, 0.502, 0");
  await studio.settle();
  await studio.matches("cells", "--set", "middle=#FF8000", "--set", "rim=#00f");
});

studioTest("a shader whose values cannot be kept does not hold up another's", photos, async (studio) => {
  await studio.set("gain", 0.75);
  await studio.hasKept("0.75");
  studio.folder.write(studio.stored("kept")[0], "damaged");
  await studio.set("gain", 0.5);
  await studio.notice("is damaged");
  await studio.open("fade.tone");
  await studio.set("gain", 0.125);
  await studio.hasKept("0.125");
});

studioTest("the copied command reads the kept photo, and spares the original", photos, async (studio) => {
  const { page, folder } = studio;
  const original = noisePng(8, 8, 2);
  await page.getByLabel("PNG width").fill("64");
  // The first is nowhere on the disk, and the second has the name that the picture would get.
  for (const [name, output] of [
    ["my photo.png", "a.png"],
    ["a.png", "a-render.png"],
  ]) {
    if (name === "a.png") folder.write(name, original);
    await page.getByLabel("iChannel0 image").setInputFiles({ name, mimeType: "image/png", buffer: original });
    await page.getByText(name, { exact: true }).waitFor();
    for (const reloads of [false, true]) {
      if (reloads) await page.reload();
      await studio.settle();
      await page.evaluate(() => navigator.clipboard.writeText(""));
      await studio.button("Copy command").click();
      const copied = () => page.evaluate(() => navigator.clipboard.readText());
      await until(copied);
      execFileSync("sh", ["-c", await copied()], {
        cwd: folder.root,
        env: { PATH: `${dirname(BINARY)}:${process.env.PATH}` },
      });
      const [download] = await Promise.all([page.waitForEvent("download"), studio.button("Download PNG").click()]);
      const got = PNG.sync.read(readFileSync(await download.path()));
      assert.ok(got.data.equals(PNG.sync.read(readFileSync(folder.path(output))).data));
      rmSync(folder.path(output));
    }
  }
  assert.ok(original.equals(readFileSync(folder.path("a.png"))));
  rmSync(folder.path(studio.stored("image")[0]));
  await studio.button("Copy command").click();
  await studio.notice("Drop it again");
});

/** Waits until a card shows what the command line draws with these words. */
async function cardShows(studio, name, ...words) {
  const expected = studio.folder.render({ width: 320, height: 210 }, name, ...words);
  const copy = async (image) => {
    await image.decode().catch(() => {});
    const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 210 });
    if (image.naturalWidth > 0) canvas.getContext("2d").drawImage(image, 0, 0);
    return canvas.toDataURL().replace(/^.*?,/, "");
  };
  await until(async () => {
    const png = await studio.button(name).locator("img[src]").evaluate(copy);
    return compare(PNG.sync.read(Buffer.from(png, "base64")), expected).share === 1;
  }, `the card of ${name} shows ${words}`);
}

studioTest("a thumbnail follows the kept values and photo", photos, async (studio) => {
  await cardShows(studio, "a.glsl");
  await dress(studio);
  await cardShows(studio, "a.glsl", ...WITH_CAT);
  await studio.page.reload();
  await cardShows(studio, "a.glsl", ...WITH_CAT);
  await studio.button("Remove").click();
  await cardShows(studio, "a.glsl");
});

const toy = JSON.stringify(shadertoy("abc123", "Photo", { Image: [PHOTO] }));

studioTest("so does an export's", on("toy.json", toy, { "cat.png": noisePng(8, 8, 1) }), async (studio) => {
  await dress(studio);
  await cardShows(studio, "toy.json", ...WITH_CAT);
});

studioTest("a typed PNG size survives a reload, until an aspect ratio is chosen", {}, async (studio) => {
  const { page } = studio;
  const sizeAfterReload = async () => {
    await page.reload();
    await studio.settle();
    return Promise.all(["#png-width", "#png-height", "#export-width"].map((field) => page.locator(field).inputValue()));
  };
  await page.getByLabel("PNG width").fill("300");
  await page.getByLabel("PNG height").fill("77");
  await page.getByLabel("PNG height").fill("");
  assert.deepEqual(await sizeAfterReload(), ["300", "77", "300"]);
  await page.getByLabel("Aspect ratio").selectOption("16:9");
  assert.deepEqual(await sizeAfterReload(), ["1920", "1080", "1920"]);
});
