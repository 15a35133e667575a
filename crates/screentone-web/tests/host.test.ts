// Sliders, the clock, Run, refusals, and the life of the graphics context.

import assert from "node:assert/strict";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";

const fade = on("fade.tone", FADE);

studioTest("it opens on the halftone, paused, with a slider for each uniform", {}, async (studio) => {
  const sliders = await studio.page
    .getByRole("slider")
    .evaluateAll((all) => all.map((one) => [one.ariaLabel, one.min, one.max, one.step, one.value].join(" ")));
  assert.deepEqual(sliders, [
    "density 2 12 0.25 6",
    "size 0 0.8 0.04 0.4",
    "phase 0 6.283185307179586 0.05 0",
    "ink 0 1 0.05 0.9",
  ]);
  assert.ok(await studio.button("Play shader").isEnabled());
  const { width, height } = await studio.canvas();
  assert.deepEqual([width, height], [640, 420]);
  await studio.matches("halftone_dots");
});

studioTest("a slider or an exact value redraws without compiling", fade, async (studio) => {
  const requests = [];
  studio.page.on(
    "request",
    (request) => /thumbnail|changes|document|seams|kept|^blob:/.test(request.url()) || requests.push(request.url()),
  );
  await studio.slider("gain").press("ArrowRight");
  assert.equal(await studio.value("gain"), 0.75);
  await studio.settle();
  await studio.matches("fade.tone", "--set", "gain=.75");
  await studio.set("gain", 0.123456789);
  await studio.set("gain", 2);
  assert.equal(await studio.field("gain").evaluate((input) => input.validationMessage), "It must be within [0, 1].");
  await studio.settle();
  await studio.matches("fade.tone", "--set", "gain=0.123456789");
  assert.deepEqual(requests, []);
});

studioTest("play moves phase by 0.8 a second within its range, and a slider or Run pauses", fade, async (studio) => {
  const { page } = studio;
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const phase = () => page.evaluate(() => document.querySelector("screentone-view").values.get("phase")[0]);
  const start = await page.evaluate(() => performance.now());
  await studio.button("Play shader").click();
  // Drawing takes real time, and a frame that is due waits for it.
  await page.clock.fastForward(1000);
  const seconds = ((await page.evaluate(() => performance.now())) - start) / 1000;
  assert.ok(Math.abs((await phase()) - (1 + ((0.8 * seconds) % 0.5))) < 1e-9, `${await phase()} after ${seconds} s`);
  const held = await phase();
  await page.clock.runFor(40);
  assert.equal(await phase(), held, "it moves at most every 50 ms");
  await page.clock.resume();

  await studio.slider("gain").press("ArrowLeft");
  await studio.button("Play shader").click();
  await studio.running(() => studio.button("Run input").click());
  await studio.button("Play shader").click();
  await studio.button("Pause shader").click();
  const paused = await phase();
  await page.waitForTimeout(200);
  assert.deepEqual([await phase(), await studio.value("phase")], [paused, paused]);

  await studio.run(FADE.replace("phase", "other"));
  assert.ok(await studio.button("Play shader").isDisabled());
});

studioTest("Run keeps the values that were set, and Reset restores source and defaults", fade, async (studio) => {
  await studio.set("gain", 0.9);
  await studio.run(
    FADE.replace("1, .5)", "1, .1)").replace("1.5, 1);", "1.5, 1.2);\n  @uniform extra: float(0, 9, 3);"),
  );
  assert.deepEqual(await Promise.all(["gain", "phase", "extra"].map(studio.value)), [0.9, 1.2, 3]);
  await studio.running(() => studio.button("Reset example").click());
  assert.equal(await studio.text(), FADE);
  assert.deepEqual([await studio.value("gain"), await studio.field("extra").count()], [0.5, 0]);
  await studio.matches("fade.tone");
});

