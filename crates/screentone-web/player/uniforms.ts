// The words that a pass reads, filled as the CPU renderer fills them.

import type { Theme, Uniform, Values } from "./bundle.ts";

export interface Frame {
  width: number;
  height: number;
  time: number;
  /** As `iMouse`, in pixels; `null` until the pointer is used. */
  mouse: number[] | null;
  /** The size of picture in which the mouse's start was given. */
  startSize: [number, number];
  theme: Theme | undefined;
  values: Values;
  /** Zeros if nothing is bound. */
  sizeOf(channel: string): [number, number];
}

function numbersOf({ name, source }: Uniform, frame: Frame): number[] {
  switch (source.kind) {
    case "control":
      return frame.values.get(name) ?? [];
    case "fixed":
      return source.value;
    case "frame":
      return [Math.round(frame.time * source.rate) + source.offset];
    case "size":
      return frame.sizeOf(source.channel);
    case "aspect": {
      const [width, height] = frame.sizeOf(source.channel);
      return [width / height];
    }
    case "resolution":
      return [frame.width, frame.height, 1];
    case "time":
      return [frame.time];
    case "mouse": {
      const [width, height] = frame.startSize;
      return (
        frame.mouse ?? source.start.map((pixels, at) => pixels * (at % 2 ? frame.height / height : frame.width / width))
      );
    }
    case "date":
      return source.origin.map((part, at) => (at === 3 ? part + frame.time : part));
    case "channelResolution":
      return [0, 1, 2, 3].flatMap((index) => [...frame.sizeOf(`iChannel${index}`), 1]);
    case "accent":
    case "background":
      return frame.theme?.[source.kind].map((byte) => byte / 255) ?? [];
  }
}

export function words(uniforms: Uniform[], frame: Frame): ArrayBuffer {
  const count = uniforms.reduce((sum, uniform) => sum + uniform.length, 0);
  const buffer = new ArrayBuffer(16 * Math.max(1, Math.ceil(count / 4)));
  const [floats, integers] = [new Float32Array(buffer), new Uint32Array(buffer)];
  let at = 0;
  for (const uniform of uniforms) {
    (uniform.scalar === "float" ? floats : integers).set(numbersOf(uniform, frame).slice(0, uniform.length), at);
    at += uniform.length;
  }
  return buffer;
}
