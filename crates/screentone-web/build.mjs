// Bundles the element, the reader's settings and the studio into dist/, with the licences of the packages that went into the studio.

import { readFileSync, writeFileSync } from "node:fs";
import { build, transform } from "esbuild";

const styleAsText = {
  name: "style as text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, "utf8"), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    }),
};

// A classic script works in any script tag, and from a file: URL.
await build({
  entryPoints: ["element/main.ts"],
  outfile: "dist/screentone-view.js",
  banner: { js: "/*! <screentone-view>, part of Screentone. MIT or Apache-2.0. */" },
  plugins: [styleAsText],
  bundle: true,
  format: "iife",
  target: "es2022",
  minify: true,
});

await build({
  entryPoints: ["reader/main.ts"],
  outfile: "dist/reader.js",
  bundle: true,
  format: "iife",
  target: "es2022",
  minify: true,
});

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
