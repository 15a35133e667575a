// The panel under the editor: the status, the meters and the diagnostics.

import type { Diagnostic, Report } from "./api.ts";
import { button, make, part, prose } from "./dom.ts";
import { describe } from "./editor/editor.ts";

export type Outcome = "accepted" | "edited" | "refused" | "working";

export function showStatus(outcome: Outcome, message: string, ...actions: HTMLElement[]): void {
  const status = part("status", HTMLElement);
  status.dataset.outcome = outcome;
  status.replaceChildren(make("span", {}, ...prose(message)), ...actions);
}

export interface DiagnosticsListener {
  /** The user asks to see where a diagnostic is. */
  reveal(diagnostic: Diagnostic): void;
  /** The user asks to see the pixel that it is of. */
  inspect(diagnostic: Diagnostic): void;
}

export function showDiagnostics({ diagnostics }: Pick<Report, "diagnostics">, listener: DiagnosticsListener): void {
  const items = diagnostics.map((diagnostic) => {
    const { severity, code, place, span } = diagnostic;
    const heading = make(
      "span",
      { className: "where" },
      make("strong", {}, severity === "error" ? code : "warning"),
      ` ${place}`,
    );
    const item = span ? make("button", { type: "button", onclick: () => listener.reveal(diagnostic) }) : make("div");
    item.append(heading, describe(diagnostic));
    const jump = () =>
      Object.assign(
        button("Inspect that pixel", () => listener.inspect(diagnostic)),
        { className: "jump" },
      );
    return make("li", { className: severity }, item, ...(diagnostic.spot ? [jump()] : []));
  });
  part("problems", HTMLElement).replaceChildren(...items);
}

/** GLSL has its host in their place. A material that is refused has no figures, so the last ones stay, dimmed. */
export function showMeters({ meters, language, host }: Pick<Report, "meters" | "language" | "host">): void {
  const panel = part("meters", HTMLElement);
  panel.classList.toggle("stale", meters.length === 0 && !host);
  if (meters.length === 0 && language === "material") return;
  const gauges = meters.map(({ name, used, limit }) => {
    const meter = make("meter", { max: limit, high: 0.9 * limit, value: used, ariaLabel: name });
    return make("span", {}, name, meter, make("span", { className: "figure" }, `${used}/${limit}`));
  });
  const title = "The host whose uniforms and passes this shader is given, as recognised from its source";
  panel.replaceChildren(...(host ? [make("span", { id: "host", title }, `Host: ${host}`)] : gauges));
}
