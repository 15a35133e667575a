// Joins the parts of the inspector, and has its controls under the picture.

import type * as api from "../api.ts";
import { isSame, make, part } from "../dom.ts";
import type { Editor } from "../editor/editor.ts";
import type { Project } from "../project.ts";
import type { Takeaway } from "../takeaway.ts";
import type { StudioView } from "../view.ts";
import { Cover, type Covering } from "./cover.ts";
import { Findings, type FindingsListener } from "./findings.ts";
import { Listing } from "./listing.ts";
import { Picker, pixelAt, type Uv } from "./picker.ts";
import { Readout } from "./readout.ts";

export interface InspectorListener extends Omit<FindingsListener, "changed"> {
  project(): Project | undefined;
  /** A lit shape has no pixels of the shader's own, so it must give way to a map. */
  wantsFlat(): void;
}

export class Inspector {
  readonly #view: StudioView;
  readonly #findings: Findings;
  readonly #listing: Listing;
  readonly #picker: Picker;
  readonly #cover: Cover;
  readonly #readout: Readout;
  readonly #listener: InspectorListener;
  readonly #toggle = part("inspect", HTMLButtonElement);
  readonly #fields = [part("pixel-x", HTMLInputElement), part("pixel-y", HTMLInputElement)] as const;
  readonly #pass = part("pixel-pass", HTMLSelectElement);
  readonly #heatMap = part("heat-map", HTMLInputElement);

