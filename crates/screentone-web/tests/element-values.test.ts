// Attributes, properties and controls of the published element.

import assert from "node:assert/strict";
import { FADE, glsl, until } from "./fixture.ts";
import { pair, siteTest } from "./site.ts";

const KINDS = glsl(
  "o.rgb = p.y < 20. ? iAccent : tint * (dim ? .5 : 1.) + vec3(shift, iTime) / 9.; o[mode] += lineWidth * .2;",
  `// @slider lineWidth 0 2 1
// @select mode 0 red green blue
uniform float lineWidth; uniform int mode; uniform bool dim; uniform vec3 tint; uniform ivec2 shift;`,
);
const files = { "a.glsl": KINDS, "fade.tone": FADE };
const set = (...settings) => settings.flatMap((setting) => ["--set", setting]);

async function start(site, attributes) {
  site.bundle("a.glsl", "--size", "16x9");
  await site.open(pair(`src="a.json" ${attributes}`));
  await site.ready(2);
}

siteTest("attributes and properties set uniforms of every kind", { files }, async (site) => {
  await start(site, 'paused lineWidth="1.5" mode="blue" dim tint="#336600" shift="1, 2" time="2" theme="green"');
  const first = [...set("lineWidth=1.5", "mode=blue", "dim=true", "tint=#336600", "shift=1,2"), "--time", "2"];
  for (const id of ["a", "b"]) await site.matches(id, "a.glsl", ...first, "--theme", "green");
  const read = await site.page.evaluate(() => {
    const before = { ...a.uniforms };
    Object.assign(a, { lineWidth: 0.5, mode: 1, dim: false, tint: "#f08", shift: Int32Array.of(3, 0), time: 1 });
    a.theme = "mono";
    a.setAttribute("linewidth", "0.25");
    b.removeAttribute("lineWidth");
    return [before, a.lineWidth, b.lineWidth, b.mode];
  });
  assert.deepEqual(read, [{ lineWidth: 1.5, mode: 2, dim: true, tint: [0.2, 0.4, 0], shift: [1, 2] }, 0.25, 1, 2]);
  const second = set("lineWidth=.25", "mode=green", "tint=#f08", "shift=3,0");
  await site.matches("a", "a.glsl", ...second, "--time", "1", "--theme", "mono");
  await site.matches("b", "a.glsl", ...first, ...set("lineWidth=1"), "--theme", "green");
  assert.deepEqual(await site.events("warning"), []);
});

siteTest("a bad value is refused with a warning, and the picture goes on", { files }, async (site) => {
  site.bundle("a.glsl", "--size", "16x9");
  const bad = `lineWidth="3" mode="pink" dim="no" tint="#12" shift="1.5,0" uniforms='{"gian": 1}' max-fps="0" theme="constructor" time="soon"`;
  await site.open(`<screentone-view id="a" src="a.json" paused ${bad}></screentone-view>`);
  await site.matches("a", "a.glsl");
  const names = (await site.events("warning")).map((event) => event.match(/gian|\S+(?= cannot)/)[0]);
  assert.deepEqual(names.sort(), ["dim", "gian", "lineWidth", "max-fps", "mode", "shift", "theme", "time", "tint"]);
  const kept = await site.page.evaluate(() => {
    spy.events = [];
    a.lineWidth = 2;
    for (const value of [Number.NaN, "", "0x1", "1,5", -1, {}, [1, 1]]) a.lineWidth = value;
    a.time = Infinity;
    a.setAttribute("uniforms", "[");
    return [a.lineWidth, a.time];
  });
  const warnings = await site.events("warning");
  assert.deepEqual([kept, warnings.length], [[2, 0], 9]);
  assert.equal(warnings[4], "a warning lineWidth cannot be “-1”. It must be within [0, 2].");
  await site.matches("a", "a.glsl", ...set("lineWidth=2"));
});

const NAMES = ["id", "src", "style", "title", "constructor", "__proto__", "play", "size", "blur", "K", "k"];
const colliding = glsl(
  NAMES.map((name, at) => `if (int(p.x / 14.) == ${at}) o.g = ${name};`).join(""),
  `uniform float ${NAMES};`,
);

siteTest("a uniform may have any name", { files: { "a.glsl": colliding } }, async (site) => {
  site.bundle("a.glsl", "--size", "16x9");
  const attributes = `title="1" style="color: red" constructor=".1" __proto__=".2" play=".3" size=".4" blur=".5" K=".6"`;
  await site.open(
    `<screentone-view id="a" src="a.json" controls ${attributes} uniforms='{"id": 0.7, "K": 0.8}'></screentone-view>`,
  );
  const given = set("constructor=.1", "__proto__=.2", "play=.3", "size=.4", "blur=.5", "k=.6", "id=.7", "K=.8");
  await site.matches("a", "a.glsl", ...given);
  const read = await site.page.evaluate((names) => {
    for (const name of names) a.uniforms[name] = 0.9;
    a.K = 0.1;
    return [a.id, a.src, a.title, typeof a.play, typeof a.constructor, a.size, a.k, Object.keys(a.uniforms)];
  }, NAMES);
  assert.deepEqual(read, ["a", "a.json", "1", "function", "function", 0.9, 0.9, NAMES]);
  await site.matches("a", "a.glsl", ...set(...NAMES.map((name) => `${name}=.9`), "K=.1"));
  assert.deepEqual(await site.events("warning"), []);
});

