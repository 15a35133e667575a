// The colour at one point: that under the pointer, or one that is typed, or else the inspected pixel.

import { hex } from "../../player/widgets.ts";
import * as api from "../api.ts";
import { onServer } from "../connection.ts";
import { coalesced, messageOf, part } from "../dom.ts";
import type { StudioView } from "../view.ts";
import type { Cover } from "./cover.ts";
import { pixelAt, type Uv } from "./picker.ts";

export class Readout {
  readonly #view: StudioView;
  readonly #cover: Cover;
  readonly #accepted: () => api.Text | null;
  readonly #fields = [part("probe-u", HTMLInputElement), part("probe-v", HTMLInputElement)] as const;
  readonly #exact = part("probe-exact", HTMLElement);
  readonly #evaluate = coalesced(() => this.#askExactValue());
  #point: Uv | null = null;
  /** The request whose answer is shown, as JSON. */
  #answered = "";

  constructor(view: StudioView, cover: Cover, accepted: () => api.Text | null, typed: (uv: Uv) => void) {
    this.#view = view;
    this.#cover = cover;
    this.#accepted = accepted;
    onServer("back", this.#evaluate);
    for (const field of this.#fields) {
      field.oninput = () => {
        const uv = this.#fields.map(({ valueAsNumber }) => valueAsNumber || 0) as Uv;
        this.#read(uv);
        typed(uv);
      };
    }
    view.addEventListener("frame", ({ detail }) => {
      // Reading a pixel stalls the GPU.
      if (detail.isFinal || view.matches(":hover")) this.showColour();
      // Moving a slider must not call the server, so a value that no longer holds is only cleared.
      if (JSON.stringify(this.#request()) !== this.#answered && !view.matches(":hover")) this.#exact.textContent = "";
    });
  }

  /** It goes to the pixel's centre, to the digits that are shown, so that `screentone eval` gives the same. */
  moveTo(uv: Uv): void {
    const centreOf = (side: number, axis: number) => Number(((pixelAt(uv[axis] ?? 0, side) + 0.5) / side).toFixed(6));
    const centre = this.#view.pictureSize.map(centreOf) as Uv;
    for (const [axis, field] of this.#fields.entries()) field.value = String(centre[axis]);
    this.#read(centre);
  }

  showColour(): void {
    if (!this.#point) return;
    const [u, v] = this.#point;
    const [width, height] = this.#view.pictureSize;
    const bytes = this.#cover.colourAt(this.#point) ?? this.#view.colourAt(pixelAt(u, width), pixelAt(v, height));
    part("probe-swatch", HTMLElement).style.background = hex(bytes);
    part("probe-colour", HTMLElement).textContent = `${hex(bytes)} (${bytes.join(", ")})`;
  }

  #read(uv: Uv): void {
    this.#point = uv;
    this.showColour();
    void this.#evaluate();
  }

  #request(): api.SampleRequest | null {
    const text = this.#accepted();
    const { bundle, values, pictureSize } = this.#view;
    if (!text || !this.#point || bundle?.language !== "material") return null;
    // A normal is made from the heights around a point, and the server is not sent a dropped image at each move.
    if (bundle.map === "normal" || bundle.image.channels.some(({ name }) => this.#view.imageOn(name))) return null;
    const field = bundle.map === "color" ? null : bundle.map;
    const time = bundle.clock?.kind === "time" ? this.#view.time : 0;
    return { ...text, values: [...values], texts: [], time, uv: this.#point, picture: pictureSize, field };
  }

  async #askExactValue(): Promise<void> {
    const wanted = this.#request();
    if (!wanted) {
      this.#exact.textContent = "";
      return;
    }
    const text = await api.sample(wanted).then((numbers) => `binary64, linear: ${numbers.join(", ")}`, messageOf);
    this.#answered = JSON.stringify(wanted);
    this.#exact.textContent = text;
  }
}
