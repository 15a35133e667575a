// Bundles the element's two scripts, the reader's settings and the studio into dist/, with the licences of the packages
// that went into the studio.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { build, transform } from "esbuild";
import { minify } from "terser";

const banner = { js: "/*! Screentone. MIT or Apache-2.0. */" };

const styleAsText = {
  name: "style as text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path, "utf8"), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    }),
};

// The element's script must stay small, so these members get short names in it. None may be the name of anything that
// the script reads from the browser, a bundle or the npm package, or that it promises to users. Nor may
// the second script use one, since a site may have the two scripts from different releases.
const INTERNAL = `adopt adoptStyle attributeChanged base batch boundImages box build button byName canRefine changed checkFits
  choose digest draw pairs prepare drawnSize endFrame finished frame gl hasControls holds inPixels isFinal
  isLive isMinor isProbing isReady isSharp isSuspended keepsBuffers label
  levels listen listeners live lost maxFps maxPixelRatio maxSide move msPerPixel nextScale pacer pass patience
  picture pipeline predict press program record release request restart restored retain retreat rewind sampler
  screen setValue show shownDate showValue surface texture toggled unload use uvOf view warnings framesDue scale load
  isTouched textures position textureTarget`;

// A classic script works in any script tag, and from a file: URL.
const { outputFiles } = await build({
  entryPoints: ["element/main.ts"],
  mangleProps: new RegExp(`^(${INTERNAL.split(/\s+/).join("|")})$`),
  define: {
    IS_STUDIO: "false",
    "window.setTimeout": "setTimeout",
    "Number.parseInt": "parseInt",
    "Number.isFinite": "isFinite",
  },
  write: false,
  // Without our own settings esbuild leaves out "use strict". Classes are strict anyway.
  tsconfigRaw: {},
  plugins: [styleAsText],
  bundle: true,
  format: "iife",
  target: "es2022",
  minify: true,
});
// Terser's names compress better than esbuild's. `unsafe` assumes only that the built-in functions are the standard ones.
const compress = {
  passes: 3,
  inline: 1,
  lhs_constants: false,
  pure_getters: true,
  sequences: false,
  hoist_funs: true,
  unsafe: true,
  unsafe_arrows: true,
  comparisons: false,
};
const { ast } = await minify(outputFiles[0].text, { ecma: 2022, compress, format: { spidermonkey: true } });
// Arrows are shorter. The functions have been hoisted, and none of them has a `this` or is a constructor.
const script = ast.body[0].expression.callee.body;
script.body = script.body.map((statement) => {
  if (statement.type !== "FunctionDeclaration") return statement;
  const init = { ...statement, type: "ArrowFunctionExpression", id: null };
  const declarations = [{ type: "VariableDeclarator", id: statement.id, init }];
  return { type: "VariableDeclaration", kind: "var", declarations };
});
const element = await minify(ast, {
  ecma: 2022,
  parse: { spidermonkey: true },
  compress,
  format: { ascii_only: true, preamble: banner.js },
});
mkdirSync("dist", { recursive: true });
writeFileSync("dist/screentone-view.js", `${element.code}\n`);

await build({
  entryPoints: ["element/media-main.ts"],
  outfile: "dist/screentone-media.js",
  define: { IS_STUDIO: "false" },
  banner,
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
  loader: { ".html": "copy", ".svg": "copy", ".frag": "text" },
  external: ["icon.svg"],
  define: { IS_STUDIO: "true" },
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
