// A material, lit on a shape. It lies over the view, whose own picture, clock and values go on beneath, and it follows
// each of that one's frames. It has a WebGL context of its own, which is made when a material first needs it.

import { Surface } from "../../player/surface.ts";
import { coalesced, make, messageOf } from "../dom.ts";
import { dismiss, warn } from "../notices.ts";
import type { StudioView } from "../view.ts";
import { Baker } from "./baker.ts";
import { Shading, type Shape } from "./shading.ts";
import { Turntable } from "./turntable.ts";

/** The middle of a sphere magnifies its maps, so those of a still picture have more texels than it has pixels. */
const STILL_DETAIL = 1.5;
const MAX_MAP_SIDE = 2048;
const MAX_PIXELS = 2048 ** 2;

export class Lit {
  readonly #view: StudioView;
  readonly #element = make("div", { id: "lit", role: "application", tabIndex: 0 });
  readonly #turntable = new Turntable(this.#element, () => this.#request());
  readonly #draw = coalesced(() => this.#drawFrame());
  #surface: Surface | null = null;
  /** These are lost with the context. */
  #parts: { baker: Baker; shading: Shading } | null = null;
  #shape: Shape;
  /** Whether the view has drawn a frame since the maps were baked. Turning the shape bakes nothing. */
  #isStale = true;

  constructor(view: StudioView, shape: Shape) {
    this.#view = view;
    this.#shape = shape;
    this.shape = shape;
    this.#element.title = "Drag to turn it, and double-click to put it back.";
    view.addEventListener("frame", () => {
      this.#isStale = true;
      this.#request();
    });
  }

  get shape(): Shape {
    return this.#shape;
  }

  set shape(shape: Shape) {
    this.#shape = shape;
    this.#element.ariaLabel = `The material, lit on a ${shape}. Arrow keys turn it, and Home puts it back.`;
    this.#turntable.place(shape);
    this.#request();
  }

  /** Follows the view's bundle. */
  update(): void {
    if (this.#view.isLit) {
      if (!this.#element.isConnected) this.#view.prepend(this.#element);
      return;
    }
    this.#element.remove();
    // What the canvas holds must not be seen again in the place of another material.
    delete this.#element.dataset.drawn;
    this.#parts?.baker.release();
    dismiss("lit");
  }

  #request(): void {
    if (!this.#view.isLit) return;
    this.#element.ariaBusy = "true";
    this.#draw().then(
      () => {
        this.#element.ariaBusy = "false";
      },
      (error) => warn("lit", `The material cannot be lit. ${messageOf(error)}`),
    );
  }

  #open(): Surface {
    const surface = new Surface();
    this.#element.append(surface.canvas);
    surface.listeners.add({
      lost: () => {
        this.#parts?.baker.release();
        this.#parts = null;
        this.#isStale = true;
      },
      restored: () => this.#request(),
    });
    return surface;
  }

  async #drawFrame(): Promise<void> {
    const view = this.#view;
    const { bundle } = view;
    if (!bundle || !view.isLit) return;
    this.#surface ??= this.#open();
    const surface = this.#surface;
    const { gl } = surface;
    if (!surface.maxSide) throw new Error("This browser gives no second WebGL2 context.");
    if (!gl || gl.isContextLost()) return;
    this.#parts ??= { baker: new Baker(surface, gl), shading: new Shading(gl) };
    const parts = this.#parts;
    await parts.baker.load(bundle);
    // Another bundle, or another context, brings a frame of its own.
    if (view.bundle !== bundle || this.#parts !== parts) return;

    if (this.#isStale) parts.baker.bake(view, this.#mapSize());
    this.#isStale = false;
    const [width, height] = this.#canvasSize(surface.maxSide);
    if (surface.canvas.width !== width || surface.canvas.height !== height) {
      Object.assign(surface.canvas, { width, height });
    }
    parts.shading.draw(parts.baker.textures, {
      shape: this.#shape,
      turn: this.#turntable.matrix,
      size: [width, height],
      aspect: parts.baker.aspect,
      tiles: view.tiles,
    });
    this.#element.dataset.drawn = "";
    dismiss("lit");
    await surface.finished();
  }

  #mapSize(): [number, number] {
    const { pictureSize, isPlaying } = this.#view;
    return scaled(pictureSize, Math.min(isPlaying ? 1 : STILL_DETAIL, MAX_MAP_SIDE / Math.max(...pictureSize)));
  }

  #canvasSize(maxSide: number): [number, number] {
    const { clientWidth: width, clientHeight: height } = this.#view;
    const fitting = [maxSide / width, maxSide / height, Math.sqrt(MAX_PIXELS / (width * height))];
    return scaled([width, height], Math.min(devicePixelRatio, ...fitting));
  }
}

function scaled(size: [number, number], scale: number): [number, number] {
  return size.map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
}
