// When the published element draws, how much, and how it shares and recovers its context.

import assert from "node:assert/strict";
import { FADE, glsl, until } from "./fixture.ts";
import { pair, siteTest } from "./site.ts";

const MOVING = glsl(
  "o.rgb = vec3(p / iResolution.xy, fract(iTime / 9.)) * gain;",
  "// @slider gain 0 1 1\nuniform float gain;",
);
const files = { "a.glsl": MOVING };

async function start(site, attributes = "", after = "") {
  site.bundle("a.glsl", "--size", "16x9");
  await site.open(pair(`src="a.json" ${attributes}`) + after);
  await site.ready(2);
}

const times = (site) => site.page.evaluate(() => [a.time, b.time]);

async function bothPlay(site) {
  const before = await times(site);
  await until(async () => (await times(site)).every((time, at) => time > before[at]), "both play");
}

siteTest("it stops off screen and in a hidden tab, and goes on from there", { files }, async (site) => {
  const { page } = site;
  await start(site, "", '<div style="height: 9000px"></div>');
  // A headless browser has no hidden tabs.
  const hide = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  for (const leave of [(isAway) => scrollTo(0, isAway ? 5000 : 0), hide]) {
    await bothPlay(site);
    await page.evaluate(leave, true);
    await site.staysStill();
    const before = [await times(site), await site.draws()];
    await page.evaluate(() => Object.assign(a, { gain: a.gain / 2 }).gain);
    await site.frames();
    assert.deepEqual([await times(site), await site.draws()], before);
    await page.evaluate(leave, false);
    await site.keepsDrawing();
  }
  assert.deepEqual(await site.events("pause"), []);
});

siteTest("reduced motion starts paused, and the reader may play", { files, reducedMotion: "reduce" }, async (site) => {
  await start(site);
  await site.page.evaluate(() => Object.assign(a, { paused: false }).paused);
  await site.staysStill();
  assert.deepEqual(await times(site), [0, 0]);
  await site.part("play", "b").click();
  await site.keepsDrawing();
  assert.equal((await times(site))[0], 0);
  await site.page.emulateMedia({ reducedMotion: "no-preference" });
  await bothPlay(site);
  await site.page.emulateMedia({ reducedMotion: "reduce" });
  await site.staysStill();
  assert.equal(await site.page.getByRole("button", { name: "Play" }).count(), 2);
});

siteTest("the pixel ratio is capped", { files, deviceScaleFactor: 3 }, async (site) => {
  await start(site, "paused");
  await until(async () => (await site.canvas("a")).width === 320);
  await site.page.evaluate(() => {
    a.setAttribute("max-pixel-ratio", "9");
    b.setAttribute("max-pixel-ratio", ".5");
  });
  await until(async () => (await site.canvas("a")).width === 480 && (await site.canvas("b")).width === 80);
  await site.matches("b", "a.glsl");
});

siteTest("the frame rate is capped", { files }, async (site) => {
  await start(site, 'max-fps="5"');
  const sample = () => site.page.evaluate(() => [spy.draws, performance.now()]);
  const [draws, ms] = await sample();
  await site.keepsDrawing();
  await site.keepsDrawing();
  const [laterDraws, laterMs] = await sample();
  assert.ok((laterDraws - draws) / 2 <= (5 * (laterMs - ms)) / 1000 + 2, `${laterDraws - draws} in ${laterMs - ms} ms`);
});

const STILL = {
  "fade.tone": FADE,
  "plain.glsl": glsl("o.r = gain;", "uniform float u_time, gain;"),
  "loop.glsl": glsl("for (float i = 0.; i < p.x / 9.; i++) o.r += gain / 20.;", "uniform float gain;"),
};

siteTest("a still shader is drawn again only when it changes", { files: STILL }, async (site) => {
  for (const name of Object.keys(STILL)) {
    site.bundle(name, "--size", "16x9");
    await site.open(pair(`src="${name.split(".")[0]}.json" controls`));
    await site.ready(2);
    await site.staysStill();
    assert.equal(await site.page.getByRole("button").count(), 0);
    await site.page.evaluate(() => Object.assign(b, { gain: 0.7 }).gain);
    await site.matches("b", name, "--set", "gain=.7");
    await site.staysStill();
  }
});

const worded = glsl(
  "o = texture(word, p / iResolution.xy).aaaa * gain + fract(iTime / 9.) / 4.;",
  '// @sdf word "A"\n// @slider gain 0 1 1\nuniform sampler2D word; uniform float gain;',
);
const NEVER_RESTORE = `const get = WebGL2RenderingContext.prototype.getExtension;
WebGL2RenderingContext.prototype.getExtension = function (name) {
  const extension = get.call(this, name);
  return extension && Object.assign(extension, { restoreContext() {} });
};`;

