// The editor, and the ways of looking at a picture.

import assert from "node:assert/strict";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";

const fade = on("fade.tone", FADE);

studioTest("faults are underlined as you type, at the right place after non-ASCII text", fade, async (studio) => {
  const underlined = (text) =>
    until(async () => (await studio.page.locator(".cm-lintRange-error").allTextContents()).join("") === text);
  await studio.type(FADE.replace("* gain", "/* é😀漢 */ * gian"));
  await underlined("gian");
  await studio.page.locator("#problems button").click();
  assert.equal(await studio.page.evaluate(() => String(getSelection())), "gian");
  await studio.open("raymarch");
  await studio.type(glsl("/* é😀漢 */ o.x = missing;", "// 👨‍🔬"));
  await underlined("missing");
});

studioTest("Ctrl+Enter runs, and auto-run is a switch", fade, async (studio) => {
  const red = FADE.replace("#000", "#f00");
  await studio.type(red);
  await studio.settle("edited");
  await studio.matches("fade.tone");
  await studio.running(() => studio.page.keyboard.press("Control+Enter"));
  assert.deepEqual([await studio.text(), await studio.pixel()], [red, [255, 7, 7]]);
  await studio.running(() => studio.page.getByLabel("Auto-run").check());
  await studio.running(() => studio.type(FADE.replace("#000", "#00f")));
  assert.deepEqual(await studio.pixel(), [7, 7, 255]);
});

studioTest("both languages are highlighted and completed", fade, async (studio) => {
  const { page } = studio;
  const complete = async (typed, label) => {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: label }).first().click();
  };
  assert.deepEqual(await page.locator(".tok-builtin").allTextContents(), ["mix", "fract"]);
  await studio.type("gainful ");
  await complete("gainf", "gainful");
  await complete(" smoo", "smoothstep");
  await complete(" @un", "@uniform");
  assert.equal(await studio.text(), "gainful gainful smoothstep @uniform name: float(min, max, default);");
  await studio.open("rain");
  assert.match(await page.locator(".tok-directive").first().innerText(), /@tileset/);
  await studio.type(" ");
  await complete("iRes", "iResolution");
  await complete(" // @lo", "@loop");
  assert.equal(await studio.text(), " iResolution // @loop seconds");
});

studioTest(
  "a built-in shows its signature and its meaning, unless the name is the author's own",
  {},
  async (studio) => {
    const { page } = studio;
    await studio.open("rain");
    await studio.type("void mainImage(out vec4 c, vec2 p) { float step = 1.; c = vec4(step * fract(p.x)); }\n");
    await page.locator(".tok-builtin", { hasText: "fract" }).hover();
    assert.match(await page.locator(".word").innerText(), /^T fract\(T x\)\s+x - floor\(x\), which repeats/);
    await page.locator(".tok-builtin", { hasText: "step" }).last().hover();
    await page.locator(".word").waitFor({ state: "detached" });
    // A tooltip comes once the pointer has rested for 300 ms.
    await page.waitForTimeout(700);
    assert.equal(await page.locator(".word").count(), 0);
    await page.keyboard.type("iTimeDel");
    assert.match(await page.locator(".word").innerText(), /^uniform float iTimeDelta\s+The seconds from one step/);
  },
);

studioTest("meters and hovering show what the compiler proves", {}, async (studio) => {
  const { page } = studio;
  assert.equal(
    (await page.locator("#meters").innerText()).replace(/\s+/g, " "),
    "nodes 92/256 depth 16/16 charge 93/256",
  );
  await studio.type(FADE.replace("* gain", "* (gain * 3 - 1)"));
  await studio.settle("refused");
  await page.locator(".tok-mark", { hasText: /^-$/ }).hover();
  assert.equal(await page.locator(".range").innerText(), "gain * 3 - 1 is within [-1, 2]");
});

