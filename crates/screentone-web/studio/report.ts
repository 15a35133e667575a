// The panel under the editor: the status, the meters and the problems.

import type { Problem, Report } from "./api.ts";
import { make, part, prose } from "./dom.ts";
import { describe } from "./editor/editor.ts";

export type Outcome = "accepted" | "edited" | "refused" | "working";

export function showStatus(outcome: Outcome, message: string, ...actions: HTMLElement[]): void {
  const status = part("status", HTMLElement);
  status.dataset.outcome = outcome;
  status.replaceChildren(make("span", {}, ...prose(message)), ...actions);
}

export function showProblems({ problems }: Pick<Report, "problems">, select: (problem: Problem) => void): void {
  const items = problems.map((problem) => {
    const { severity, code, place, span } = problem;
    const heading = make(
      "span",
      { className: "where" },
      make("strong", {}, severity === "error" ? code : "warning"),
      ` ${place}`,
    );
    const item = span ? make("button", { type: "button", onclick: () => select(problem) }) : make("div");
    item.append(heading, describe(problem));
    return make("li", { className: severity }, item);
  });
  part("problems", HTMLElement).replaceChildren(...items);
}

/** A material that is refused has no figures, so the last ones stay, dimmed. */
export function showMeters({ meters, language }: Pick<Report, "meters" | "language">): void {
  const panel = part("meters", HTMLElement);
  panel.classList.toggle("stale", meters.length === 0);
  if (meters.length === 0 && language === "material") return;
  const gauges = meters.map(({ name, used, limit }) => {
    const meter = make("meter", { max: limit, high: 0.9 * limit, value: used, ariaLabel: name });
    return make("span", {}, name, meter, make("span", { className: "figure" }, `${used}/${limit}`));
  });
  panel.replaceChildren(...gauges);
}
