// What samplers read: images, decoded as the CPU renderer decodes them, and their textures.

import type { Drawing, Image, Pass, Sampling } from "./bundle.ts";
import { make } from "./dom.ts";
import { GL } from "./gl.ts";

export type Filter = "nearest" | "linear" | "mipmap";
export type Wrap = "clamp" | "repeat" | "mirror";

/** What a sampler reads. It is uploaded again whenever it is another object. */
export interface Feed {
  /** As `iChannelResolution` has it. One that plays adds its position in seconds, for `iChannelTime`. */
  size: number[];
  sampling: Sampling;
  /** RGBA, from the bottom row of the first layer; or the texture of a buffer. */
  texels: Texels | Uint8Array | WebGLTexture;
}

/** An image of floats has them as halves, and nothing to close. */
export type Texels = ImageBitmap | (Uint16Array & { close?: undefined });

export interface ImageFeed extends Feed {
  texels: Texels | (Uint8Array & { close?: undefined });
}

/** By the name of the channel. */
export type Images = Map<string, ImageFeed>;

const UNTOUCHED = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
const FLIPPED = { premultiplyAlpha: "none", colorSpaceConversion: "none", imageOrientation: "flipY" } as const;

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
    return await createImageBitmap(upright, FLIPPED);
  } finally {
    upright.close();
  }
}

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

export function blobOf(base64: string): Blob {
  return new Blob([bytesOf(base64)]);
}

/** A photo that is turned or flipped, or the faces of a cube, put in their places. */
async function drawn({ size: [width, height], parts }: Drawing): Promise<HTMLCanvasElement> {
  const canvas = make("canvas", { width, height });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  for (const { file, transform } of parts) {
    pen.setTransform(...transform);
    pen.drawImage(await createImageBitmap(blobOf(file)), 0, 0);
  }
  return canvas;
}

export async function texelsOf(image: Image): Promise<Texels> {
  // Version 2 calls the file `png`.
  const { png, file = png, halves } = image as { png?: string; file?: string; halves?: string };
  if (halves) return new Uint16Array(bytesOf(halves).buffer);
  return createImageBitmap(file ? blobOf(file) : await drawn(image as Drawing), FLIPPED);
}

/** The width and height of all the layers together. Only a whole file leaves them to its bitmap. */
export function sidesOf(image: Image, texels: Texels): [number, number] {
  return (image as Partial<Drawing>).size ?? [(texels as ImageBitmap).width, (texels as ImageBitmap).height];
}

export async function bundledImages(pass: Pass, all: Image[]): Promise<Images> {
  const images: Images = new Map();
  for (const { name, shape, image, sampling } of pass.channels) {
    const bundled = all[image ?? -1];
    if (!bundled || !sampling) continue;
    const { layers } = bundled;
    const texels = await texelsOf(bundled);
    const [width, height] = sidesOf(bundled, texels);
    images.set(name, { size: [width, height / layers, shape === "cube" ? 1 : layers], sampling, texels });
  }
  return images;
}

/** Gives the texture that is bound to `target` its texels, unless it is a buffer's, and its mip levels. */
export function upload(gl: WebGL2RenderingContext, target: GLenum, feed: Feed): void {
  const [width, height, depth] = feed.size as [number, number, number];
  // The calls take bytes and bitmaps alike, which their types cannot say at once.
  const texels = feed.texels as ImageBitmap;
  const [format, type] = feed.texels instanceof Uint16Array ? [GL.RGBA16F, GL.HALF_FLOAT] : [GL.RGBA, GL.UNSIGNED_BYTE];
  if (target === GL.TEXTURE_3D) {
    gl.texImage3D(target, 0, format, width, height, depth, 0, GL.RGBA, type, texels);
  } else if (!(feed.texels instanceof WebGLTexture)) {
    const isCube = target === GL.TEXTURE_CUBE_MAP;
    // The last to go leaves no rows skipped.
    for (let face = isCube ? 5 : 0; face >= 0; face--) {
      const side = isCube ? GL.TEXTURE_CUBE_MAP_POSITIVE_X + face : target;
      gl.pixelStorei(GL.UNPACK_SKIP_ROWS, face * height);
      gl.texImage2D(side, 0, format, width, height, 0, GL.RGBA, type, texels);
    }
  }
  // A GPU that cannot filter floats cannot make their levels either, and the pipeline has drawn them.
  if (hasLevels(feed) && (filtersFloats(gl) || !(feed.texels instanceof WebGLTexture))) gl.generateMipmap(target);
}

/** Asking also switches it on. */
export function filtersFloats(gl: WebGL2RenderingContext): boolean {
  return !!gl.getExtension("OES_texture_float_linear");
}

export function hasLevels({ sampling: [, minify] }: Feed): boolean {
  return minify > GL.LINEAR;
}

/** How many mip levels an image of this size has, if it has any. */
export function levelsOf(size: number[]): number {
  return 32 - Math.clz32(Math.max(...size.slice(0, 3)));
}
