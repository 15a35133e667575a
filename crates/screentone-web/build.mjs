// Bundles the studio into dist/, with the licences of the packages that went into it.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["studio/main.ts", "studio/style.css", "studio/index.html", "studio/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  external: ["/icon.svg"],
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: "es2022",
  minify: true,
  metafile: true,
});

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(packages)].map(
  (folder) => `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`,
);
writeFileSync("dist/notices.txt", notices.sort().join("\n"));
