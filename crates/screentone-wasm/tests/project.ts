// A user's project, outside the checkout, with the tarball from scripts/build-npm installed.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Scratch } from "../../screentone-web/tests/support.ts";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const read = (path) => readFileSync(here(`../../${path}`), "utf8");
const lines = (path) =>
  read(path)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export const preset = (name) => read(`screentone/presets/${name}.tone`);

/** All the conformance data. */
export const DATA = {
  materials: lines("screentone-material/tests/data/materials.jsonl").map((item) => ({
    ...item,
    source: item.source ?? preset(item.name),
  })),
  irs: ["halftone_dots", "contour_bands"].map((name) => ({
    ...JSON.parse(read(`screentone-material/tests/data/${name}.ir.json`)),
    source: preset(name),
  })),
  bindings: lines("screentone-scene/tests/data/bindings.jsonl"),
};
export const CONFORMS = { checked: 414 + 2 + 44, faults: [] };

export const project = new Scratch({
  "package.json": '{"type": "module"}',
  "conformance.js": readFileSync(here("conformance.js")),
  "api.js": 'export * from "screentone";',
});
after(() => project.remove());

export const run = (program, ...words) => execFileSync(program, words, { cwd: project.root, encoding: "utf8" });
export const node = (...words) => run(process.execPath, ...words);
export const load = (name) => import(pathToFileURL(project.path(name)).href);

const tarball = process.env.SCREENTONE_NPM ?? here("../../../target/screentone.tgz");
run("npm", "install", "--offline", "--no-audit", "--no-fund", tarball);
