// What `export --to html` and `--to bundle` write, and what a reader sees of it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { PNG } from "pngjs";
import { FADE, glsl, until } from "./fixture.ts";
import { pair, SCRIPT, siteTest } from "./site.ts";

const files = { "fade.tone": FADE };
const NO_WEBGL = `const get = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) { return kind === "2d" ? get.call(this, kind, ...rest) : null; };`;

function openPage(site, ...words) {
  site.folder.run("export", ...words, "--to", "html", "-o", "page.html");
  return site.page.goto(pathToFileURL(site.folder.path("page.html")).href);
}

siteTest("the script is under 15 kB gzipped, and can stand inside a page", {}, async (site) => {
  site.bundle("halftone_dots", "--size", "8x8");
  const names = [".screentone.outputs", "halftone_dots.json", "halftone_dots.poster.png", "screentone-view.js"];
  assert.deepEqual(readdirSync(site.folder.root).sort(), names);
  const script = site.folder.read("screentone-view.js");
  assert.ok(gzipSync(script).length < 15_000, `${gzipSync(script).length} bytes`);
  assert.doesNotMatch(script, /<\/script|<!--|[^\n -~]/i);
});

siteTest("a page plays from a file, with its text, and makes no request", {}, async (site) => {
  await openPage(site, "tileset", "--size", "320x180");
  await site.ready();
  await site.keepsDrawing();
  await site.page.getByRole("button", { name: "Pause" }).click();
  const time = await site.page.locator("screentone-view").evaluate((view) => view.time);
  assert.ok(time > 0);
  await site.matches("", "tileset", "--time", String(time));
  assert.deepEqual(site.requests, [site.page.url()]);
});

siteTest("a page shows its poster without JavaScript", { files, javaScriptEnabled: false }, async (site) => {
  await openPage(site, "fade.tone", "--set", "gain=.9", "--size", "300x200");
  await site.shows(site.page.getByRole("img", { name: "fade" }), "fade.tone", "--set", "gain=.9");
});

for (const [width, height] of [
  [320, 640],
  [1366, 768],
]) {
  siteTest(`a page fits a screen of ${width}×${height}`, { viewport: { width, height } }, async (site) => {
    await openPage(site, "halftone_dots", "--size", "64x64");
    await site.ready();
    const sizes = () => [document.documentElement.scrollWidth, document.documentElement.scrollHeight];
    assert.deepEqual(await site.page.evaluate(sizes), [width, height]);
    const box = await site.part("picture").boundingBox();
    assert.ok(box.width === box.height && box.width > 0.7 * Math.min(width, height), JSON.stringify(box));
  });
}

const ODD = `é <b>"a" &amp; #1 50%?'`;
const OPTION = "</script><!--<b>";
const odd = { [`${ODD}.glsl`]: glsl("o.g = float(mode);", `// @select mode 1 plain ${OPTION}\nuniform int mode;`) };

siteTest("a file's name and a shader's words stay text", { files: odd }, async (site) => {
  const { page } = site;
  const check = async () => {
    await site.ready();
    assert.deepEqual(await page.getByRole("option").allTextContents(), ["plain", OPTION]);
    assert.deepEqual(
      [await page.locator("b").count(), await site.part("picture").getAttribute("aria-label")],
      [0, ODD],
    );
    assert.equal(await site.part("poster").evaluate((image) => image.decode().then(() => image.naturalWidth)), 16);
  };
  await openPage(site, `${ODD}.glsl`, "--size", "16x9");
  await page.locator("screentone-view > img").evaluate((image) => image.decode());
  await site.part("poster").evaluate((image) => image.removeAttribute("loading"));
  await check();
  assert.deepEqual([await page.title(), await page.locator("h1").textContent()], [ODD, ODD]);
  await site.open(site.bundle(`${ODD}.glsl`, "--size", "16x9"), "");
  await site.part("poster").evaluate((image) => image.removeAttribute("loading"));
  await check();
});

const dots = new PNG({ width: 2, height: 2 });
dots.data.fill(200);
const PROVIDED = {
  "dots.png": PNG.sync.write(dots),
  "values.json": '{"gain": 0.3}',
  "a.glsl": glsl(
    `int band = int(p.x / 20.);
     o.rgb = band == 0 ? iAccent : band == 1 ? iBackground : band == 2 ? iMouse.xyz / iResolution.xyx
       : band == 3 ? vec3(iTime / 4., float(iFrame) / 255., iTimeDelta) : band == 4 ? iDate.yzw / 50.
       : band == 5 ? texture(iChannel0, vec2(.5)).rgb : vec3(gain);`,
    "// @slider gain 0 1 1\n// @loop 4\nuniform float gain;",
  ),
};

siteTest("what the command sets is the poster and the starting state", { files: PROVIDED }, async (site) => {
  const given = ["--values", "values.json", "--theme", "lite", "--texture", "iChannel0=dots.png", "--time", "5.5"];
  const provided = [
    "iAccent=#ff0080",
    "iMouse=40,60,80,1",
    "iFrame=77",
    "iFrameRate=2",
    "iDate=2020,9,20,30",
    "iTime=7",
  ];
  // A date that is not set is the reader's, which no poster can show.
  const date = "iDate=2000,0,1,1.5";
  for (const settings of [[date], [date, "iFrameRate=10"], provided]) {
    const words = [...given, ...settings.flatMap((setting) => ["--set", setting])];
    site.bundle("a.glsl", ...words, "--size", "160x90");
    const poster = PNG.sync.read(readFileSync(site.folder.path("a.poster.png")));
    assert.ok(poster.data.equals(site.folder.render(poster, "a.glsl", ...words).data));
    await site.open(pair('src="a.json" paused'));
    await site.ready(2);
    for (const id of ["a", "b"]) await site.matches(id, "a.glsl", ...words);
  }
  const material = ["halftone_dots", "--set", "phase=6", "--time", "2.5"];
  site.bundle(...material, "--size", "16x16");
  await site.open(pair('src="halftone_dots.json" paused'));
  await site.matches("b", ...material);
});

