// The package's entry: the API, and in a browser the element with a compiler for it.

import { COMPILER, type Compiled, type Compiler } from "../../screentone-web/element/material.ts";
import { call } from "./engine.ts";

export * from "./api.ts";

if (typeof customElements !== "undefined") {
  const compiler: Compiler = class extends HTMLElement {
    static compile(source: string): Compiled {
      return call("bundle", source);
    }
  };
  if (!customElements.get(COMPILER)) customElements.define(COMPILER, compiler);
  // Its classes extend `HTMLElement`, so an import would fail in Node and in a worker.
  require("../../screentone-web/element/main.ts");
}