  constructor(view: StudioView, editor: Editor, takeaway: Takeaway, listener: InspectorListener) {
    const findings = new Findings(view, takeaway, { ...listener, changed: () => this.#show() });
    const cover = (wantsHeatMap: boolean) => {
      findings.variable = null;
      findings.wantsHeatMap = wantsHeatMap;
      findings.update();
    };
    this.#view = view;
    this.#listener = listener;
    this.#findings = findings;
    this.#listing = new Listing(editor, findings, listener.project);
    this.#cover = new Cover(view, () => {
      cover(false);
      this.#toggle.focus();
    });
    this.#readout = new Readout(
      view,
      this.#cover,
      () => listener.subject()?.text ?? null,
      (uv) => findings.spot && this.#aim({ ...findings.spot, uv }),
    );
    this.#picker = new Picker(view, {
      hovered: (uv) => {
        const point = uv ?? findings.spot?.uv;
        if (point) this.#readout.moveTo(point);
      },
      picked: (uv) => this.#moveTo(uv),
      nudged: (columns, rows) => {
        const [x, y] = this.#pixel;
        this.#moveToPixel(x + columns, y + rows);
      },
      dismissed: () => this.#close(),
    });

    this.#toggle.onclick = () => (findings.spot ? this.#close() : this.inspect({ pass: null, uv: [0.5, 0.5] }));
    this.#heatMap.onchange = () => cover(this.#heatMap.checked);
    this.#pass.onchange = () => {
      if (findings.spot) this.#aim({ ...findings.spot, pass: this.#pass.value });
      const tab = findings.probe?.answer?.tabs.find(([name]) => name === this.#pass.value)?.[1];
      if (tab) listener.project()?.show(tab);
    };
    for (const field of this.#fields) {
      field.oninput = () => {
        const [x = 0, y = 0] = this.#fields.map(({ valueAsNumber }) => Math.floor(valueAsNumber));
        if (Number.isFinite(x + y)) this.#moveToPixel(x, y);
      };
      field.onblur = () => this.#show();
    }
  }

  /** Goes to a pixel afresh, and gives its marker the keys. */
  inspect(spot: api.Spot): void {
    this.#listing.forget();
    this.#aim(spot);
    this.#readout.moveTo(spot.uv);
    this.#picker.focus();
  }

  /** The editor's text, its tab or the accepted source may have changed. */
  update(): void {
    this.#findings.update();
  }

  /** Another shader has been opened, or a material is to be lit. */
  clear(): void {
    this.#listing.forget();
    this.#findings.clear();
  }

  #close(): void {
    this.#listing.forget();
    Object.assign(this.#findings, { spot: null, variable: null, wantsHeatMap: false });
    this.#findings.update();
    this.#toggle.focus();
  }

  #aim(spot: api.Spot): void {
    this.#view.pause();
    this.#findings.spot = spot;
    this.#findings.update();
  }

  #moveTo(uv: Uv): void {
    this.#aim({ pass: this.#findings.spot?.pass ?? null, uv });
    this.#readout.moveTo(uv);
  }

  /** That of the inspected pass. */
  get #size(): [number, number] {
    return this.#findings.probe?.answer?.size ?? this.#view.pictureSize;
  }

  /** Its column, and its row from the top. */
  get #pixel(): [number, number] {
    const [u = 0, v = 0] = this.#findings.spot?.uv ?? [];
    const [width, height] = this.#size;
    return [pixelAt(u, width), height - 1 - pixelAt(v, height)];
  }

  #centreOf(x: number, y: number): Uv {
    const [width, height] = this.#size;
    const along = (at: number, side: number) => (Math.min(Math.max(at, 0), side - 1) + 0.5) / side;
    return [along(x, width), 1 - along(y, height)];
  }

  #moveToPixel(x: number, y: number): void {
    this.#moveTo(this.#centreOf(x, y));
  }

  #show(): void {
    const findings = this.#findings;
    const { spot, probe } = findings;
    if (this.#view.isLit && (spot || findings.wantsHeatMap)) this.#listener.wantsFlat();
    const source = part("source", HTMLElement);
    const label = spot ? "Stop inspecting" : "Inspect";
    if (this.#toggle.textContent !== label) this.#toggle.textContent = label;
    this.#toggle.disabled = !this.#view.bundle;
    this.#heatMap.checked = findings.wantsHeatMap;
    part("pixel-place", HTMLElement).hidden = !spot;
    part("inspect-hint", HTMLElement).hidden = !!spot || this.#view.isLit;
    part("inspect-hint", HTMLElement).textContent = `or ${this.#picker.isPointerTaken ? "Alt+click" : "click"} a pixel`;
    source.classList.toggle("has-costs", !!spot || findings.wantsHeatMap);
    source.classList.toggle("stale-values", !!spot && findings.isStale("probe"));
    source.classList.toggle("stale-costs", !!findings.cost && findings.isStale("cost"));
    for (const [axis, field] of this.#fields.entries()) {
      if (field !== document.activeElement) field.value = String(this.#pixel[axis]);
    }
    this.#showPasses(probe?.answer);
    this.#picker.mark(spot && this.#centreOf(...this.#pixel));
    const covering = this.#covering();
    if (this.#cover.show(covering)) this.#readout.showColour();
    this.#listing.update(spot ? this.#remarks() : []);
  }

  /** The menu stays through a failure, since another pass may be the way out of it. */
  #showPasses(probed: api.Probed | undefined): void {
    const menu = this.#pass;
    const passes = this.#findings.spot ? probed?.passes : [];
    const listed = [...menu.options].map(({ value }) => value);
    if (passes && !isSame(passes, listed)) {
      menu.replaceChildren(...passes.map((value) => make("option", { value }, this.#listing.titleOf(value))));
    }
    if (probed && !this.#findings.isStale("probe")) menu.value = probed.trace.pass;
    menu.hidden = menu.length < 2;
  }

  #remarks(): string[] {
    const { probe, cost, waitsForPause } = this.#findings;
    if (waitsForPause) return ["Pause the shader to see its values now."];
    if (!probe?.answer) return [probe ? `The pixel cannot be inspected: ${probe.failure}` : "Running the pixel…"];
    const lost = new Intl.ListFormat("en", { type: "disjunction" }).format(this.#view.unrepeatable);
    return [
      ...(lost ? [`It is drawn again from the first frame, so it does not have ${lost}.`] : []),
      ...(cost?.failure ? [`The cost cannot be counted: ${cost.failure}`] : []),
    ];
  }

  #covering(): Covering | null {
    const findings = this.#findings;
    const { variable, drawing, cost, waitsForPause } = findings;
    const pause = waitsForPause ? " Pause the shader to renew it." : "";
    if (variable) {
      const line = `line ${variable.line} of ${this.#listing.titleOf(variable.file)}`;
      const what = `\`${variable.name}\` as ${line} last leaves it`;
      let caption = drawing ? `This is ${what}.${pause}` : `Drawing ${what}…${pause}`;
      if (drawing?.failure) caption = `Cannot show ${what}: ${drawing.failure}`;
      return { image: drawing?.answer ?? null, caption, isStale: findings.isStale("drawing") };
    }
    if (!findings.wantsHeatMap) return null;
    let caption = cost ? `The cost cannot be counted: ${cost.failure}` : `Counting the cost…${pause}`;
    if (cost?.answer) {
      const figures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
      const [mean, peak] = [cost.answer.mean, cost.answer.peak].map(figures.format);
      caption = `This is the cost. A pixel takes the work of ${mean} additions on average, and the palest ${peak}.${pause}`;
    }
    return { image: cost?.answer?.image ?? null, caption, isStale: findings.isStale("cost") };
  }
}
