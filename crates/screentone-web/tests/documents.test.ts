// Pages and books of shader figures, as a reader meets them. The real mdBook builds the books.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, dirname } from "node:path";
import { PNG } from "pngjs";
import { FADE, glsl, until } from "./fixture.ts";
import { noisePng } from "./projects.ts";
import { type Site, siteTest } from "./site.ts";
import { BINARY, compare } from "./support.ts";

const AWKWARD =
  "// </script><script>window.ran = 1</script> </pre> <!-- &lt; {{#title no}} `*a*` 日本語\n\n/* two\n\n lines */";
const FIRST = glsl("o = vec4(iAccent, 1);", AWKWARD);
const SECOND = `${AWKWARD}\n// @slider k 0 1 .5\nuniform float k;${glsl("o = vec4(k * iAccent + 1e-9 * iTime, 1);")}`;
const fence = (options, source) => `\`\`\`shader size=160x90 ${options}\n${source}\`\`\`\n`;
const files = { "first.glsl": FIRST, "second.glsl": SECOND };

const figure = (site: Site, id) => site.page.locator(`#shader-${id}`);
const lines = (locator) => locator.allTextContents();
const mark = (row) => row.locator(".st-mark").evaluate((mark) => getComputedStyle(mark, "::before").content);

function shows(site: Site, id, ...words) {
  return until(async () => {
    await figure(site, id).locator("screentone-view").scrollIntoViewIfNeeded();
    const url = await figure(site, id)
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
    const drawn = PNG.sync.read(Buffer.from(url.replace(/^.*?,/, ""), "base64"));
    return compare(drawn, site.folder.render(drawn, ...words)).share >= 0.99;
  }, `${id} shows ${words}`);
}

/** The changeset, and by its switch the whole source. */
async function reads(site: Site) {
  const second = figure(site, "second");
  const [changes, source] = ["Changes", "Source"].map((name) => second.getByLabel(name, { exact: true }));
  assert.deepEqual([await changes.isVisible(), await source.isVisible()], [true, false]);
  assert.deepEqual(await lines(changes.locator("del")), FIRST.trimEnd().split("\n").slice(-1));
  assert.deepEqual(await lines(changes.locator("ins")), SECOND.trimEnd().split("\n").slice(-3));
  assert.deepEqual([await mark(changes.locator("del")), await mark(changes.locator("ins").last())], ['"- "', '"+ "']);
  await second.getByRole("switch", { name: "Full source" }).check();
  assert.deepEqual([await changes.isVisible(), await source.innerText()], [false, SECOND.trimEnd()]);
  assert.equal(await source.locator(".st-keyword").first().textContent(), "uniform");
}

const DOCUMENTS = {
  "a.md": `# Title\n${fence("id=first", FIRST)}${fence('id=second from=first label="<img src=x>"', SECOND)}`,
  "a.org": `#+TITLE: Title\n#+NAME: first\n#+begin_shader :size 160x90\n${FIRST}#+end_shader
#+NAME: second\n#+attr_diff: :from first :label <img src=x>\n#+begin_shader :size 160x90\n${SECOND}#+end_shader\n`,
};

for (const [name, text] of Object.entries(DOCUMENTS)) {
  const options = { files: { ...files, [name]: text } };

  siteTest(`${name} plays, follows the reader's settings, and keeps them`, options, async (site) => {
    const { page, folder } = site;
    folder.run("page", name, "-o", "out");
    await page.goto(`${site.url}/out/index.html`);
    await shows(site, "first", "first.glsl");
    await reads(site);
    assert.equal(await figure(site, "second").locator("b").textContent(), "<img src=x>");
    await figure(site, "second").getByRole("slider").fill("1");
    await page.getByLabel("Theme").selectOption("green");
    await shows(site, "second", "second.glsl", "--set", "k=1", "--theme", "green");
    await site.keepsDrawing();
    await page.getByRole("switch", { name: "Animation" }).uncheck();
    await site.staysStill();

    await page.reload();
    await shows(site, "second", "second.glsl", "--theme", "green");
    await site.staysStill();
    await page.getByRole("switch", { name: "Animation" }).check();
    await site.keepsDrawing();
    assert.deepEqual([await page.title(), await page.evaluate(() => window.ran)], ["Title", undefined]);
    assert.deepEqual([...new Set(site.requests)], [`${site.url}/out/index.html`]);
  });

  siteTest(
    `${name} is readable from a file without JavaScript`,
    { ...options, javaScriptEnabled: false },
    async (site) => {
      site.folder.run("page", name, "-o", "out");
      await site.page.goto(`file://${site.folder.path("out/index.html")}`);
      await site.shows(figure(site, "second").getByRole("img"), "second.glsl");
      await reads(site);
      assert.equal(await site.page.getByLabel("Theme").isVisible(), false);
    },
  );
}

