// `node build.mjs WASM FOLDER` lays out the npm package in FOLDER. scripts/build-npm runs it.

import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const [wasm, folder] = process.argv.slice(2).map((path) => resolve(path));
process.chdir(dirname(fileURLToPath(import.meta.url)));
rmSync(folder, { recursive: true, force: true });

const run = (program, ...words) => execFileSync(program, words, { encoding: "utf8", maxBuffer: 1 << 26 });

// Inlining the functions that have one caller makes the file smaller, but larger once it is compressed.
const optimised = wasm.replace(/\.wasm$/, ".optimised.wasm");
const passes = ["-O2", "--one-caller-inline-max-function-size=0"];
// These are what rustc uses for the target. A stripped file does not list them.
const features = ["bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "sign-ext"];
const enabling = features.map((feature) => `--enable-${feature}`);
run(process.execPath, "node_modules/binaryen/bin/wasm-opt", wasm, ...passes, ...enabling, "-o", optimised);

// With the WebAssembly inside the script, no bundler needs telling about it and no call waits for a fetch.
await build({
  absWorkingDir: process.cwd(),
  entryPoints: ["js/main.ts"],
  outfile: join(folder, "screentone.js"),
  banner: { js: "/*! Screentone. MIT or Apache-2.0; the package's NOTICES.txt has its libraries' licences. */" },
  define: { IS_STUDIO: "false", WASM_HEX: JSON.stringify(readFileSync(optimised, "hex")) },
  loader: { ".css": "text" },
  bundle: true,
  format: "esm",
  target: "es2022",
  minifySyntax: true,
});

const types = join(folder, "types");
run(process.execPath, "node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json", "--outDir", types);
for (const internal of ["encode", "engine"]) rmSync(join(types, `${internal}.d.ts`));

const target = "wasm32-unknown-unknown";
const { packages } = JSON.parse(
  run("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target),
);
const tree = run("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--target", target);
const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
const libraries = packages.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
const notices = libraries.map(({ name, version, manifest_path: manifest }) => {
  const files = readdirSync(dirname(manifest)).filter((file) => /^LICENSE/.test(file));
  // Where there is a choice, MIT is taken.
  const file = files.find((file) => file.includes("MIT")) ?? files[0];
  return `${name} ${version}\n\n${readFileSync(join(dirname(manifest), file), "utf8")}`;
});
writeFileSync(join(folder, "NOTICES.txt"), notices.join("\n"));

const { version } = packages.find(({ name }) => name === "screentone-wasm");
const manifest = JSON.parse(readFileSync("package/manifest.json", "utf8"));
writeFileSync(
  join(folder, "package.json"),
  `${JSON.stringify({ name: manifest.name, version, ...manifest }, null, 2)}\n`,
);
cpSync("package/README.md", join(folder, "README.md"));
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) cpSync(`../../${licence}`, join(folder, licence));
