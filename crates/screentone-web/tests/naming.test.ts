// The ways that a new file comes into the folder: Save as, New, and a pasted or dropped export.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { FADE, glsl, on, studioTest, until } from "./fixture.ts";
import { noisePng, ORDERED, own, shadertoy } from "./projects.ts";

const visible = ({ folder }, name = "") =>
  folder
    .list(name)
    .filter((file) => /^[^.].*\./.test(file))
    .sort();
const isOpen = ({ page }, name) => page.locator("#name").getByText(name, { exact: true }).waitFor();

const BUFFER = glsl(
  "o = texture(iChannel0, p / 64.) * HALF;",
  '#include "inc/half.h"\n#iChannel0 "file://art/a b.png"',
);
const several = {
  files: {
    "one/main.glsl": glsl(`o = ${own()} + TINT;`, '#include "../lib/tint.glsl"\n#iChannel0 "file://buffer.glsl"'),
    "one/buffer.glsl": BUFFER,
    "one/inc/half.h": '#include "../../lib/one.glsl"\r\n#define HALF (ONE / 2.)\r\n',
    "one/art/a b.png": noisePng(8, 8, 1),
    "one/unread.glsl": "",
    "lib/tint.glsl": "#define TINT vec4(0, 0, .2, 0)",
    "lib/one.glsl": "#define ONE 1.",
  },
  path: ["."],
};

studioTest("Save as into another folder takes a shader's files along, with their edits", several, async (studio) => {
  const { page, folder } = studio;
  // The folder opens on a file that draws, and not on the shared code that comes first.
  await isOpen(studio, "one/buffer.glsl");
  await studio.open("one/main.glsl");
  await page.getByRole("tab", { name: "buffer.glsl" }).click();
  await studio.run(BUFFER.replace("64.", "32."));
  const before = await studio.canvas();
  await studio.button("Save as…").click();
  await studio.nameIt("one/buffer");
  await page.getByRole("dialog").getByText("The shader reads one/buffer.glsl").waitFor();
  await studio.running(() => studio.nameIt("two/deep/copy"));

  assert.deepEqual(visible(studio, "two/deep"), ["art/a b.png", "buffer.glsl", "copy.glsl", "inc/half.h"]);
  assert.equal(folder.read("two/deep/inc/half.h"), '#include "../../../lib/one.glsl"\r\n#define HALF (ONE / 2.)\r\n');
  assert.equal(folder.read("one/buffer.glsl"), BUFFER);
  await until(() => studio.stored("draft").length === 0);
  assert.ok((await studio.canvas()).data.equals(before.data));
  rmSync(folder.path("one"), { recursive: true });
  await studio.matches("two/deep/copy.glsl");
});

const faces = (name) => [0, 1, 2, 3, 4, 5].map((face) => [name(face), noisePng(2, 2, face)]);
const cubes = on(
  "a.glsl",
  glsl(
    "vec3 ray = vec3(p / 99. - 2., 1); o = texture(iChannel0, ray) * texture(iChannel1, ray);",
    ['0 "a_{}.png"', '0::Type "CubeMap"', '1 "b.png"', '1::Type "CubeMap"']
      .map((line) => `#iChannel${line}`)
      .join("\n"),
  ),
  Object.fromEntries([
    ...faces((face) => `a_${"ewudns"[face]}.png`),
    ...faces((face) => `b${face ? `_${face}` : ""}.png`),
  ]),
);

studioTest("it takes the faces of a cube, even from a text that has an error", cubes, async (studio) => {
  const names = visible(studio);
  const before = await studio.canvas();
  await studio.run(`${await studio.text()} broken`, "refused");
  await studio.button("Save as…").click();
  await studio.running(() => studio.nameIt("copy/a"), "refused");
  assert.deepEqual(visible(studio, "copy"), names);
  await studio.page.reload();
  await studio.settle("refused");
  assert.ok((await studio.canvas()).data.equals(before.data));
});

const pictured = shadertoy("def456", "Pictured", {
  Image: [
    glsl("o = texture(iChannel0, p / 64.) * texture(iChannel1, p / 99.);"),
    { type: "texture", filepath: "/media/a/beside.png" },
    { type: "texture", filepath: "/media/a/far.png" },
  ],
});
const exported = {
  files: {
    "open/toy.json": JSON.stringify(pictured),
    "open/media/a/beside.png": noisePng(8, 8, 1),
    "pictures/far.png": noisePng(8, 8, 2),
  },
  path: ["open/toy.json", "--media", "pictures"],
};

const linked = on("downloads/toy.json", JSON.stringify(pictured), { "private.png": noisePng(8, 8, 1) });

