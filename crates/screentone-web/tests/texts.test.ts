// The studio's fields for text directives.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { glsl, on, type Studio, studioTest, until } from "./fixture.ts";
import { BINARY, compare } from "./support.ts";

const SIGN = glsl(
  "o = vec4(vec3(texture(title, p / iResolution.xy).a), 1);",
  '// @sdf title "Hello" 8 box=256x128\nuniform sampler2D title;',
);
const AWKWARD = 'it\'s "007" $(a)\n*/ \\ 1..2';

const field = (studio: Studio) => studio.page.getByLabel("title text", { exact: true });

function showsText(studio: Studio, text: string) {
  return until(async () => {
    const drawn = await studio.canvas();
    return compare(drawn, studio.folder.render(drawn, "sign.glsl", "--set", `title=${text}`)).share >= 0.99;
  }, `it shows ${text}`);
}

studioTest("a text is drawn as it is typed, and lasts until a reset", on("sign.glsl", SIGN), async (studio) => {
  assert.equal(await field(studio).inputValue(), "Hello");
  assert.equal(await studio.page.locator("#no-controls").isVisible(), false);
  await field(studio).fill("");
  await showsText(studio, "");
  await field(studio).pressSequentially("Bye now");
  await showsText(studio, "Bye now");
  assert.equal(await field(studio).inputValue(), "Bye now");

  // The picture stays that of the accepted source, and takes the text all the same.
  await studio.run(`${SIGN} oops`, "refused");
  await field(studio).fill(AWKWARD);
  await showsText(studio, AWKWARD);
  await studio.hasKept("007");
  await studio.restart("sign.glsl");
  await studio.settle("refused");
  assert.equal(await field(studio).inputValue(), AWKWARD);
  await showsText(studio, AWKWARD);

  await studio.running(() => studio.button("Reset example").click());
  assert.equal(await field(studio).inputValue(), "Hello");
  await studio.button("Undo").click();
  await until(async () => (await field(studio).inputValue()) === AWKWARD);

  await field(studio).fill("x".repeat(1025));
  await studio.notice("over 1024 code points");
});

studioTest("a text goes in a download, a command and a values file", on("sign.glsl", SIGN), async (studio) => {
  const { folder, page } = studio;
  await field(studio).fill(AWKWARD);
  const png = await studio.downloaded("Download PNG");
  await studio.button("Copy command").click();
  await studio.notice("Copied");
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const env = { PATH: `${dirname(BINARY)}:${process.env.PATH}` };
  execFileSync("sh", ["-c", `mkdir other; cd other; ${command}`], { cwd: folder.root, env });
  assert.ok(png.equals(readFileSync(folder.path("other/sign.png"))) && command.includes("007"), command);

  assert.deepEqual(JSON.parse(String(await studio.downloaded("Save values"))), { $version: 1, title: AWKWARD });
  // Another text is baked while the server reads the file.
  await page.route("**/api/values", async (route) => {
    await field(studio).fill("other");
    await showsText(studio, "other");
    await route.continue();
  });
  await page.locator("#values-file").setInputFiles(folder.path("sign.values.json"));
  await studio.notice("Loaded");
  await until(async () => (await field(studio).inputValue()) === AWKWARD);
  await showsText(studio, AWKWARD);
});