siteTest("a poster that cannot be drawn is an error, and nothing is written", {}, async (site) => {
  site.folder.write("a.glsl", glsl("for (int i = 0; i < 9; ) o.x += p.x;"));
  assert.throws(() => site.bundle("a.glsl"), /BUDGET.*cannot draw the poster.*loop iterations/s);
  assert.deepEqual(readdirSync(site.folder.root), ["a.glsl"]);
});

siteTest("a bare element has a size, a shape and a poster until it runs", { files }, async (site) => {
  site.folder.run("export", "fade.tone", "--to", "bundle", "-o", "art/x.json", "--size", "640x320");
  const head = '<script type="module" src="art/screentone-view.js"></script>';
  await site.open('<div style="height: 900px"></div><screentone-view src="art/x.json"></screentone-view>', head);
  const view = site.page.locator("screentone-view");
  await until(() => site.part("poster").evaluate((image) => image.naturalWidth === 640 && !image.hidden));
  assert.deepEqual(await view.boundingBox(), { x: 0, y: 900, width: 640, height: 320 });
  assert.equal(await site.draws(), 0);
  await view.scrollIntoViewIfNeeded();
  await site.ready();
  assert.ok(await site.part("poster").isHidden());
  await site.shows(view, "fade.tone");

  await site.page.setViewportSize({ width: 300, height: 600 });
  assert.equal((await view.boundingBox()).height, 150);
  for (const [style, height] of [
    ["display: block; height: 40px", 40],
    ["height: 400px", 400],
    ["aspect-ratio: 3", 100],
  ]) {
    await view.evaluate((view, style) => view.setAttribute("style", style), style);
    await until(async () => (await site.canvas()).height === height, style);
  }
});

siteTest("it keeps its shape on a page with no doctype", { files }, async (site) => {
  site.bundle("fade.tone", "--size", "16x4");
  site.folder.write("old.html", `${SCRIPT}<screentone-view src="fade.json"></screentone-view>`);
  await site.page.goto(`${site.url}/old.html`);
  await site.ready();
  assert.equal((await site.page.locator("screentone-view").boundingBox()).height, 160);
});

siteTest("without WebGL the poster stays", { files, script: NO_WEBGL }, async (site) => {
  await site.open(site.bundle("fade.tone", "--set", "gain=.9", "--size", "640x200"), "");
  await until(async () => (await site.events("error")).length > 0);
  assert.deepEqual(await site.events("error"), ["error This browser gives no WebGL2 context."]);
  await site.shows(site.page.locator("screentone-view"), "fade.tone", "--set", "gain=.9");
  assert.equal(await site.page.getByRole("slider").count(), 0);
  await site.page.locator("screentone-view").evaluate((view) => view.setAttribute("poster", "missing.png"));
  await site.page.getByText("no WebGL2").waitFor();
});

siteTest("a missing, broken or newer bundle gives a message and an event", { files }, async (site) => {
  site.bundle("fade.tone", "--size", "16x9");
  const good = JSON.parse(site.folder.read("fade.json"));
  const pass = (changes) => ({ ...good, image: { ...good.image, ...changes } });
  const cases = [
    [null, /0.json” cannot be loaded: the server answered 404/],
    ["<!doctype html>", /not valid JSON/],
    ["null", /not a Screentone bundle/],
    [{ version: 5 }, /version 5, and this player reads 4/],
    [{ ...good, controls: [null] }, /damaged/],
    [pass({ uniforms: [{ length: 1, formulas: [["other", 0]] }] }), /damaged/],
    [{ ...pass({ uniforms: [{ length: 1, source: { kind: "other" } }] }), version: 2 }, /damaged/],
    [pass({ fragment: "#version 300 es\nbroken" }), /cannot compile/],
    [{ ...pass({ channels: [{ name: "a", image: 0, sampling: [] }] }), images: [{ file: "AAAA" }] }, /decode/],
    [{ ...good, buffers: [{}] }, /damaged/],
    [{ version: 1 }, /damaged/],
  ];
  await site.open('<screentone-view src="fade.json"></screentone-view>');
  const view = site.page.locator("screentone-view");
  for (const [at, [content, message]] of cases.entries()) {
    await site.ready(at + 1);
    if (content) site.folder.write(`${at}.json`, typeof content === "string" ? content : JSON.stringify(content));
    await view.evaluate((view, src) => view.setAttribute("src", src), `${at}.json`);
    await site.page.getByText(message).waitFor();
    const errors = await site.events("error");
    assert.equal(errors.length, at + 1);
    assert.match(errors[at], message);
    await view.evaluate((view) => view.setAttribute("src", "fade.json"));
  }
  await site.ready(cases.length + 1);
  assert.equal(await site.part("message").textContent(), "");
});

siteTest("it works under a strict policy, with its script loaded twice", { files }, async (site) => {
  site.bundle("fade.tone", "--size", "640x100");
  const policy = "default-src 'self'; require-trusted-types-for 'script'";
  const head = `<meta http-equiv="content-security-policy" content="${policy}"><script src="screentone-view.js"></script>`;
  await site.open('<screentone-view src="fade.json" controls></screentone-view>', head + SCRIPT);
  await site.ready();
  await site.shows(site.part("picture"), "fade.tone");
  assert.equal((await site.part("picture").boundingBox()).height, 100);
});