siteTest("what is set before the upgrade or the load is kept", { files }, async (site) => {
  site.bundle("a.glsl", "--size", "16x9");
  const early = 'Object.assign(a, { src: "a.json", paused: true, time: 3, lineWidth: 2, uniforms: { mode: "blue" } })';
  await site.open(`<screentone-view id="a" lineWidth="0"></screentone-view><script>${early}</script>`);
  await site.page.evaluate(() => {
    const made = Object.assign(document.createElement("screentone-view"), { id: "b", src: "a.json", time: 3 });
    made.pause();
    made.lineWidth = 2;
    document.body.append(made);
    made.uniforms.mode = 2;
  });
  for (const id of ["a", "b"]) await site.matches(id, "a.glsl", ...set("lineWidth=2", "mode=blue"), "--time", "3");
});

siteTest("the last source wins, and takes the values that were set for it", { files }, async (site) => {
  await start(site, 'paused gain=".2"');
  site.bundle("fade.tone", "--size", "16x16");
  site.bundle("rings", "--size", "16x9");
  let answer = () => {};
  site.delays["/rings.json"] = new Promise((resolve) => {
    answer = resolve;
  });
  await site.page.evaluate(() => {
    a.lineWidth = 2;
    a.src = b.src = "rings.json";
    a.src = b.src = "fade.json";
    b.uniforms.gain = 0.9;
  });
  await site.ready(4);
  await Promise.all([site.page.waitForResponse("**/rings.json"), answer()]);
  await site.frames();
  await site.matches("a", "fade.tone", ...set("gain=.2"));
  await site.matches("b", "fade.tone", ...set("gain=.9"));
  assert.deepEqual(await site.page.evaluate(() => [b.lineWidth, spy.programs.size]), [undefined, 2]);

  await site.page.evaluate(async () => {
    a.bundle = await (await fetch("a.json")).json();
    b.removeAttribute("src");
  });
  await site.matches("a", "a.glsl", ...set("lineWidth=2"));
  assert.deepEqual(await site.page.evaluate(() => [b.bundle, spy.programs.size]), [null, 1]);
  assert.deepEqual([await site.events("error"), await site.events("warning")], [[], []]);
});

siteTest("the controls have labels, and work from the keyboard", { files }, async (site) => {
  const { page } = site;
  await site.open(site.bundle("a.glsl", "--size", "16x9"), "");
  await site.ready();
  const steps = [
    ["button", "Pause", "Space"],
    ["slider", "lineWidth", "End"],
    ["spinbutton", "lineWidth value"],
    ["combobox", "mode", "ArrowDown"],
    ["checkbox", "dim", "Space"],
  ];
  for (const [role, name, key] of steps) {
    await page.keyboard.press("Tab");
    assert.ok(await page.getByRole(role, { name, exact: true }).evaluate((input) => input.matches(":focus")), name);
    if (key) await page.keyboard.press(key);
  }
  await page.getByLabel("tint", { exact: true }).fill("#336600");
  await page.getByLabel("shift value").fill("2, 1");
  await page.keyboard.press("Enter");
  const time = await page.locator("screentone-view").evaluate((view) => view.time);
  const given = set("lineWidth=2", "mode=green", "dim=true", "tint=#336600", "shift=2,1");
  await site.matches("", "a.glsl", ...given, "--time", String(time));
  await page.locator("screentone-view").evaluate((view) => view.setAttribute("lineWidth", ".5"));
  await until(async () => (await page.getByLabel("lineWidth value").inputValue()) === "0.5");
  assert.deepEqual(await site.events("pause"), ["pause"]);
});

const pointed = { "a.glsl": glsl("o.rg = iMouse.xy / iResolution.xy;") };

siteTest("the mouse starts where it was set, at any size, and then follows", { files: pointed }, async (site) => {
  site.bundle("a.glsl", "--size", "16x16", ...set("iMouse=4,8,0,0"));
  await site.open(pair('src="a.json"'));
  await site.matches("b", "a.glsl", ...set("iMouse=40,80,0,0"));
  await site.page.locator("#b").click({ position: { x: 120, y: 20 } });
  await site.matches("b", "a.glsl", ...set("iMouse=120,140,0,0"));
});

siteTest("the last good write wins, the reader's too, and fields follow it", { files }, async (site) => {
  await start(site, 'paused controls lineWidth="1.5"');
  const seen = await site.page.evaluate(() =>
    [
      () => a.setAttribute("uniforms", '{"lineWidth": 0.5}'),
      () => a.setAttribute("lineWidth", "1,5"),
      () => a.removeAttribute("lineWidth"),
    ].map((write) => {
      write();
      return a.lineWidth;
    }),
  );
  assert.deepEqual(seen, [0.5, 0.5, 0.5]);

  const field = site.page.locator("#a").getByLabel("lineWidth value");
  await field.focus();
  await site.page.evaluate(() => a.setAttribute("lineWidth", "1.25"));
  await field.blur();
  await until(async () => (await field.inputValue()) === "1.25");
  await field.fill("0.75");
  await field.press("Enter");
  await site.page.evaluate(() => new Promise((done) => Object.assign(a, { onload: done, src: "a.json?again" })));
  assert.equal(await site.page.evaluate(() => a.lineWidth), 0.75);
});

siteTest("a colour's field takes hexadecimal", { files }, async (site) => {
  await start(site, "paused controls");
  const field = site.page.locator("#a").getByLabel("tint value");
  await field.fill(" #FF3300");
  await field.press("Enter");
  assert.deepEqual(await site.page.evaluate(() => a.tint), [1, 0.2, 0]);
});
