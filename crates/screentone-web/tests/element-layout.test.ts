// The element among a page's own styles and markup, on a phone and on a desk.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { glsl, until } from "./fixture.ts";
import { own } from "./projects.ts";
import { siteTest } from "./site.ts";

const PHONE = { viewport: { width: 390, height: 700 } };
const DESK = { viewport: { width: 1280, height: 700 } };
const NAMES = ["turbulenceOctaveFalloff", "a_name_that_is_longer_than_any_column_of_a_phone", ..."abcdefg"];
const files = {
  "many.glsl": glsl(
    `o.rgb = tint * float(dim) * sin(iTime) + ${NAMES.join("+")};`,
    `${NAMES.map((name) => `// @slider ${name} 0 1 .1`).join("\n")}\nuniform float ${NAMES};uniform bool dim;uniform vec3 tint;`,
  ),
};
const view = (attributes) => `<screentone-view src="many.json" controls ${attributes}></screentone-view>`;

siteTest("controls leave the picture room in any height", { files, ...PHONE }, async (site) => {
  site.bundle("many.glsl", "--size", "16x9");
  for (const [style, height] of [
    ["height: 280px", 280],
    ["display: block; height: 40vh", 280],
    ["aspect-ratio: 1", 390],
    ["max-height: 280px", 280],
  ]) {
    await site.open(view(`paused style="${style}"`));
    await site.ready();
    const picture = await site.part("picture").boundingBox();
    const panel = await site.part("controls").boundingBox();
    assert.ok(picture.height > 0.3 * height, `${style}: ${picture.height}`);
    assert.equal(panel.y + panel.height, height, style);
    await site.part("control").last().scrollIntoViewIfNeeded();
    assert.ok((await site.part("control").last().boundingBox()).y < height, style);
  }
  await site.open(view("paused"));
  await site.ready();
  assert.equal(Math.round((await site.part("picture").boundingBox()).height), 219);
  assert.ok(await site.part("controls").evaluate((panel) => panel.scrollHeight === panel.clientHeight));
});

for (const screen of [PHONE, DESK]) {
  siteTest(`a control's name is whole at ${screen.viewport.width} px`, { files, ...screen }, async (site) => {
    site.bundle("many.glsl", "--size", "16x9");
    await site.open(view("paused"));
    await site.ready();
    const isCut = (labels) => labels.filter((label) => label.scrollWidth > label.clientWidth).length;
    assert.equal(await site.page.locator("label").evaluateAll(isCut), 0);
    for (const slider of await site.page.getByRole("slider").all()) assert.ok((await slider.boundingBox()).width > 60);
    assert.equal(await site.page.evaluate(() => document.documentElement.scrollWidth), screen.viewport.width);
  });
}

siteTest(
  "inside a link, the button and the controls work, and only the picture follows it",
  { files },
  async (site) => {
    const { page } = site;
    site.bundle("many.glsl", "--size", "16x9");
    await site.open(`<a href="#followed">${view("")}</a>`);
    await site.ready();
    await page.getByRole("button", { name: "Pause" }).click();
    await page.getByRole("slider").first().click();
    await page.getByRole("spinbutton").first().click();
    await page.getByText(NAMES[0]).click();
    await page.getByRole("checkbox").click();
    const state = () => page.locator("screentone-view").evaluate((view) => [view.paused, view.dim, location.hash]);
    assert.deepEqual(await state(), [true, true, ""]);
    await page.getByText("dim", { exact: true }).click();
    assert.deepEqual(await state(), [true, false, ""]);
    await site.part("picture").click();
    assert.deepEqual(await state(), [true, false, "#followed"]);
  },
);

siteTest("without JavaScript the poster fills the element's box", { javaScriptEnabled: false }, async (site) => {
  const snippet = site.bundle("rings", "--size", "160x90");
  for (const [style, width, height] of [
    ["", 640, 360],
    ["width: 100%; height: 40vh", 1280, 288],
    ["width: 200px", 200, 112.5],
    ["width: 300px; aspect-ratio: 3", 300, 100],
  ]) {
    await site.open(snippet, `<style>screentone-view { ${style} }</style>`);
    assert.deepEqual(await site.page.getByRole("img").boundingBox(), { x: 0, y: 0, width, height }, style);
  }
});

const PAINT = glsl(
  `o = max(${own()}, vec4(iMouse.z > 0. && distance(p, iMouse.xy) < brush));`,
  '#iChannel0 "self"\n// @slider brush 1 20 6\nuniform float brush;',
);

for (const state of ["playing", "paused"]) {
  siteTest(`a reader's drawing outlasts any resize while ${state}`, { files: { "a.glsl": PAINT } }, async (site) => {
    const { page } = site;
    site.bundle("a.glsl", "--size", "160x90");
    await site.open('<screentone-view id="a" src="a.json"></screentone-view>');
    await site.ready();
    const isInked = async (x, y) => {
      const { data, width, height } = await site.canvas();
      return data[4 * (Math.floor((y * height) / 90) * width + Math.floor((x * width) / 160))] === 255;
    };
    const paint = async (onPage, inPicture) => {
      await page.mouse.move(...onPage);
      await page.mouse.down();
      await until(() => isInked(...inPicture), `ink at ${inPicture}`);
      await page.mouse.up();
    };
    await paint([120, 30], [120, 30]);
    if (state === "paused") await page.evaluate(() => a.pause());
    for (const style of ["width: 156px", "width: 400px", "width: 180px; height: 180px"]) {
      await page.evaluate((style) => {
        a.style = style;
        a.brush++;
      }, style);
      await site.frames();
      await page.waitForTimeout(300);
      assert.ok(await isInked(120, 30), style);
    }
    // The picture now covers a square at twice its size, so 70 pixels are cut off on each side.
    await page.evaluate(() => a.play());
    await paint([30, 120], [50, 60]);
    assert.ok(!(await isInked(27, 60)));
  });
}

const HERO = readFileSync("../../docs/web.md", "utf8").match(/### A background.*?```html\n(.*?)```/s)[1];

for (const options of [PHONE, DESK, { ...PHONE, javaScriptEnabled: false }]) {
  const isScripted = options.javaScriptEnabled !== false;
  const name = `the manual's background fills its header at ${options.viewport.width} px${isScripted ? "" : ", with no script"}`;
  siteTest(name, options, async (site) => {
    const { page } = site;
    site.bundle("rings", "--size", "160x90");
    await site.open(HERO, "");
    if (isScripted) await site.ready();
    const header = await page.locator("header").boundingBox();
    assert.deepEqual(await page.locator(isScripted ? "canvas" : "img").boundingBox(), header);
    assert.ok(header.width === options.viewport.width && header.height > 300);
    // Each click waits until nothing covers its target.
    await page.getByRole("heading").click();
    if (isScripted) await page.getByRole("button", { name: "Pause" }).click();
  });
}
