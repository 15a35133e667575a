// The pixel probe. It follows the pointer, or a point that is typed.

import { hex } from "../player/widgets.ts";
import * as api from "./api.ts";
import { onServer } from "./connection.ts";
import { coalesced, messageOf, part } from "./dom.ts";
import type { StudioView } from "./view.ts";

export function startProbe(view: StudioView, accepted: () => api.Text | null): void {
  const fields = [part("probe-u", HTMLInputElement), part("probe-v", HTMLInputElement)];
  const exact = part("probe-exact", HTMLElement);
  let point: number[] | null = null;
  /** The request whose answer is shown, as JSON. */
  let answered = "";

  const request = (): api.SampleRequest | null => {
    const text = accepted();
    if (!text || !point || view.bundle?.language !== "material") return null;
    const [u = 0, v = 0] = point;
    const time = view.bundle.clock?.kind === "time" ? view.time : 0;
    return { ...text, values: [...view.values], texts: [], time, uv: [u, v], picture: view.pictureSize };
  };
  const evaluate = coalesced(async () => {
    const wanted = request();
    if (!wanted) return;
    const text = await api.sample(wanted).then((rgb) => `binary64, linear: ${rgb.join(", ")}`, messageOf);
    answered = JSON.stringify(wanted);
    exact.textContent = text;
  });
  onServer("back", evaluate);
  const showColour = () => {
    if (!point) return;
    const size = view.pictureSize;
    const [x = 0, y = 0] = size.map((side, axis) =>
      Math.min(Math.max(Math.floor((point?.[axis] ?? 0) * side), 0), side - 1),
    );
    const bytes = view.colourAt(x, y);
    part("probe-swatch", HTMLElement).style.background = hex(bytes);
    part("probe-colour", HTMLElement).textContent = `${hex(bytes)} (${bytes.join(", ")})`;
  };
  const moveTo = (uv: number[]) => {
    point = uv;
    showColour();
    void evaluate();
  };

  view.addEventListener("pointermove", (event) => {
    const uv = view.uvOf(event);
    const size = view.pictureSize;
    // The pixel's centre, to the digits that are shown, so that `screentone eval` gives the same.
    const centre = size.map((side, axis) => Number(((Math.floor((uv[axis] ?? 0) * side) + 0.5) / side).toFixed(6)));
    for (const [axis, field] of fields.entries()) field.value = String(centre[axis]);
    moveTo(centre);
  });
  for (const field of fields) field.oninput = () => moveTo(fields.map(({ valueAsNumber }) => valueAsNumber || 0));
  view.addEventListener("frame", ({ detail }) => {
    // Reading a pixel stalls the GPU.
    if (detail.isFinal || view.matches(":hover")) showColour();
    // Moving a slider must not call the server, so a value that no longer holds is only cleared.
    if (JSON.stringify(request()) !== answered && !view.matches(":hover")) exact.textContent = "";
  });
}
