// Material source, which the npm package compiles for the element.

import type { Bundle } from "../player/bundle.ts";

/** The package defines an element of this name, which every copy of the script on a page can find and wait for. */
export const COMPILER = "screentone-compiler";

/**
 * With no bundle the diagnostics are errors, and with one warnings. Each message is whole, with its place and its
 * hints.
 */
export type Compiled = { bundle?: Bundle; diagnostics: { message: string }[] };

export interface Compiler extends CustomElementConstructor {
  compile(source: string): Compiled;
}

export class NoCompiler extends Error {}

export async function compiled(source: string): Promise<[Bundle, warnings: string[]]> {
  // The package may come later in the page.
  if (document.readyState !== "complete") {
    const loaded = new Promise((resolve) => addEventListener("load", resolve));
    await Promise.race([loaded, customElements.whenDefined(COMPILER)]);
  }
  const compiler = customElements.get(COMPILER) as Compiler | undefined;
  if (!compiler) throw new NoCompiler("Material source needs the npm package “screentone”.");
  const { bundle, diagnostics } = compiler.compile(source);
  const warnings = diagnostics.map(({ message }) => message);
  if (!bundle) throw new Error(warnings.join("\n"));
  return [bundle, warnings];
}