studioTest("a narrowed range refuses a kept value, and one click clamps it", fade, async (studio) => {
  await studio.set("gain", 0.9);
  await studio.run(FADE.replace("(0, 1, .5)", "(0, .25, .1)"), "refused");
  assert.match(await studio.page.locator("#status").innerText(), /gain is 0.9, outside its new range \[0, 0.25\]/);
  assert.equal(await studio.slider("gain").getAttribute("max"), "1");
  await studio.matches("fade.tone", "--set", "gain=.9");
  await studio.running(() => studio.button("Clamp and run").click());
  assert.equal(await studio.value("gain"), 0.25);
  await studio.matches("fade.tone", "--set", "gain=.25");
});

studioTest("a refusal keeps the accepted picture, source and values, and the draft", fade, async (studio) => {
  const broken = FADE.replace("fract", "unknown");
  await studio.set("gain", 0.9);
  await studio.run(broken, "refused");
  assert.match(await studio.page.locator("#problems").innerText(), /SYNTAX 5:38\s+unknown function unknown/);
  assert.deepEqual([await studio.text(), await studio.value("gain")], [broken, 0.9]);
  await studio.matches("fade.tone", "--set", "gain=.9");
  await studio.set("gain", 0.2);
  await studio.settle("refused");
  await studio.matches("fade.tone", "--set", "gain=.2");
  await studio.button("Copy command").click();
  assert.match(await studio.page.locator("#command").innerText(), /render \S+fade.tone --size 1280x840 --set gain=0.2/);
});

const COUNT_RESOURCES = `window.live = { Program: new Set(), Shader: new Set(), Buffer: new Set(), Texture: new Set() };
for (const [kind, all] of Object.entries(live)) {
  const gl = WebGL2RenderingContext.prototype, create = gl["create" + kind], remove = gl["delete" + kind];
  gl["create" + kind] = function (...args) { const made = create.apply(this, args); all.add(made); return made; };
  gl["delete" + kind] = function (made) { all.delete(made); remove.call(this, made); };
}`;

studioTest(
  "switching releases the program, buffers, textures and clock",
  { script: COUNT_RESOURCES },
  async (studio) => {
    const live = () => studio.page.evaluate(() => Object.values(window.live).map((all) => all.size));
    await studio.set("density", 9);
    await studio.open("tileset");
    assert.deepEqual(await live(), [1, 0, 1, 1]);
    await studio.button("Play shader").click();
    await until(async () => (await studio.page.locator("#seconds").inputValue()) > 0);
    await studio.open("rain");
    assert.deepEqual([await live(), await studio.page.locator("#seconds").inputValue()], [[1, 0, 1, 1], "0"]);
    await studio.open("halftone_dots");
    assert.deepEqual([await live(), await studio.value("density")], [[1, 0, 1, 0], 9]);
    assert.ok(await studio.button("Play shader").isVisible());
  },
);

const text = on(
  "a.glsl",
  glsl(
    "o = texture(word, p / iResolution.xy).aaaa * gain;",
    '// @sdf word "A"\n// @slider gain 0 1 1\nuniform sampler2D word; uniform float gain;',
  ),
);
const lose = (studio) =>
  studio.page
    .locator("canvas")
    .evaluate((canvas) => canvas.getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());

studioTest("a lost context is reported apart from compile errors, and restored", text, async (studio) => {
  await studio.set("gain", 0.5);
  await lose(studio);
  await studio.notice("context was lost");
  assert.deepEqual(
    [await studio.page.locator("#problems li").count(), await studio.page.locator("#status").innerText()],
    [0, "Accepted."],
  );
  await studio.notice("is restored");
  await studio.settle();
  await studio.matches("a.glsl", "--set", "gain=.5");

  await lose(studio);
  await studio.open("woven");
  await studio.matches("woven");
});

const NEVER_RESTORE = `const get = WebGL2RenderingContext.prototype.getExtension;
WebGL2RenderingContext.prototype.getExtension = function (name) {
  const extension = get.call(this, name);
  return extension && Object.assign(extension, { restoreContext() {} });
};`;

studioTest("a context that does not come back is replaced", { ...text, script: NEVER_RESTORE }, async (studio) => {
  await lose(studio);
  await studio.notice("is restored");
  await studio.settle();
  await studio.matches("a.glsl");
});
