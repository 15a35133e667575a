// Looking inside a pixel.

import assert from "node:assert/strict";
import { PNG } from "pngjs";
import { glsl, on, studioTest, until } from "./fixture.ts";

/** A small window has a small picture, whose cost is quick to count. */
const small = { viewport: { width: 390, height: 844 } };
const line = ({ page }, text) => page.locator(".cm-line", { hasText: text });

/** Waits until a line of the editor has just these values. */
function has(studio, text, ...values) {
  const shown = () => line(studio, text).locator(".value").allTextContents();
  return until(async () => `${await shown()}` === `${values}`, `${text} has ${values}`);
}

const SUM = `uniform float gain = 1.;
float twice(float x) {
  return 2. * x;
}
void mainImage(out vec4 o, vec2 p) {
  float sum = gain;
  for (int i = 0; i < 4; i++) {
    sum += twice(float(i));
  }
  float tenth = twice(.1);
  o = vec4(1, 0, 0, sum * tenth);
}
`;

studioTest(
  "a pixel's values follow the keys, a slider and an edit",
  { ...on("a.glsl", SUM), ...small },
  async (studio) => {
    const { page } = studio;
    const { x, y } = await page.locator("#picture").boundingBox();
    await page.mouse.click(x + 20.5, y + 10.5);
    const { height } = await studio.canvas();
    await has(studio, "void mainImage", `p (20.5, ${height - 10.5})`);
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Shift+ArrowDown");
    await has(studio, "void mainImage", `p (21.5, ${height - 20.5})`);
    await has(studio, "sum +=", "sum 13");
    await has(studio, "return", "return 0.2");

    // The function follows the loop that is moved, until one of its calls is chosen.
    await page.getByRole("slider", { name: "Turn of the loop at line 7" }).press("ArrowLeft");
    await has(studio, "for (", "i 2", "→ 3");
    await has(studio, "return", "return 4");
    await line(studio, "sum +=").click({ position: { x: 30, y: 8 } });
    await page.keyboard.press("Shift+F10");
    await page.locator("#pixel", { hasText: /mainImage › turn 1 of the loop at line 7.*sum = 3/ }).waitFor();
    for (const key of ["Escape", "Tab", "ArrowDown"]) await page.keyboard.press(key);
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Call of twice");
    await has(studio, "return", "return 0.2");
    await studio.set("gain", 2);
    await has(studio, "sum +=", "sum 4");

    await line(studio, "float tenth").click({ position: { x: 30, y: 8 } });
    await page.keyboard.press("F9");
    await page.locator("#probe-colour", { hasText: "(51, 51, 51)" }).waitFor();
    await page.getByLabel("PNG width").fill("2");
    assert.deepEqual([...PNG.sync.read(await studio.downloaded("Download PNG")).data.subarray(0, 3)], [255, 0, 0]);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

    await studio.type(`\n${SUM.replace("2. * x", "4. * x")}`);
    assert.equal(await page.locator(".value, .cm-gutter-cost span").count(), 0);
    await page.keyboard.press("Control+Enter");
    await page.locator("#covering", { hasText: "This is tenth as line 11" }).waitFor();
    await page.locator("#probe-colour", { hasText: "(102, 102, 102)" }).waitFor();
    await studio.button("Show the picture").click();
    await page.locator("#probe-colour", { hasText: "(255, 0, 0)" }).waitFor();
    await page.locator(".cm-gutter-cost span").first().waitFor();
  },
);

const ROOTS = `#include "<b>.glsl"
void mainImage(out vec4 o, vec2 p) {
  o = vec4(0);
  for (int i = 0; i < 5; i++)
    o += root(i == 2 ? -4. : p.x);
}
`;
const ROOT = { "<b>.glsl": "float root(float x) {\n  return clamp(sqrt(x), 0., 1.);\n}\n" };

studioTest(
  "a warning leads to the turn that made a swallowed NaN",
  { ...on("a.glsl", ROOTS, ROOT), ...small },
  async (studio) => {
    const { page } = studio;
    await page.locator("#problems", { hasText: /<b>.glsl:2:.*sqrt of -4 makes NaN/ }).waitFor();
    await studio.button("Inspect that pixel").click();
    await has(studio, "float root", "x -4");
    assert.equal(await line(studio, "return").locator(".hazard").innerText(), "sqrt of -4 makes NaN");
    await page.locator("#pixel", { hasText: "The first NaN is from <b>.glsl:2" }).waitFor();
    await page.getByRole("tab", { name: "a.glsl" }).click();
    await has(studio, "for (", "i 2", "→ 3");
  },
);

const READER = glsl("o = texelFetch(iChannel0, ivec2(p), 0);", '#iChannel0 "file://mouse.glsl"');
const MOUSE = { "mouse.glsl": glsl("\nfloat held = iMouse.x;\no = vec4(held);") };

studioTest(
  "picking leaves the mouse to the shader, in any pass",
  { ...on("a.glsl", READER, MOUSE), ...small },
  async (studio) => {
    const { page } = studio;
    const picture = page.locator("#picture");
    await picture.click({ position: { x: 30, y: 10 } });
    assert.ok(await page.locator("#marker").isHidden());
    await picture.click({ position: { x: 90, y: 10 }, modifiers: ["Alt"] });
    await page.getByLabel("Inspected pass").selectOption("mouse.glsl");
    await has(studio, "float held", "held 30");
    assert.equal(await page.getByLabel("Pixel column").inputValue(), "90");

    // While the server does not answer, each question gives up the connection of the last.
    const waiting = new Set();
    page.on("requestfailed", (request) => waiting.delete(request));
    await page.route("**/api/probe", (route) => waiting.add(route.request()));
    for (const x of ["1", "2", "3"]) {
      await Promise.all([page.waitForRequest("**/api/probe"), page.getByLabel("Pixel column").fill(x)]);
    }
    await until(() => waiting.size === 1, "only the last question is left");
  },
);
