// The studio's Export menu, and what a browser makes of the films.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { assertSame, both, choose, menu, outcome } from "./export-menu.ts";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";
import { compare } from "./support.ts";

studioTest("each export is what its command writes", on("it's a fade.tone", FADE), async (studio) => {
  await studio.set("gain", 0.75);
  await choose(studio, "png", { Width: 50, Height: 30 });
  for (const [form, ending, fields] of [
    ["png", "png", { Scale: 2, Samples: 2, Depth: "16", "Print at": 300, Compression: "best", "Keep alpha": true }],
    ["jpg", "jpg", { Quality: 40, Dither: true }],
    ["webp", "webp"],
    ["exr", "exr", { Floats: "16" }],
    ["tif", "tif"],
    ["pdf", "pdf"],
    ["gif", "gif", { "Frame rate": 8 }],
    ["apng", "apng", { Length: "seconds", Seconds: 0.5, "Start at": 0.25 }],
    ["mp4", "mp4"],
    ["webm", "webm"],
    ["mov", "mov"],
    ["glsl", "export.frag"],
    ["wgsl", "wgsl"],
    ["hlsl", "hlsl"],
    ["shadertoy", "shadertoy.glsl"],
    ["godot", "gdshader"],
    ["three", "js"],
    ["html", "html"],
  ]) {
    await choose(studio, form, fields);
    assert.equal(await both(studio), `it's a fade.${ending}`);
    assertSame(studio, `it's a fade.${ending}`);
  }
  const print = PNG.sync.read(readFileSync(studio.folder.path("got/it's a fade.png")));
  assert.deepEqual([print.width, print.height, print.depth, print.alpha], [100, 60, 16, true]);

  await choose(studio, "frames");
  assert.equal(await both(studio), "it's a fade.zip");
  assertSame(studio, "it's a fade/0003.png");
  await choose(studio, "bundle");
  await both(studio);
  assertSame(studio, "it's a fade.json", "it's a fade-web/it's a fade.json");
});

const TEXT = glsl("o = vec4(texture(word, p / iResolution.xy).a);", '// @sdf word "Hi"\nuniform sampler2D word;');

studioTest("GLSL is offered what it can be, with its atlas beside it", on("a.glsl", TEXT), async (studio) => {
  await choose(studio, "gif");
  const disabled = await menu(studio).locator("option[disabled]").allTextContents();
  assert.deepEqual(disabled, ["WAV", "HLSL", "Godot", "One loop", "The input's"]);
  await choose(studio, "three");
  assert.equal(await both(studio), "a.zip");
  const words = ["-r", "-x", "*.zip", "-x", ".screentone.outputs", "got", "run"];
  assert.equal(execFileSync("diff", words, { cwd: studio.folder.root }).length, 0);
});

studioTest("an export shows its progress, can be cancelled, and says why it fails", {}, async (studio) => {
  const downloads = [];
  studio.page.on("download", (download) => downloads.push(download));
  for (const cancel of [() => studio.button("Cancel").click(), () => studio.page.keyboard.press("Escape")]) {
    await choose(studio, "apng", { Length: "seconds", Seconds: 9999, Width: 300, Height: 300 });
    const asked = studio.page.waitForRequest("**/api/progress?*");
    await studio.button("Export").click();
    await menu(studio)
      .getByText(/^\d+%, \d+ (s|min) left$/)
      .waitFor();
    assert.ok(
      (await menu(studio)
        .getByRole("progressbar")
        .evaluate((bar: HTMLProgressElement) => bar.value)) > 0,
    );
    await cancel();
    await outcome(studio).getByText("Cancelled.").waitFor();
    const url = (await asked).url();
    const seen = [];
    await until(
      async () => seen.unshift(await (await studio.page.request.get(url)).json()) > 9 && seen[0] === seen[9],
      "it stops",
    );
    assert.ok(seen[0] < 0.5);
  }
  await choose(studio, "webp", { Width: 20_000 });
  await studio.button("Export").click();
  await outcome(studio).getByText("WebP holds at most 16383 pixels a side").waitFor();
  assert.deepEqual(downloads, []);

  await choose(studio, "mp4", { Width: 33, Seconds: 0.1 });
  await studio.button("Export").click();
  await outcome(studio).getByText("33x300 is padded to 34x300").waitFor();
});

const BARS = glsl(
  "o = vec4(vec3[](vec3(1, 0, 0), vec3(.1, .8, .3), vec3(.5), vec3(.09, .18, .26))[int(p.x) / 64], 1);",
);

studioTest("Chromium plays each film in the picture's colours", on("a.glsl", BARS), async ({ page, folder }) => {
  await page.goto("about:blank");
  for (const [format, type] of Object.entries({ mp4: "video", webm: "video", gif: "image", apng: "image" })) {
    const film = folder.run("render", "a.glsl", "--size", "256x64", "--duration", ".3", "--format", format, "-o", "-");
    await page.evaluate(
      async ([url, isVideo]) => {
        const element = Object.assign(document.createElement(isVideo ? "video" : "img"), {
          src: url,
          muted: true,
          id: "film",
        });
        document.body.replaceChildren(element);
        if (element instanceof HTMLImageElement) return element.decode();
        await Promise.all([element.play(), new Promise((ended) => element.addEventListener("ended", ended))]);
      },
      [`data:${type}/${format};base64,${film.toString("base64")}`, type === "video"],
    );
    const shown = PNG.sync.read(await page.locator("#film").screenshot());
    const { share } = compare(shown, folder.render(shown, "a.glsl"), 3);
    assert.ok(share > 0.9, `${format}: ${share}`);
  }
});
