// The installed package as a whole, in Node.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { CONFORMS, DATA, here, load, node, project } from "./project.ts";

test("it passes all the conformance data", async () => {
  assert.deepEqual((await load("conformance.js")).conform(DATA), CONFORMS);
});

test("it holds its README, licences and types, and needs no other package", () => {
  assert.deepEqual(readdirSync(project.path("node_modules")).sort(), [".package-lock.json", "screentone"]);
  const files = ["LICENSE-APACHE", "LICENSE-MIT", "NOTICES.txt", "README.md", "package.json", "screentone.js", "types"];
  assert.deepEqual(readdirSync(project.path("node_modules/screentone")).sort(), files);
});

test("the README's first example prints what it says", () => {
  const [, code] = project.read("node_modules/screentone/README.md").match(/```js\n(.*?)```/s);
  project.write("readme.js", code);
  assert.equal(node("readme.js"), `${code.match(/\/\/ (.*)/)[1]}\n`);
});

test("its WebAssembly is under 250 kB gzipped", () => {
  project.write(
    "size.js",
    `import { writeFileSync } from "node:fs";
    import { compileEngineUVRepeatingMaterial } from "screentone";
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct: (Module, [bytes]) => (writeFileSync("seen.wasm", bytes), new Module(bytes)),
    });
    compileEngineUVRepeatingMaterial("");`,
  );
  node("size.js");
  const { length } = gzipSync(readFileSync(project.path("seen.wasm")));
  assert.ok(length < 250_000, `${length} bytes`);
});

const skip = !process.features.require_module && "this Node cannot require an ES module";
test("require gives what import does", { skip }, () => {
  project.write(
    "both.cjs",
    'import("screentone").then((api) => console.log(api.MeshMaterialError === require("screentone").MeshMaterialError));',
  );
  assert.equal(node("both.cjs"), "true\n");
});

const TYPED = `import * as tone from "screentone";

// As people write them: with no annotation, so that every literal is widened.
const scene = ${JSON.stringify(DATA.bindings[0].scene)};

export function shade(source: string, uniforms: Record<string, number>, uv: [number, number]): number | string {
  const compiled = tone.compileEngineUVRepeatingMaterial(source);
  if (!compiled.ok) return source.slice(compiled.diagnostics[0].start, compiled.diagnostics[0].end);
  const material = tone.validateEngineUVRepeatingMaterialIR(JSON.parse(JSON.stringify(compiled.material)));
  const bindings = { format: "", version: 0, sceneId: scene.id, bindings: [{ materialId: "", material, uniforms }] };
  try {
    const { binding } = tone.prepareEngineUVRepeatingMaterialBindings(scene, bindings).resolvedBindings[0];
    const sample = tone.evaluateAuthoredMaterial({ ...binding, uv });
    // @ts-expect-error
    sample.linearRGB[0] = 0;
    // @ts-expect-error
    tone.lowerEngineUVRepeatingMaterial(source);
    return sample.linearRGB[2];
  } catch (error) {
    if (!(error instanceof tone.EngineMaterialBindingsError)) throw error;
    // @ts-expect-error
    error.code === "UV";
    return error.cause?.code ?? error.code;
  }
}`;

test("strict TypeScript takes its types, with and without the DOM", () => {
  project.write("typed.ts", TYPED);
  project.write("dom.ts", 'import "screentone"; document.createElement("screentone-view").source.length;');
  const tsc = (...words) => node(here("../node_modules/typescript/bin/tsc"), "--strict", "--noEmit", ...words);
  assert.equal(tsc("--module", "nodenext", "--lib", "es2022", "typed.ts"), "");
  assert.equal(tsc("--module", "preserve", "--lib", "es2022,dom", "typed.ts", "dom.ts"), "");
});
