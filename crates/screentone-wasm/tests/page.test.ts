// The installed package, bundled into a page with no settings.

import assert from "node:assert/strict";
import { buildSync } from "esbuild";
import { FADE, glsl, until } from "../../screentone-web/tests/fixture.ts";
import { SCRIPT, siteTest } from "../../screentone-web/tests/site.ts";
import { CONFORMS, DATA, here, node, preset, project } from "./project.ts";

project.write("main.js", 'import { conform } from "./conformance.js"; window.conform = conform;');
project.write("bare.js", 'import "screentone";');
project.write(
  "index.html",
  '<!doctype html><link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
);
const bundled = (entry) =>
  buildSync({ entryPoints: [project.path(entry)], bundle: true, minify: true, write: false }).outputFiles[0].text;

const files = { "package.js": bundled("bare.js"), "fade.tone": FADE };
const PACKAGE = '<script src="package.js" defer></script>';
const view = (id, attributes = "", content = "") =>
  `<screentone-view id="${id}" paused ${attributes}>${content}</screentone-view>`;
const setSource = (site, source) => site.page.evaluate((source) => Object.assign(a, { source }) && 0, source);
const errors = async (site, count) => {
  await until(async () => (await site.events("error")).length >= count);
  return site.events("error");
};

siteTest("bundled by esbuild, it passes all the conformance data", {}, async (site) => {
  site.folder.write("main.js", bundled("main.js"));
  await site.open("", '<script src="main.js"></script>');
  assert.deepEqual(await site.page.evaluate((json) => conform(JSON.parse(json)), JSON.stringify(DATA)), CONFORMS);
});

siteTest("bundled by Vite, it does too, and has the element", { files }, async (site) => {
  node(here("../node_modules/vite/bin/vite.js"), "build", "--logLevel", "error", "--outDir", site.folder.root);
  await site.page.goto(`${site.url}/index.html`);
  assert.deepEqual(await site.page.evaluate((json) => conform(JSON.parse(json)), JSON.stringify(DATA)), CONFORMS);
  await site.page.evaluate(
    (html) => document.body.insertAdjacentHTML("beforeend", html),
    view("a", `source="${FADE}"`),
  );
  await site.matches("a", "fade.tone");
});

siteTest("source comes from an attribute, a script, a file or a property", { files }, async (site) => {
  const early = `<script>d.source = ${JSON.stringify(preset("halftone_dots"))}; d.density = 3</script>`;
  const views = [
    view("a", `source="${FADE}" src="ignored.json" gain="1" controls`),
    view("b", "", `<script type="text/screentone">${preset("contour_bands")}</script>`),
    view("c", 'src="fade.tone?v=2"'),
    view("d"),
  ];
  await site.open(`<style>screentone-view { width: 128px !important }</style>${views.join("")}${early}`, PACKAGE);
  await site.matches("a", "fade.tone", "--set", "gain=1");
  await site.matches("b", "contour_bands");
  await site.matches("c", "fade.tone");
  await site.matches("d", "halftone_dots", "--set", "density=3");
  assert.equal(await site.page.getByRole("slider").count(), 2);

  for (const name of ["halftone_dots", "fade.tone"]) {
    site.bundle(name);
    const { poster, budget, ...exported } = JSON.parse(site.folder.read(`${name.replace(".tone", "")}.json`));
    assert.deepEqual(await site.page.evaluate((id) => window[id].bundle, name === "fade.tone" ? "a" : "d"), exported);
  }
  await site.page.evaluate(() => d.play());
  await until(() => site.page.evaluate(() => d.phase > 0));
  assert.deepEqual([await site.events("error"), await site.events("warning")], [[], []]);
});

siteTest("a material with an image plays before it has a picture", { files }, async (site) => {
  const source =
    "@shader #p { @profile extended; @uniform photo: image; @fragment { color: texture(photo, uv) + #486; } }";
  site.folder.write("photo.tone", source);
  await site.open(view("a", `source="${source}" style="width: 128px"`), PACKAGE);
  await site.matches("a", "photo.tone");
  assert.deepEqual(await site.events("error"), []);
});

siteTest("a refused source is explained as text, and the next one plays", { files }, async (site) => {
  await site.open(view("a"), PACKAGE);
  await setSource(site, FADE.replace("fract", "/* 😀 */ frakt").replaceAll("\n", "\r\n"));
  const [first] = await errors(site, 1);
  assert.match(first, /^a error Line 5, column 46: .*`frakt`.*\n.*`fract`/);
  assert.equal(`a error ${await site.part("message").textContent()}`, first);

  await setSource(site, "@shader #a { <img src=x> }");
  assert.match((await errors(site, 2))[1], /`<`/);
  assert.equal(await site.part("message").locator("*").count(), 0);
  await setSource(site, glsl("o = vec4(1);", "// @slider a 0 1 0"));
  assert.match((await errors(site, 3))[2], /not a material.*GLSL must be exported/);

  await setSource(site, FADE.replace("gain .25", "gian .25"));
  await site.matches("a", "fade.tone");
  assert.equal(await site.part("message").textContent(), "");
  assert.match((await site.events("warning")).join(), /^a warning Line 2, .*gian/);
});

siteTest("an element of the plain script asks for the package, and plays once it comes", { files }, async (site) => {
  site.bundle("fade.tone");
  const body = view("a", `source="${FADE}"`);
  await site.open(body);
  assert.match((await errors(site, 1))[0], /needs the npm package “screentone”/);
  await site.page.addScriptTag({ url: "package.js" });
  await site.matches("a", "fade.tone");

  site.delays["/package.js"] = new Promise((resolve) => setTimeout(resolve, 500));
  await site.open(body, `${SCRIPT}<script src="package.js" async></script>${PACKAGE}`);
  await site.matches("a", "fade.tone");
  assert.deepEqual(await site.events("error"), []);
});

siteTest("of a content security policy it needs only wasm-unsafe-eval", { files }, async (site) => {
  const open = (more) => {
    const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'self' ${more}">`;
    return site.open(view("a", `source="${FADE}"`), policy + PACKAGE);
  };
  await open("'wasm-unsafe-eval'");
  await site.matches("a", "fade.tone");
  await open("");
  assert.match((await errors(site, 1))[0], /Content Security/i);
});