siteTest("with reduced motion, animation starts off", { files: DOCUMENTS, reducedMotion: "reduce" }, async (site) => {
  site.folder.run("page", "a.md", "-o", ".");
  await site.page.goto(`${site.url}/index.html`);
  await figure(site, "second").scrollIntoViewIfNeeded();
  await site.staysStill();
  await site.page.getByRole("switch", { name: "Animation", checked: false }).check();
  await site.keepsDrawing();
});

const COURSE = {
  ...files,
  "1 start.md": `# Start\n[On](deep/two.org#the-end), ![dots](art/dots.png)\n${fence("id=first file=first.glsl", "")}`,
  "deep/two.org": `#+TITLE: Two\n[[file:../1 start.md::*Start][Again]]\n#+name: second
#+begin_shader :from first :size 160x90 :file ../second.glsl\n#+end_shader\n* The end\n`,
  "art/dots.png": noisePng(8, 4, 0),
};

for (const origin of ["a server", "files"]) {
  siteTest(`a site's links work from ${origin}`, { files: COURSE }, async (site) => {
    const { page } = site;
    site.folder.run("page", ".", "-o", "out");
    await page.goto(`${origin === "files" ? `file://${site.folder.root}` : site.url}/out/index.html`);
    const follow = async (name, url) => {
      await page.getByRole("link", { name, exact: true }).click();
      await page.waitForURL(`**/out/${url}`);
    };
    await follow("Start", "1%20start.html");
    assert.equal(await page.getByRole("img", { name: "dots" }).evaluate((image) => image.naturalWidth), 8);
    await follow("On", "deep/two.html#the-end");
    await shows(site, "second", "second.glsl");
    await follow("first", "1%20start.html#shader-first");
    await page.locator("[rel=next]").click();
    await follow("Again", "1%20start.html#start");
    await follow("Contents", "index.html");
  });
}

siteTest("after Back, the bar and the controls show what is in force", { files }, async (site) => {
  const { page } = site;
  for (const name of ["first", "second"]) {
    site.folder.write(`${name}.md`, fence(`file=${name}.glsl`, ""));
    site.folder.run("page", `${name}.md`, "-o", name);
  }
  const animation = page.getByRole("switch", { name: "Animation" });
  const state = async () => [
    await page.getByLabel("Theme").inputValue(),
    await animation.isChecked(),
    await page.locator("screentone-view").evaluate((view) => [view.theme, !view.paused]),
  ];
  await page.goto(`${site.url}/second/index.html`);
  await page.getByLabel("Theme").selectOption("green");
  await animation.uncheck();
  await page.getByRole("slider").fill("1");
  await page.goto(`${site.url}/first/index.html`);
  await page.getByLabel("Theme").selectOption("mono");
  await animation.check();
  await page.goBack();
  await site.ready();
  await site.frames();
  assert.deepEqual(await state(), ["mono", true, ["mono", true]]);
  const k = await page.locator("screentone-view").evaluate((view) => view.k);
  assert.equal(await page.getByRole("slider").inputValue(), `${k}`);

  // A browser that keeps the page alive for Back runs no script again, and only says that the page is shown.
  await page.evaluate(() => {
    localStorage.setItem("screentone.reader.1", '{"theme": "lite", "animates": false}');
    dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
  });
  assert.deepEqual(await state(), ["lite", false, ["lite", false]]);
});

function mdbook({ folder }: Site) {
  const env = { ...process.env, PATH: dirname(BINARY) + delimiter + process.env.PATH };
  const run = spawnSync("mdbook", ["build"], { cwd: folder.root, env, encoding: "utf8" });
  assert.ifError(run.error);
  return run;
}

const BOOK = {
  ...files,
  "book.toml": '[book]\ntitle = "Book"\n[preprocessor.screentone]\ncommand = "screentone mdbook"\n',
  "src/SUMMARY.md": "- [One](README.md)\n  - [Two](deep/two.md)\n- [Draft]()\n- [Three](three.md)\n",
  "src/README.md": `# One\n${fence("id=first file=../first.glsl", "")}`,
  "src/deep/two.md": `# Two\n\n1. Listed:\n\n   ${fence("id=second from=first file=../../second.glsl", "").replace("\n", "\n   ")}   Still listed.\n`,
  "src/three.md": `# Three\n${fence("id=third", FADE)}`,
};

siteTest("mdBook builds a changeset against another chapter", { files: BOOK }, async (site) => {
  const { page } = site;
  const { status, stderr } = mdbook(site);
  assert.deepEqual([status, stderr.match(/WARN|ERROR/)], [0, null], stderr);
  await page.goto(`${site.url}/book/deep/two.html`);
  await reads(site);
  assert.match(await page.locator("main li").innerText(), /Listed:.*Still listed/s);
  await figure(site, "second").getByRole("slider").press("ArrowRight");
  await page.getByRole("combobox", { name: "Theme" }).selectOption("mono");
  await shows(site, "second", "second.glsl", "--set", "k=.51", "--theme", "mono");
  await figure(site, "second").getByRole("link", { name: "first" }).click();
  await page.waitForURL("**/book/index.html#shader-first");
  await shows(site, "first", "first.glsl", "--theme", "mono");

  await page.addInitScript("window.print = () => {}");
  await page.goto(`${site.url}/book/print.html`);
  await shows(site, "second", "second.glsl", "--theme", "mono");
  assert.deepEqual(
    [await page.locator(".st-reader:visible").count(), await page.evaluate(() => window.ran)],
    [1, undefined],
  );
});

siteTest("mdBook's search finds a changeset's code, and none of its marks", { files: BOOK }, async (site) => {
  assert.equal(mdbook(site).status, 0);
  const index = readdirSync(site.folder.path("book")).find((name) => name.startsWith("searchindex"));
  const bodies = site.folder.read(`book/${index}`).match(/"body":"Listed.*?Still listed/)[0];
  assert.match(bodies, /uniform float k/);
  assert.doesNotMatch(bodies, /@@|[-+] +(void|uniform|\/\/)/);
});

siteTest("a fault in a chapter fails mdBook, with the line as it is written", { files: BOOK }, async (site) => {
  site.folder.write("src/long.txt", "line\n\n".repeat(20));
  site.folder.write("src/three.md", `{{#include long.txt}}\n\n${fence("id=first", FADE.replace("* gain", "* gian"))}`);
  const { status, stderr } = mdbook(site);
  assert.notEqual(status, 0);
  assert.match(stderr, /src\/three.md:3: the id `first` is repeated; it is first at src\/README.md:2/);
  assert.match(stderr, /--> src\/three.md:8:/);
  site.folder.write("src/three.md", `\n${fence("", "{{#include long.txt}}\n")}`);
  assert.match(mdbook(site).stderr, /src\/three.md:2: the shader here does not compile/);
});

siteTest(
  "each step of the tutorial is a changeset, and draws as the CPU does",
  { reducedMotion: "reduce" },
  async (site) => {
    const tutorial = new URL("../../../docs/tutorial.md", import.meta.url).pathname;
    site.folder.run("page", tutorial, "-o", ".");
    await site.page.goto(`${site.url}/index.html`);
    const steps = [...readFileSync(tutorial, "utf8").matchAll(/```shader id=(\w+).*\n([^`]*)/g)];
    assert.equal(await site.page.locator(".st-changes").count(), steps.length - 1);
    assert.ok(steps.length >= 5);
    for (const [, id, source] of steps) {
      site.folder.write("step", source);
      await shows(site, id, "step");
    }
  },
);
