// What samplers read: images, decoded as the CPU renderer decodes them, and their textures.

import type { Bundle, Pass, Sampling } from "./bundle.ts";
import { GL } from "./gl.ts";

export type Filter = "nearest" | "linear" | "mipmap";
export type Wrap = "clamp" | "repeat" | "mirror";

/** What a sampler reads. It is uploaded again whenever it is another object. */
export interface Feed {
  /** As `iChannelResolution` has it. */
  size: number[];
  sampling: Sampling;
  /** RGBA bytes, from the bottom row of the first layer; or the texture of a buffer. */
  texels: ImageBitmap | Uint8Array | WebGLTexture;
}

export interface ImageFeed extends Feed {
  texels: ImageBitmap;
}

/** By the name of the channel. */
export type Images = Map<string, ImageFeed>;

const UNTOUCHED = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;

export function samplingOf(filter: Filter, wrap: Wrap): Sampling {
  return [
    filter === "nearest" ? GL.NEAREST : GL.LINEAR,
    { nearest: GL.NEAREST, linear: GL.LINEAR, mipmap: GL.LINEAR_MIPMAP_LINEAR }[filter],
    { clamp: GL.CLAMP_TO_EDGE, repeat: GL.REPEAT, mirror: GL.MIRRORED_REPEAT }[wrap],
  ];
}

/** Flipping is a step of its own, because it may make a browser ignore the EXIF rotation. */
export async function decode(file: Blob): Promise<ImageBitmap> {
  const upright = await createImageBitmap(file, UNTOUCHED);
  try {
    return await createImageBitmap(upright, { ...UNTOUCHED, imageOrientation: "flipY" });
  } finally {
    upright.close();
  }
}

export async function bundledImages(pass: Pass, all: Bundle["images"]): Promise<Images> {
  const images: Images = new Map();
  for (const { name, shape, image, sampling } of pass.channels) {
    const { png, layers = 1 } = all[image ?? -1] ?? {};
    if (!png || !sampling) continue;
    const text = atob(png);
    const texels = await decode(new Blob([new Uint8Array(text.length).map((_, at) => text.charCodeAt(at))]));
    images.set(name, { size: [texels.width, texels.height / layers, shape === "cube" ? 1 : layers], sampling, texels });
  }
  return images;
}

/** Gives the texture that is bound to `target` its texels, unless it is a buffer's, and its mip levels. */
export function upload(gl: WebGL2RenderingContext, target: GLenum, feed: Feed): void {
  const [width = 0, height = 0, depth = 0] = feed.size;
  // The calls take bytes and bitmaps alike, which their types cannot say at once.
  const texels = feed.texels as ImageBitmap;
  if (target === GL.TEXTURE_3D) {
    gl.texImage3D(target, 0, GL.RGBA, width, height, depth, 0, GL.RGBA, GL.UNSIGNED_BYTE, texels);
  } else if (!(feed.texels instanceof WebGLTexture)) {
    const isCube = target === GL.TEXTURE_CUBE_MAP;
    // The last to go leaves no rows skipped.
    for (let face = isCube ? 5 : 0; face >= 0; face--) {
      const side = isCube ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
      gl.pixelStorei(GL.UNPACK_SKIP_ROWS, face * height);
      gl.texImage2D(side, 0, GL.RGBA, width, height, 0, GL.RGBA, GL.UNSIGNED_BYTE, texels);
    }
  }
  if (levelsOf(feed) > 1) gl.generateMipmap(target);
}

export function levelsOf({ size, sampling: [, minify] }: Feed): number {
  return minify > GL.LINEAR ? 32 - Math.clz32(Math.max(...size)) : 1;
}