studioTest("an export is given no file from outside its folder", { ...linked, path: ["."] }, async (studio) => {
  mkdirSync(studio.folder.path("downloads/media/a"), { recursive: true });
  symlinkSync("../../../private.png", studio.folder.path("downloads/media/a/beside.png"));
  await studio.running(() => studio.button("Run input").click());
  await studio.page.locator("#problems").getByText("beside.png").waitFor();
  await studio.button("Save").click();
  await studio.running(() => studio.nameIt("toy"));
  assert.deepEqual(visible(studio, "toy"), ["image.glsl"]);
});

studioTest("an export that is saved as files keeps the images that were found for it", exported, async (studio) => {
  await studio.button("Save").click();
  await studio.running(() => studio.nameIt("toy"));
  await studio.matches("open/toy.json", "--media", "pictures");
  await studio.matches("open/toy/image.glsl");
});

studioTest(
  "Save as takes only a name that the gallery lists, in the text's language",
  on("a.tone", FADE),
  async (studio) => {
    await studio.button("Save as…").click();
    for (const [name, reason] of [
      ["   ", "needs a name"],
      [".tone", "leaves out .tone"],
      ["sub/", "needs a name"],
      ["sub/ .tone", "leaves out"],
      [" /x/ /b", "outside the opened folder"],
      ["x/ /b", "spaces alone"],
      [".hidden/b", "leaves out .hidden"],
      ["target/b", "leaves out target"],
      ["1/2/3/4/b", "only 4 levels"],
      ["b.glsl", "is a material"],
    ]) {
      await studio.nameIt(name);
      await studio.page.getByRole("dialog").getByRole("alert").getByText(reason).waitFor();
    }
    assert.deepEqual(readdirSync(studio.folder.root), ["a.tone"]);
    await studio.running(() => studio.nameIt(" ./1/2/3/b "));
    await studio.button("1/2/3/b.tone").waitFor();
  },
);

studioTest(
  "New makes a file in either language, and leaves the open one its edits",
  on("a.tone", FADE),
  async (studio) => {
    await studio.type(`${FADE}// mine`);
    for (const [language, name, file] of [
      ["GLSL", "first", "first.glsl"],
      ["Material", "second", "second.tone"],
      ["GLSL", "third.tone", "third.tone"],
    ]) {
      await studio.button("New…").click();
      await studio.page.getByLabel("Language").selectOption(language);
      await studio.running(() => studio.nameIt(name));
      await isOpen(studio, file);
      await studio.matches(file);
    }
    await studio.open("a.tone");
    assert.equal(await studio.text(), `${FADE}// mine`);
  },
);

const crowded = on("a.tone", FADE, { "in-order.json": "{}" });

studioTest("an export that is pasted or dropped opens, and replaces nothing", crowded, async (studio) => {
  const { page, folder } = studio;
  const json = JSON.stringify(ORDERED);
  await page.evaluate((json) => navigator.clipboard.writeText(json), json);
  await studio.running(() => page.getByLabel("Shader source").press("Control+v"));
  await isOpen(studio, "in-order-2.json");
  assert.deepEqual(
    [folder.read("in-order.json"), folder.read("in-order-2.json"), studio.stored("draft")],
    ["{}", json, []],
  );

  const drop = async (selector, name, content) => {
    const dataTransfer = await page.evaluateHandle(
      ([name, content]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([content], name));
        return transfer;
      },
      [name, content],
    );
    await page.locator(selector).dispatchEvent("drop", { dataTransfer });
  };
  await drop("#picture", "values.json", "{}");
  await studio.notice("not a Shadertoy export");
  await drop("#picture", "My toy.JSON", `\ufeff${json}`);
  await isOpen(studio, "My-toy.json");
  await drop(".cm-content", "in-order.json", json);
  await isOpen(studio, "in-order-2.json");
  await studio.shows("4,8,0");
  assert.deepEqual(visible(studio), ["My-toy.json", "a.tone", "in-order-2.json", "in-order.json"]);
  assert.equal(readFileSync(folder.path("a.tone"), "utf8"), FADE);
});

const prying = shadertoy("ghi789", "Prying", { Image: [glsl("o += 1.;", '#include "../private.glsl"')] });

studioTest(
  "one shader of a list that names an outside file leaves the others open",
  on("all.json", JSON.stringify([ORDERED, prying])),
  async (studio) => {
    await studio.page.getByRole("combobox", { name: "Shader" }).selectOption({ index: 1 });
    await studio.page.getByText("may not read files outside its folder").first().waitFor();
  },
);
