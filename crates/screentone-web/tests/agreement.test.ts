// What is exported is what the picture shows, or the studio says how it differs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { PNG } from "pngjs";
import { FADE, glsl, on, studioTest } from "./fixture.ts";
import { COUNTER, noisePng, own } from "./projects.ts";
import { BINARY } from "./support.ts";

const menu = ({ page }) => page.getByRole("dialog", { name: "Export" });
const firstPixel = (png) => `${PNG.sync.read(png).data.subarray(0, 3).join()}`;
const NOT_THE_EDITORS = "not the text in the editor";

async function shrink({ page }) {
  await page.getByLabel("PNG width").fill("16");
  await page.getByLabel("PNG height").fill("16");
}

function runCommand({ folder }, command) {
  const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  execFileSync("sh", ["-c", `mkdir -p run; cd run; ${command}`], { cwd: folder.root, env, stdio: "pipe" });
}

const counter = { files: COUNTER, path: ["a.glsl"] };

studioTest("a tab that is saved but not run is in neither the picture nor its export", counter, async (studio) => {
  const { page } = studio;
  await shrink(studio);
  await page.getByRole("tab", { name: "count.glsl" }).click();
  await studio.type(COUNTER["count.glsl"].replace("gain, 0", "gain, 9"));
  await page.keyboard.press("Control+s");
  await studio.notice("Saved");
  assert.equal(firstPixel(await studio.downloaded("Download PNG")), "1,1,0");
  await studio.notice(NOT_THE_EDITORS);
  await studio.settle("edited");
  await studio.button("Export…").click();
  await menu(studio).getByText(NOT_THE_EDITORS).waitFor();
  assert.equal(firstPixel(await studio.downloaded("Export")), "1,1,0");
  await studio.button("Copy its command").click();
  await menu(studio).getByText("Save first, and run").waitFor();
  await studio.button("Close").click();

  await studio.running(() => studio.button("Run input").click());
  await studio.button("Export…").click();
  assert.equal(await menu(studio).getByText(NOT_THE_EDITORS).count(), 0);
  assert.equal(firstPixel(await studio.downloaded("Export")), "1,1,9");
});

const READER = glsl("o = RED + 0. * texture(iChannel0, p);", '#include "red.h"\n#iChannel0 "file://a.png"');
const reader = on("a.glsl", READER, { "red.h": "#define RED vec4(.2, 0, 0, 1)", "a.png": noisePng(2, 2, 1) });

studioTest("a change on disk that the picture lacks never reaches an export or a badge", reader, async (studio) => {
  const { page, folder } = studio;
  await shrink(studio);
  await studio.run(`${READER} broken`, "refused");
  await studio.running(() => folder.write("red.h", "#define RED p.xyxy / 16."), "refused");
  await page.getByLabel("PNG width").fill("17");
  await page.locator("#seams").getByText("Tiles at 17×16").waitFor();
  assert.equal(firstPixel(await studio.downloaded("Download PNG")), "51,0,0");
  await studio.button("Copy command").click();
  await studio.notice("Save first, and run");

  folder.write("a.png", noisePng(3, 3, 2));
  await studio.button("Download PNG").click();
  await studio.notice("has changed on disk since this picture was drawn");
});

const CURSOR = glsl(
  "o = texelFetch(iChannel0, ivec2(p), 0) + step(distance(p, iMouse.xy), 9.);",
  '#iChannel0 "b.glsl"',
);
const PAINT = glsl(`o = max(${own()}, step(distance(p, iMouse.xy), 20.) * step(1., iMouse.z));`, '#iChannel0 "self"');

studioTest(
  "an export says that it lacks a move that no step saw",
  on("a.glsl", CURSOR, { "b.glsl": PAINT }),
  async (studio) => {
    const caveat = "does not have the place that you moved the mouse to while it was paused";
    const saysSo = async () => {
      await studio.button("Export…").click();
      const count = await menu(studio).getByText(caveat).count();
      await studio.button("Close").click();
      return count === 1;
    };
    await shrink(studio);
    assert.ok(!(await saysSo()));
    await studio.page.locator("#picture").click();
    assert.ok(await saysSo());
    await studio.downloaded("Download PNG");
    await studio.notice(caveat);
    await studio.button("Copy command").click();
    await studio.notice(`Copied. An export is drawn again from the first frame, so it ${caveat}`);
    await studio.button("Rewind").click();
    assert.ok(!(await saysSo()));
  },
);

