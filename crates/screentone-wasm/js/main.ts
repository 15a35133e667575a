// The package's entry: the API, and in a browser the element with a compiler for it.

import { COMPILER, type Compiled, type Compiler } from "../../screentone-web/element/material.ts";
import { call } from "./engine.ts";

export * from "./api.ts";

interface Diagnostic {
  message: string;
  start: number;
  hints: string[];
}

/** A diagnostic as the element shows it. This is done here because the element's own script must stay small. */
function describe({ message, start, hints }: Diagnostic, source: string): string {
  const lines = source.slice(0, start).split(/\r\n?|\n/);
  const place = `Line ${lines.length}, column ${[...(lines.at(-1) ?? "")].length + 1}`;
  return [`${place}: ${message}`, ...hints].join("\nHint: ");
}

const NOT_A_MATERIAL = "The source is not a material, which starts with @shader. GLSL must be exported as a bundle.";

if (typeof customElements !== "undefined") {
  const compiler: Compiler = class extends HTMLElement {
    static compile(source: string): Compiled {
      const result = call<(Compiled & { diagnostics: Diagnostic[] }) | null>("bundle", source);
      if (!result) return { diagnostics: [{ message: NOT_A_MATERIAL }] };
      const diagnostics: Diagnostic[] = result.diagnostics;
      return { ...result, diagnostics: diagnostics.map((diagnostic) => ({ message: describe(diagnostic, source) })) };
    }
  };
  if (!customElements.get(COMPILER)) customElements.define(COMPILER, compiler);
  // Its classes extend `HTMLElement`, so an import would fail in Node and in a worker.
  require("../../screentone-web/element/main.ts");
}