studioTest("the changeset is against the saved file", fade, async (studio) => {
  const { page } = studio;
  await studio.type(FADE.replace("#fff", "#0ff"));
  await page.getByLabel("Changeset").check();
  assert.match(await page.locator(".cm-deletedChunk").innerText(), /#fff/);
  assert.match(await page.locator(".cm-changedLine").innerText(), /#0ff/);
  await page.keyboard.press("Control+s");
  await page.locator(".cm-deletedChunk").waitFor({ state: "detached" });
});

studioTest("the probe gives the colour and the binary64 value", fade, async (studio) => {
  const { page } = studio;
  await page.locator("canvas").hover({ position: { x: 160, y: 105 } });
  const uv = await Promise.all(["#probe-u", "#probe-v"].map((id) => page.locator(id).inputValue()));
  assert.ok(Math.abs(uv[0] - 0.25) < 0.003 && Math.abs(uv[1] - 0.75) < 0.003, `${uv}`);
  await page.locator("#probe-exact", { hasText: `${uv[0] / 2}, ` }).waitFor();
  await page.getByLabel("Probe U").fill("0.5");
  await page.locator("#probe-exact", { hasText: "0.25, 0.25, 0.25" }).waitFor();
  assert.equal(await page.locator("#probe-colour").innerText(), "#888888 (136, 136, 136)");
});

studioTest("the picture tiles, and takes an aspect ratio", fade, async (studio) => {
  await studio.page.getByLabel("Aspect ratio").selectOption("1:1");
  await studio.page.getByLabel("Tile 3×3").check();
  await studio.settle();
  const { width, height, data } = await studio.canvas();
  const tile = studio.folder.render({ width: width / 3, height: height / 3 }, "fade.tone");
  assert.equal(width, height);
  for (let at = 0; at < width * height; at += 97) {
    assert.ok(Math.abs(data[4 * at] - tile.data[4 * ((at % width) % tile.width)]) <= 2, `pixel ${at}`);
  }
});

const folder = {
  files: {
    "b.tone": FADE,
    "deep/<img src=x onerror=alert(1)>.GLSL": glsl("o.g = 1.;"),
    "notes.txt": "",
    "shared.glsl": "float noEntry;",
    ".hidden/c.tone": FADE,
  },
  path: ["."],
};

studioTest("the gallery has thumbnails, and names and sources stay text", folder, async (studio) => {
  const { page } = studio;
  const name = "deep/<img src=x onerror=alert(1)>.GLSL";
  assert.deepEqual((await page.locator("#gallery button > span").allInnerTexts()).slice(0, 4), [
    "b.tone",
    "shared.glsl",
    name,
    "halftone_dots",
  ]);
  const thumbnailSize = (card) =>
    studio
      .button(card)
      .locator("img[src]")
      .evaluate((image) => image.decode().then(() => [image.naturalWidth, image.naturalHeight]));
  assert.deepEqual(await thumbnailSize(name), [320, 210]);
  // A material is cropped from a square, so that its dots stay round.
  assert.deepEqual(await thumbnailSize("b.tone"), [320, 320]);
  await studio.button("shared.glsl").getByText("shared code").waitFor();
  await studio.open(name);
  assert.equal(await page.locator("#name").innerText(), name);
  await studio.run("#error <img src=x> `<img src=x>`", "refused");
  assert.match(await page.locator("#problems").innerText(), /<img src=x> <img src=x>/);
  assert.equal(await page.locator('img[src="x"]').count(), 0);

  await studio.open("tileset");
  await studio.button("View atlas").click();
  const { width, height } = JSON.parse(studio.folder.run("atlas", "tileset", "tiles"));
  await page.getByRole("dialog").getByText(`${width}×${height}`).waitFor();
});

studioTest("it works by keyboard, with labelled controls, at 800 pixels", {}, async (studio) => {
  const { page } = studio;
  await page.setViewportSize({ width: 800, height: 700 });
  const reached = [];
  for (let step = 0; step < 40; step++) {
    await page.keyboard.press("Tab");
    const stop = await page.evaluate(() => {
      const element = document.activeElement;
      const { left, right } = element.getBoundingClientRect();
      const name = element.ariaLabel ?? element.labels?.[0]?.textContent ?? element.textContent;
      return element === document.body ? null : { name: name.trim(), fits: left >= 0 && right <= 800 };
    });
    if (stop) reached.push(stop);
  }
  assert.deepEqual(
    reached.filter(({ name, fits }) => !name || !fits),
    [],
  );
  const wanted = [
    "Run input",
    "Reset example",
    "Shader source",
    "Play shader",
    "ink value",
    "Load values",
    "halftone_dots",
  ];
  assert.deepEqual(
    wanted.filter((name) => !reached.some((stop) => stop.name === name)),
    [],
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 800);
  await studio.button("halftone_dots").press("ArrowRight");
  await studio.running(() => page.keyboard.press("Enter"));
  assert.equal(await page.locator("#name").innerText(), "contour_bands");
});