const CLOCK = glsl("o.rgb = vec3(iDate.z, floor(iDate.w / 3600.), mod(floor(iDate.w), 60.)) / 255.;", "// @loop 20");
const clock = { ...on("a.glsl", CLOCK), timezoneId: "Asia/Kolkata" };

studioTest("an export and its command have the date that the picture shows", clock, async (studio) => {
  const { page, folder } = studio;
  await page.clock.setFixedTime(new Date("2026-01-31T00:00:03.500+05:30"));
  await shrink(studio);
  await studio.slider("Time").fill("7");
  await studio.shows("31,0,3");
  assert.equal(firstPixel(await studio.downloaded("Download PNG")), "31,0,3");
  await studio.button("Copy command").click();
  runCommand(studio, await page.locator("#command").textContent());
  assert.equal(firstPixel(readFileSync(folder.path("run/a.png"))), "31,0,3");

  // A film starts at that moment too, and a page keeps the reader's own clock.
  await studio.button("Export…").click();
  await menu(studio).getByLabel("Format").selectOption("apng");
  assert.equal(firstPixel(await studio.downloaded("Export")), "31,0,3");
  await menu(studio).getByLabel("Format").selectOption("html");
  await studio.button("Copy its command").click();
  await page.locator("#command", { hasText: "--to html" }).waitFor({ state: "attached" });
  assert.doesNotMatch(await page.locator("#command").textContent(), /--date/);
});

studioTest("a film keeps the pace of the picture", counter, async (studio) => {
  const { page, folder } = studio;
  await shrink(studio);
  await studio.button("Export…").click();
  await menu(studio).getByLabel("Format").selectOption("frames");
  await menu(studio).getByLabel("Seconds", { exact: true }).fill("0.6");
  await menu(studio).getByLabel("Frame rate").fill("10");
  await studio.downloaded("Export");
  execFileSync("python3", ["-m", "zipfile", "-e", "a.zip", "."], { cwd: folder.root });
  await studio.button("Copy its command").click();
  runCommand(studio, await page.locator("#command").textContent());
  // Half a second is frame 30 of the picture, and red counts from 1.
  for (const name of ["a/0005.png", "run/a/0005.png"]) {
    assert.equal(firstPixel(readFileSync(folder.path(name))), "31,31,0", name);
  }
});

const lengths = on("a.glsl", glsl("o += iTime;"), { "fade.tone": FADE });

studioTest("a film's length starts as one loop for each shader that has one", lengths, async (studio) => {
  const length = async () => {
    await studio.button("Export…").click();
    await menu(studio).getByLabel("Format").selectOption("gif");
    const value = await menu(studio).getByLabel("Length").inputValue();
    await studio.button("Close").click();
    return value;
  };
  assert.equal(await length(), "seconds");
  await studio.run(glsl("o += iTime;", "// @loop 2"));
  assert.equal(await length(), "loop");
  await studio.run(glsl("o += iTime;"));
  assert.equal(await length(), "seconds");
  await studio.open("fade.tone");
  assert.equal(await length(), "loop");
});

const looped = on("a.glsl", glsl(`o = ${own()} + .01;`, '#iChannel0 "self"\n// @loop 0.2'));

studioTest("a loop with feedback says that it does not join", looped, async (studio) => {
  await shrink(studio);
  await studio.button("Export…").click();
  await menu(studio).getByLabel("Format").selectOption("gif");
  await studio.downloaded("Export");
  await studio.page.getByText("does not join").first().waitFor();
});

const long = on("a.glsl", glsl("if (p.x + p.y < 2.) for (int i = 0; i < 200000; i++) o = sin(o + p.x);"));

studioTest("a long loop that a page would play is accepted here too", long, async (studio) => {
  await studio.settle("accepted");
  assert.equal(JSON.parse(studio.folder.run("export", "a.glsl", "--to", "bundle", "--size", "8x8")).budget, 262_144);
});
