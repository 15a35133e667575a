// A material with maps in the studio: lit on a shape, and each map alone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { assertSame, both, choose, menu } from "./export-menu.ts";
import { FADE, on, studioTest, until } from "./fixture.ts";
import { colourAt, DOME, EVERY_MAP, hueOf, material } from "./materials.ts";

/** A low window makes a small picture, which a software GPU lights quickly. */
const SMALL = { viewport: { width: 1280, height: 360 } };

const radio = (studio, name) => studio.page.getByRole("radio", { name, exact: true });

async function show(studio, name, map = name.toLowerCase()) {
  await radio(studio, name).check();
  await studio.page.waitForFunction((map) => document.querySelector("screentone-view").map === map, map);
  await studio.settle();
}

async function lit(studio) {
  await studio.settle();
  const canvas = studio.page.locator('#lit[data-drawn][aria-busy="false"] canvas');
  const url = await canvas.evaluate((element) => element.toDataURL());
  return PNG.sync.read(Buffer.from(url.replace(/^.*?,/, ""), "base64"));
}

const centre = async (studio) => colourAt(await lit(studio), 0.5, 0.5);
const isSame = (one, other) => one.data.equals(other.data);

studioTest("a material is lit, upright, from the top left", { ...on("a.tone", DOME), ...SMALL }, async (studio) => {
  assert.ok(await radio(studio, "Sphere").isChecked());
  for (const shape of ["Sphere", "Plane"]) {
    await show(studio, shape, null);
    await studio.set("lift", 1);
    const bumpy = await lit(studio);
    await studio.set("lift", 0);
    const smooth = await lit(studio);
    const hues = [colourAt(bumpy, 0.5, 0.21), colourAt(bumpy, 0.81, 0.5), colourAt(bumpy, 0.25, 0.5)].map(hueOf);
    assert.deepEqual(hues, ["red", "green", "grey"], shape);
    const gain = (x, y) => colourAt(bumpy, x, y)[0] - colourAt(smooth, x, y)[0];
    const gains = [gain(0.42, 0.5), gain(0.58, 0.5), gain(0.5, 0.43), gain(0.5, 0.59)];
    assert.deepEqual(gains.map(Math.sign), [1, -1, 1, -1], `${shape}: ${gains}`);
  }

  // Any other shader has the studio that it had, with its own aspect ratio.
  assert.equal(await studio.page.getByLabel("PNG height").inputValue(), "1024");
  await studio.run(FADE);
  assert.equal(await studio.page.locator("#lit, #views:visible").count(), 0);
  assert.equal(await studio.page.getByLabel("PNG height").inputValue(), "840");
});

studioTest("a pointer, a finger and keys turn it", { ...on("a.tone", DOME), ...SMALL }, async (studio) => {
  const { page } = studio;
  const atRest = await lit(studio);
  const shape = page.getByRole("application");
  const { x, y, width, height } = await shape.boundingBox();
  const middle = { x: x + width / 2, y: y + height / 2 };
  await page.mouse.move(middle.x, middle.y);
  await page.mouse.down();
  await page.mouse.move(middle.x - 0.3 * width, middle.y);
  await page.mouse.up();
  assert.equal(hueOf(await centre(studio)), "green");
  assert.ok(await studio.button("Inspect").isVisible(), "a drag inspects no pixel");
  await page.keyboard.press("Home");
  assert.ok(isSame(await lit(studio), atRest));
  for (let step = 0; step < 6; step++) await page.keyboard.press("ArrowDown");
  assert.equal(hueOf(await centre(studio)), "red");
  await shape.dblclick();
  assert.ok(isSame(await lit(studio), atRest));

  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", middle);
  await touch("touchMove", { x: middle.x - 0.3 * width, y: middle.y });
  await touch("touchEnd");
  await until(async () => hueOf(await centre(studio)) === "green");

  const turned = await lit(studio);
  await shape.locator("canvas").evaluate(async (canvas) => {
    const switcher = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    switcher.loseContext();
    await new Promise((done) => canvas.addEventListener("webglcontextrestored", done));
  });
  await until(async () => isSame(await lit(studio), turned), "it comes back with its context");
});

