// What plays beside a view: the clips, sounds, canvases and cameras that its samplers read, and its Sound pass.
//
// The studio makes one for its view, which lasts through every change of bundle:
//
//   const live = new Live(view, (message) => showError(message));
//   live.bind("iChannel0", video);  // It may also be an <audio>, a canvas or a MediaStream, and null unbinds.
//   live.sound.isOn = true;         // This plays `bundle.sound`, if there is one.
//
// Making it is enough to give Shadertoy's sound channels their moving stand-in. Whoever binds a medium also plays,
// pauses and seeks it. A view that plays reads it in every frame, and a paused one is drawn again when the medium has
// loaded or sought. The Sound pass follows the view's own play, pause and time with no further call.

import { Analyser, standIn } from "./analyser.ts";
import { type Bundle, type Channel, passesOf, type Sampling, type SoundLayout } from "./bundle.ts";
import { messageOf } from "./dom.ts";
import { GL } from "./gl.ts";
import type { Feed } from "./images.ts";
import { LiveTexture } from "./live-texture.ts";
import { type LiveSource, Medium } from "./medium.ts";
import type { FeedOf, Scene } from "./pipeline.ts";
import { SoundPass } from "./sound-pass.ts";
import type { ScreentoneView } from "./view.ts";

export interface BindOptions {
  /** It takes the place of the channel's own. */
  sampling?: Sampling;
}

interface Binding extends BindOptions {
  medium: Medium;
  picture: LiveTexture;
  /** By the JSON of the layout, since passes may listen in different ways. */
  listeners: Map<string, { analyser: Analyser; texture: LiveTexture }>;
}

const LINEAR_CLAMPED: Sampling = [GL.LINEAR, GL.LINEAR, GL.CLAMP_TO_EDGE];
const SHADERTOY: SoundLayout = { layout: "analyser" };
/** On the muted site, the time of a channel of music is this far ahead of the shader's. */
const STAND_IN_LEAD = 10;

function isBindable({ shape, kind }: Channel): boolean {
  return shape === "flat" && kind === "image";
}

/** The channels of every pass that can read a live source. */
export function bindableChannels(bundle: Bundle): Channel[] {
  return passesOf(bundle).flatMap(({ channels }) => channels.filter(isBindable));
}

export class Live {
  readonly sound: SoundPass;
  /** It is called when `isMoving` may have changed, or the sound has turned itself off. */
  onchange?: () => void;
  readonly #view: ScreentoneView;
  readonly #report: (message: string) => void;
  readonly #bindings = new Map<string, Binding>();
  readonly #standIn = new LiveTexture();

  /** `report` is told why a source cannot be read, or the Sound pass cannot be played. The picture goes on without. */
  constructor(view: ScreentoneView, report: (message: string) => void) {
    this.#view = view;
    this.#report = report;
    this.sound = new SoundPass(view, (message) => {
      report(message);
      this.onchange?.();
    });
    view.startFrame = (gl, scene) => this.#startFrame(gl, scene);
  }

  /** Makes the samplers of this name read a source, in every pass. A name that the bundle lacks waits for another. */
  bind(name: string, source: LiveSource | null, options: BindOptions = {}): void {
    const old = this.#bindings.get(name);
    old?.medium.release();
    old?.picture.release();
    for (const { texture } of old?.listeners.values() ?? []) texture.release();
    this.#bindings.delete(name);
    if (source) {
      const medium = new Medium(source, {
        hasMoved: () => this.#redraw(),
        mayHaveToggled: () => this.onchange?.(),
        failed: (reason) => this.#report(`The input of ${name} ${reason}`),
      });
      this.#bindings.set(name, { ...options, medium, picture: new LiveTexture(), listeners: new Map() });
    }
    this.#redraw();
  }

  /** Whether playing the view is of use even if its shader reads no clock. */
  get isMoving(): boolean {
    const { bundle } = this.#view;
    const moves = ({ name, sound }: Channel) =>
      this.#bindings.get(name)?.medium.isPlaying ?? sound?.layout === "analyser";
    return !!bundle && bindableChannels(bundle).some(moves);
  }

  /** Unbinds every source, and turns the sound off. It can be used again afterwards. */
  release(): void {
    for (const name of [...this.#bindings.keys()]) this.bind(name, null);
    this.#standIn.release();
    this.sound.isOn = false;
  }

  #redraw(): void {
    this.#view.time += 0;
  }

  #startFrame(gl: WebGL2RenderingContext, scene: Scene): FeedOf {
    this.sound.follow(scene);
    // A source is read once, however many passes and steps are drawn together.
    const feeds = new Map<Channel, Feed | undefined>();
    return (channel, still, time) => {
      if (!isBindable(channel)) return still;
      const binding = this.#bindings.get(channel.name);
      if (binding && !feeds.has(channel)) feeds.set(channel, this.#read(gl, channel, binding));
      if (binding) return feeds.get(channel) ?? still;
      // A channel that listens may have been given a picture instead, which then has another size.
      if (channel.sound?.layout !== "analyser" || `${still?.size}` !== "512,2,1") return still;
      const texels = this.#standIn.ofLevels(gl, standIn(time));
      return { size: [512, 2, 1, STAND_IN_LEAD + time], sampling: channel.sampling ?? LINEAR_CLAMPED, texels };
    };
  }

  #read(gl: WebGL2RenderingContext, channel: Channel, binding: Binding): Feed | undefined {
    const { medium, listeners } = binding;
    if (!medium.isReadable) return undefined;
    const namesakes = bindableChannels(this.#view.bundle as Bundle).filter(({ name }) => name === channel.name);
    const listens = channel.sound ? medium.hasSound : !medium.picture;
    // Where a name stands for a sound in one pass and a picture in another, each takes only its own kind.
    if (listens !== !!channel.sound && namesakes.some(({ sound }) => !!sound === listens)) return undefined;
    const own = listens === !!channel.sound ? channel.sampling : null;
    const sampling = binding.sampling ?? own ?? LINEAR_CLAMPED;
    try {
      if (!listens) {
        const { picture, size } = medium;
        if (!picture || size.includes(0)) return undefined;
        const texels = medium.isBetweenFrames
          ? binding.picture.last
          : binding.picture.ofPicture(gl, picture, size, sampling);
        if (!texels) return undefined;
        return { size: [...size, 1, medium.position], sampling, texels };
      }
      const layout = channel.sound ?? SHADERTOY;
      const key = JSON.stringify(layout);
      const listener = listeners.get(key) ?? { analyser: new Analyser(layout), texture: new LiveTexture() };
      listeners.set(key, listener);
      const levels = listener.analyser.levels(medium.hear());
      const texels = listener.texture.ofLevels(gl, levels);
      return { size: [...levels.size, 1, medium.position], sampling, texels };
    } catch (error) {
      medium.fail(error instanceof DOMException && error.name === "SecurityError" ? null : messageOf(error));
      return undefined;
    }
  }
}
