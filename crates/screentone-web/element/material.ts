// Material source, which the npm package compiles for the element.

import type { Bundle } from "../player/bundle.ts";

/** The package defines an element of this name, which every copy of the script on a page can find and wait for. */
export const COMPILER = "screentone-compiler";

interface Diagnostic {
  message: string;
  start: number;
  hints: string[];
}

/** With no bundle the diagnostics are errors, and with one warnings. `null` is for a text in another language. */
export type Compiled = { bundle?: Bundle; diagnostics: Diagnostic[] } | null;

export interface Compiler extends CustomElementConstructor {
  compile(source: string): Compiled;
}

export class NoCompiler extends Error {}

export async function compiled(source: string): Promise<[Bundle, warnings: string[]]> {
  // The package may come later in the page.
  if (document.readyState !== "complete") {
    const loaded = new Promise((resolve) => addEventListener("load", resolve, { once: true }));
    await Promise.race([loaded, customElements.whenDefined(COMPILER)]);
  }
  const compiler = customElements.get(COMPILER) as Compiler | undefined;
  if (!compiler) throw new NoCompiler("Material source needs the npm package “screentone”. Load it, or use a bundle.");
  const result = compiler.compile(source);
  if (!result) {
    throw new Error("The source is not a material, which starts with @shader. GLSL must be exported as a bundle.");
  }
  const texts = result.diagnostics.map(({ message, start, hints }) => {
    const lines = source.slice(0, start).split(/\r\n?|\n/);
    const place = `Line ${lines.length}, column ${[...(lines.at(-1) ?? "")].length + 1}`;
    return [`${place}: ${message}`, ...hints].join("\nHint: ");
  });
  if (!result.bundle) throw new Error(texts.join("\n"));
  return [result.bundle, texts];
}
