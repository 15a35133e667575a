// What build.mjs supplies.

/** The WebAssembly, in lower case. Hex keeps repeats aligned, so it gzips 13% smaller than Base64. */
declare const WASM_HEX: string;

/** esbuild bundles the module, and runs it only when this is reached. */
declare function require(path: string): unknown;
