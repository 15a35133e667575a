// glTF files, as Khronos's validator and three.js read them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { validateBytes } from "gltf-validator";
import type { Browser, Page } from "playwright-core";
import { PNG } from "pngjs";
import { colourAt, DOME, EVERY_MAP, hueOf, material } from "./materials.ts";
import { launch, Scratch } from "./support.ts";

const MESHES = ["plane", "sphere", "cube"];

const folder = new Scratch({
  "dome.tone": DOME,
  "every.tone": EVERY_MAP,
  "shade.tone": material("color: #888; occlusion: uv_u;"),
  "solid.tone": material("color: #888; alpha: 1;"),
  "cut.tone": material("color: #888; alpha: step(.5, uv_u);"),
  "glass.tone": material("color: #888; alpha: uv_u;"),
  "deep/ramp.glsl": "void mainImage(out vec4 o, vec2 p) { o = vec4(p / iResolution.xy, 0, 0); }",
  "host.js": readFileSync("tests/gltf-host.js"),
  "index.html": '<script type="importmap">{"imports": {"three": "/three.module.js"}}</script>',
});

let browser: Browser;
let page: Page;
before(async () => {
  browser = await launch();
  page = await browser.newPage();
  await page.route("http://localhost/**", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    const ofThree = name.replace(/^three\./, "build/$&").replace(/^addons/, "examples/jsm");
    return route.fulfill({ path: ofThree === name ? folder.path(name) : `node_modules/three/${ofThree}` });
  });
  await page.goto("http://localhost/index.html");
});
after(async () => {
  await browser.close();
  folder.remove();
});

/** Exports a file, which must have no error and no warning, and gives its parts. */
async function exported(...words) {
  const bytes = folder.run("export", ...words, "--to", "gltf");
  const { issues } = await validateBytes(new Uint8Array(bytes));
  // The validator only remarks on an image whose sides are not powers of two, and on tangents that no map needs.
  const faults = issues.messages.filter(({ code }) => !["IMAGE_NPOT_DIMENSIONS", "UNUSED_MESH_TANGENT"].includes(code));
  assert.deepEqual(faults, [], words.join(" "));
  const end = 20 + bytes.readUInt32LE(12);
  const json = JSON.parse(bytes.subarray(20, end));
  const image = ({ index }) => {
    const { byteOffset, byteLength } = json.bufferViews[json.images[json.textures[index].source].bufferView];
    return PNG.sync.read(bytes.subarray(end + 8 + byteOffset, end + 8 + byteOffset + byteLength));
  };
  return { bytes, json, image, material: json.materials[0], images: json.images.map(({ name }) => name) };
}

test("each mesh is valid, and holds the maps that render draws", async () => {
  const words = ["every.tone", "--set", "gain=.8", "--time", "1.5"];
  for (const mesh of MESHES) {
    const { json, material, image } = await exported(...words, "--size", "48x32", "--mesh", mesh, "--directx");
    const { baseColorTexture, metallicRoughnessTexture, metallicFactor } = material.pbrMetallicRoughness;
    const slots = [
      ["color", baseColorTexture],
      ["normal", material.normalTexture],
      ["orm", metallicRoughnessTexture],
      ["orm", material.occlusionTexture],
      ["emission", material.emissiveTexture],
    ];
    for (const [map, slot] of slots) {
      assert.ok(image(slot).data.equals(folder.render({ width: 48, height: 32 }, ...words, "--map", map).data), map);
    }
    assert.deepEqual([metallicFactor, material.emissiveFactor, json.images.length], [1, [1, 1, 1], 4]);
    assert.deepEqual(json.samplers, [{ magFilter: 9729, minFilter: 9987, wrapS: 10497, wrapT: 10497 }]);
    assert.deepEqual(json.accessors[0].max, { plane: [0.75, 0.5, 0] }[mesh] ?? [0.5, 0.5, 0.5]);
  }
});

test("a file has only the textures that its shader has", async () => {
  const plain = await exported("halftone_dots", "--size", "16x16");
  assert.equal(plain.images.length, 1);
  assert.equal(plain.material.pbrMetallicRoughness.metallicFactor, 0);
  assert.deepEqual(plain.material.emissiveFactor, [0, 0, 0]);

  const shade = await exported("shade.tone", "--size", "16x16");
  assert.deepEqual(shade.images, ["sample-color", "sample-orm"]);
  assert.equal(shade.material.pbrMetallicRoughness.metallicRoughnessTexture, undefined);

  const ramp = await exported("deep/ramp.glsl", "--size", "16x8");
  const colour = ramp.image(ramp.material.pbrMetallicRoughness.baseColorTexture);
  assert.deepEqual([ramp.images, ramp.material.alphaMode], [["ramp-color"], "OPAQUE"]);
  assert.ok(colour.data.equals(folder.render(colour, "deep/ramp.glsl").data));
});

test("the alpha mode is the cheapest that shows the colour", async () => {
  for (const [name, mode] of Object.entries({ solid: "OPAQUE", cut: "MASK", glass: "BLEND" })) {
    const { material, image } = await exported(`${name}.tone`, "--size", "16x16", "--mesh", "cube");
    const colour = image(material.pbrMetallicRoughness.baseColorTexture);
    assert.deepEqual([material.alphaMode, material.doubleSided], [mode, mode !== "OPAQUE"]);
    assert.ok(colour.data.equals(folder.render(colour, `${name}.tone`, "--alpha").data), name);
  }
});

test("what cannot be a .glb file is refused, and nothing is written", () => {
  const refuses = (words, message) => assert.throws(() => folder.run("export", ...words.split(" ")), message);
  refuses("dome.tone --to gltf -o no.gltf", /name it `no.glb`/);
  refuses("dome.tone --to gltf -o no.glb --size 20000x4", /at most 16384 pixels a side/);
  refuses("dome.tone --to gltf -o no.glb --map height", /only a whole material/);
  refuses("dome.tone --to three -o no.js --mesh cube", /only `--to gltf` has a mesh/);
  refuses("dome.tone --to gltf -o dome.tone", /is an input/);
  assert.ok(!folder.list().some((name) => name.startsWith("no.")));
});

async function drawn(file, light, bumps) {
  const words = JSON.stringify([file, light, bumps]);
  const url = await page.evaluate(`import("/host.js").then((host) => host.draw(...${words}))`);
  return PNG.sync.read(Buffer.from(url.replace(/^.*?,/, ""), "base64"));
}

for (const mesh of MESHES) {
  test(`in three.js, the picture on a ${mesh} is upright, and a bump is lit from the lamp's side`, async () => {
    const file = `${mesh}.glb`;
    folder.write(file, (await exported("dome.tone", "--size", "128x128", "--mesh", mesh, "--directx")).bytes);
    const front = await drawn(file, [0, 0, 1], true);
    const hues = [colourAt(front, 0.5, 0.1), colourAt(front, 0.9, 0.5), colourAt(front, 0.5, 0.9)].map(hueOf);
    assert.deepEqual(hues, ["red", "green", "grey"]);
    for (const [x, y] of [
      [1, 0],
      [0, 1],
    ]) {
      const bumpy = await drawn(file, [x, y, 1], true);
      const smooth = await drawn(file, [x, y, 1], false);
      const gain = (side) => {
        const point = [0.5 + 0.12 * side * x, 0.5 - 0.12 * side * y];
        return colourAt(bumpy, ...point)[0] - colourAt(smooth, ...point)[0];
      };
      assert.ok(gain(1) > 4 && gain(-1) < -20, `lit from ${[x, y]}, its sides gain ${gain(1)} and ${gain(-1)}`);
    }
  });
}