studioTest("a map alone is what is probed and exported", { ...on("a.tone", EVERY_MAP), ...SMALL }, async (studio) => {
  const { page } = studio;
  await studio.set("gain", 0.25);
  for (const name of ["Height", "Normal", "Metallic", "Occlusion", "Emission", "Roughness"]) {
    await show(studio, name);
    await studio.matches("a.tone", "--set", "gain=.25", "--map", name.toLowerCase());
  }
  await page.getByLabel("Probe U").fill("0.5");
  await page.getByText("binary64, linear: 0.25", { exact: true }).waitFor();
  await page.getByText("#404040").waitFor();

  await studio.hasKept("gain");
  await page.reload();
  await studio.settle();
  assert.ok(await radio(studio, "Roughness").isChecked());
  await choose(studio, "png", { Width: 16, Height: 16 });
  assertSame(studio, await both(studio), "a-roughness.png");
  assert.equal(PNG.sync.read(readFileSync(studio.folder.path("got/a-roughness.png"))).data[0], 64);
  await choose(studio, "gltf", { Mesh: "sphere" });
  assertSame(studio, await both(studio), "a.glb");
  await studio.button("Close").click();

  const [probed] = await Promise.all([page.waitForResponse("**/api/probe"), studio.button("Inspect").click()]);
  assert.match(await probed.text(), /"roughness"/);
  await show(studio, "Cube", null);
  await page.reload();
  await lit(studio);
  assert.ok(await radio(studio, "Cube").isChecked());
  await studio.button("Export…").click();
  assert.equal(await menu(studio).getByLabel("Mesh").inputValue(), "cube");
  await studio.button("Close").click();
  await studio.button("Inspect").click();
  await until(() => radio(studio, "Colour").isChecked());
});

const PHOTO = material(
  "color: mix(texture(photo, vec2(uv_u, uv_v)), #0f0, step(3.5, n + tint)); roughness: 1;",
  "@uniform photo: image;\n  @uniform n: int(1, 8, 3);\n  @uniform tint: choice(plain, green);",
);

studioTest("edits, values, images and the clock reach it", { ...on("a.tone", PHOTO), ...SMALL }, async (studio) => {
  const { page } = studio;
  const photo = new PNG({ width: 2, height: 2 });
  photo.data.set(Array(4).fill([0, 0, 255, 255]).flat());
  const buffer = PNG.sync.write(photo);
  await page.getByLabel("Pictures").setInputFiles({ name: "blue.png", mimeType: "image/png", buffer });
  await until(async () => hueOf(await centre(studio)) === "blue");
  assert.deepEqual(colourAt(PNG.sync.read(await studio.downloaded("Download PNG")), 0.5, 0.5), [0, 0, 255]);

  await page.getByRole("combobox", { name: "tint" }).selectOption("green");
  assert.equal(hueOf(await centre(studio)), "green");
  await studio.slider("n").press("ArrowLeft");
  assert.deepEqual([await studio.value("n"), hueOf(await centre(studio))], [2, "blue"]);
  await studio.set("n", 2.5);
  assert.equal(await studio.field("n").getAttribute("aria-invalid"), "true");

  await studio.run(material("color: #111; emission: mix(#f00, #0f0, step(.2, time));", "@loop 60;"));
  assert.equal(hueOf(await centre(studio)), "red");
  await studio.button("Play shader").click();
  const playing = () => page.locator("#lit canvas").evaluate((canvas) => canvas.toDataURL());
  const start = await playing();
  await until(async () => (await playing()) !== start && (await page.getByLabel("Time in seconds").inputValue()) > 0.2);
  await studio.button("Pause shader").click();
  assert.equal(hueOf(await centre(studio)), "green");
});

const WORDS = material(
  "color: #888; roughness: half(.5);",
  `@uniform photo: image;
  @uniform n: int(1, 8, 3);
  @uniform tint: choice(plain, green);
  @fn half(x: float(0, 1)): float { @let p: vec3(x, x, x); return p.x / 2; }`,
);

studioTest("the new words of a material are highlighted", { ...on("a.tone", WORDS), ...SMALL }, async (studio) => {
  const colourOf = (word) =>
    studio.page
      .locator(".cm-line span")
      .getByText(word, { exact: true })
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  const plain = await studio.page.locator(".cm-content").evaluate((text) => getComputedStyle(text).color);
  for (const word of ["vec3", "return", "int", "choice", "image"]) assert.notEqual(await colourOf(word), plain, word);
});