for (const [outcome, script] of Object.entries({ restored: "", replaced: NEVER_RESTORE })) {
  siteTest(`a lost context is ${outcome}, and plays again`, { files: { "a.glsl": worded }, script }, async (site) => {
    await start(site, 'gain=".5"');
    const posters = await site.page.evaluate(async () => {
      const losses = [...spy.contexts].map((gl) => {
        gl.getExtension("WEBGL_lose_context").loseContext();
        return new Promise((resolve) => gl.canvas.addEventListener("webglcontextlost", resolve));
      });
      await Promise.all(losses);
      return [a, b].map((view) => view.shadowRoot.querySelector("img").checkVisibility());
    });
    assert.deepEqual(posters, [true, true]);
    await site.ready(4);
    await bothPlay(site);
    await site.page.evaluate(() => [a, b].map((view) => Object.assign(view, { paused: true, time: 2 }).time));
    for (const id of ["a", "b"]) await site.matches(id, "a.glsl", "--set", "gain=.5", "--time", "2");
  });
}

siteTest("a moved element plays on, and a removed one lets go of the GPU", { files }, async (site) => {
  const { page } = site;
  await start(site);
  await page.evaluate(() => document.body.append(b, a));
  await bothPlay(site);
  assert.equal((await site.events("ready")).length, 2);
  const left = await page.evaluate(() => {
    window.removed = [a, b];
    b.gain = 0.4;
    for (const view of removed) view.remove();
    return removed.map((view) => view.time);
  });
  await until(() => page.evaluate(() => spy.programs.size === 0));
  await page.evaluate(() => document.body.append(...removed.map((view) => Object.assign(view, { paused: true }))));
  await site.ready(4);
  assert.deepEqual(await times(site), left);
  await site.matches("b", "a.glsl", "--set", "gain=.4", "--time", String(left[1]));
  assert.equal(site.requests.filter((url) => url.endsWith("a.json")).length, 1);
});

siteTest("forty in sight at once all play, on two contexts", { files }, async (site) => {
  const { page } = site;
  const shaders = ["a.glsl", "halftone_dots", "rings", "woven"];
  for (const name of shaders) site.bundle(name, "--size", "64x64");
  const views = Array.from({ length: 40 }, (_, at) => {
    const name = shaders[at % 4].split(".")[0];
    const style = `float: left; width: ${100 + (at % 3) * 10}px; height: ${120 - (at % 5) * 8}px`;
    return `<div style="float: left; height: 120px"><screentone-view id="v${at}" src="${name}.json" style="${style}"></screentone-view></div>`;
  });
  await site.open(views.join(""));
  await site.ready(40);
  const pictures = () => page.locator("canvas").evaluateAll((all) => all.map((canvas) => canvas.toDataURL()));
  const first = await pictures();
  assert.equal(first.length, 40);
  await until(async () => (await pictures()).every((picture, at) => picture !== first[at]), "all move");
  assert.deepEqual(await page.evaluate(() => [spy.contexts.size, spy.programs.size]), [2, 5]);

  await page.locator("screentone-view").evaluateAll((all) => {
    all.forEach((view, at) => {
      Object.assign(view, { paused: true }, "phase" in view ? { phase: at / 10 } : { time: at / 10 });
    });
  });
  for (let at = 0; at < 40; at++) {
    const moment = at % 2 ? ["--set", `phase=${at / 10}`] : ["--time", String(at / 10)];
    await site.matches(`v${at}`, shaders[at % 4], ...moment);
  }
});

const RISKY = {
  "a.glsl": glsl("for (float x = 1.; x > 0.; x -= .5 - k / 2.) o.g += .2;", "// @slider k 0 1 0\nuniform float k;"),
  "heavy.glsl": glsl(
    "for (int i = 0; i < 30000; i++) p = sin(p.yx) + p * .5; o.xy = p + iTime; o.b = step(320., gl_FragCoord.x) * iResolution.x / 1280.;",
  ),
};

siteTest("a loop that a value makes endless runs out of its budget", { files: RISKY }, async (site) => {
  await start(site);
  const isStriped = async (id) => (await site.canvas(id)).data.includes(Buffer.of(254, 1, 253));
  assert.deepEqual([await isStriped("a"), await isStriped("b")], [false, false]);
  await site.page.evaluate(() => {
    a.setAttribute("max-steps", "1");
    b.k = 1;
  });
  await until(async () => (await isStriped("a")) && (await isStriped("b")));
});

siteTest(
  "a heavy shader has fewer pixels but the same composition, and leaves a light one its resolution",
  { files: RISKY },
  async (site) => {
    site.bundle("heavy.glsl", "--size", "64x8");
    site.bundle("rings", "--size", "16x9");
    const heavy = (id) => `<screentone-view id="${id}" src="heavy.json" style="width: 1280px"></screentone-view>`;
    await site.open(heavy("own") + heavy("shared"));
    await site.ready(2);
    await site.page.evaluate(() => {
      document.body.append(Object.assign(document.createElement("screentone-view"), { id: "b", src: "rings.json" }));
    });
    await site.ready(3);
    await until(async () => (await site.canvas("b")).width === 160);
    const widths = await site.page.locator("canvas").evaluateAll((all) => all.map((canvas) => canvas.width));
    assert.ok(widths[0] < 640 && widths[1] < 640, String(widths));
    for (const id of ["own", "shared"]) {
      const { width, data } = await site.canvas(id);
      const isBlue = Array.from({ length: width }, (_, x) => data[4 * x + 2] === 255);
      assert.ok(Math.abs(isBlue.indexOf(true) - width / 4) <= 1, `${id}: ${isBlue.indexOf(true)} of ${width}`);
    }
  },
);
