// A picture that was painted with the mouse exports as it is seen.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { assertSame, both, choose, menu } from "./export-menu.ts";
import { glsl, on, type Studio, studioTest, until } from "./fixture.ts";
import { compare, type Pixels } from "./support.ts";

/** Red is laid while the button is held, green where a press begins, and blue where the last one was. */
const PAINT = glsl(
  `o = texelFetch(iChannel0, ivec2(p), 0);
   if (iMouse.z > 0. && distance(p, iMouse.xy) < 20.) o.r += .04;
   if (iMouse.w > 0. && distance(p, iMouse.zw) < 12.) o.g += .5;
   if (iMouse.z < 0. && distance(p, -iMouse.zw) < 30.) o.b += .02;`,
  '#iChannel0 "self"',
);
/** Its host follows the pointer with no press. */
const HOVER = `uniform vec2 mouse, resolution; uniform sampler2D backbuffer;
void main() {
  gl_FragColor = texture2D(backbuffer, gl_FragCoord.xy / resolution);
  if (distance(gl_FragCoord.xy, mouse * resolution) < 20.) gl_FragColor += .03;
}`;
const viewport = { width: 720, height: 800 };

const timeOf = ({ page }: Studio) => page.evaluate(() => document.querySelector("screentone-view").time);
const png = ({ folder }: Studio, name: string) => PNG.sync.read(readFileSync(folder.path(name)));

async function steps(studio: Studio, count: number) {
  const start = await timeOf(studio);
  await until(async () => (await timeOf(studio)) >= start + count / 60);
}

/** A stroke with a rest in it, a click that is over at once, and a second stroke. */
async function paint(studio: Studio): Promise<Pixels> {
  const { mouse } = studio.page;
  const { x, y } = await studio.page.locator("canvas").boundingBox();
  await studio.button("Play shader").press("Enter");
  await steps(studio, 3);
  await mouse.move(x + 40, y + 40);
  await mouse.down();
  await mouse.move(x + 150, y + 90, { steps: 6 });
  await steps(studio, 5);
  await mouse.move(x + 250, y + 40);
  await steps(studio, 2);
  await mouse.up();
  await steps(studio, 2);
  await mouse.click(x + 60, y + 160);
  await steps(studio, 2);
  await mouse.move(x + 200, y + 160);
  await mouse.down();
  await mouse.move(x + 260, y + 120, { steps: 3 });
  await mouse.up();
  await steps(studio, 3);
  await studio.button("Pause shader").press("Enter");
  await studio.settle();
  return studio.canvas();
}

function assertAlike(seen: Pixels, drawn: Pixels) {
  const { share } = compare(seen, drawn);
  assert.ok(share > 0.9995, `only ${share} of pixels match`);
}

async function exportStill(studio: Studio): Promise<Pixels> {
  await choose(studio, "png");
  await menu(studio).getByRole("button", { name: "As painted" }).click();
  assert.equal(await studio.page.locator("#export-caveats").innerText(), "");
  await both(studio);
  assertSame(studio, "a.png");
  return png(studio, "got/a.png");
}

for (const [name, source] of Object.entries({ "Shadertoy's mouse": PAINT, "a mouse that hovers": HOVER })) {
  studioTest(
    `what is painted with ${name} is in a still, a film and the values`,
    { ...on("a.glsl", source), viewport },
    async (studio) => {
      const seen = await paint(studio);
      const time = await timeOf(studio);
      assert.ok(compare(seen, studio.folder.render(seen, "a.glsl", "--time", String(time))).share < 0.95);
      assertAlike(seen, await exportStill(studio));

      // The film's second frame is at the time of the picture.
      await choose(studio, "frames", { "Start at": time - 0.1, Seconds: 0.2, "Frame rate": 10 });
      await both(studio);
      assertSame(studio, "a/0001.png");
      assertAlike(seen, png(studio, "got/a/0001.png"));

      await studio.button("Close").click();
      await studio.downloaded("Save values");
      assertAlike(seen, studio.folder.render(seen, "a.glsl", "--values", "a.values.json", "--time", String(time)));
    },
  );
}

studioTest("the record starts again with the buffers", { ...on("a.glsl", PAINT), viewport }, async (studio) => {
  const painted = await paint(studio);
  // Going back draws each step again, and those see only where the last press was.
  await studio.page.getByLabel("Time in seconds").fill("0.2");
  await studio.page.keyboard.press("Enter");
  await studio.settle();
  const seen = await studio.canvas();
  assert.ok(compare(seen, painted).share < 0.95 && seen.data.some((level, at) => at % 4 === 2 && level > 50));
  assertAlike(seen, await exportStill(studio));

  await studio.button("Close").click();
  await studio.button("Rewind").click();
  await studio.settle();
  assert.deepEqual(JSON.parse(await studio.downloaded("Save values")), { $version: 1 });
});
