// Images, decoded as the CPU renderer decodes them.

import type { Filter, Pass, Wrap } from "./bundle.ts";

/** Its bitmap has the bottom row first. */
export interface ChannelImage {
  bitmap: ImageBitmap;
  filter: Filter;
  wrap: Wrap;
}

export type Images = Map<string, ChannelImage>;

const UNTOUCHED = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;

/** Flipping is a step of its own, because it may make a browser ignore the EXIF rotation. */
export async function decode(file: Blob): Promise<ImageBitmap> {
  const upright = await createImageBitmap(file, UNTOUCHED);
  try {
    return await createImageBitmap(upright, { ...UNTOUCHED, imageOrientation: "flipY" });
  } finally {
    upright.close();
  }
}

export async function bundledImages(pass: Pass): Promise<Images> {
  const images: Images = new Map();
  for (const { name, image } of pass.channels) {
    if (image) {
      const text = atob(image.png);
      const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
      images.set(name, { bitmap: await decode(new Blob([bytes])), filter: image.filter, wrap: image.wrap });
    }
  }
  return images;
}

export function closeAll(images: Images): void {
  for (const { bitmap } of images.values()) bitmap.close();
  images.clear();
}
