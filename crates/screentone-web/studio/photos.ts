// Reading a file that the user has dropped, as the command line would read it.

import type { Image } from "../player/bundle.ts";
import { blobOf, decode, sidesOf, type Texels, texelsOf } from "../player/images.ts";
import * as api from "./api.ts";
import { make } from "./dom.ts";

/** How a PNG, a JPEG and a WebP start. A browser reads these as the CPU renderer does, and the server reads the rest. */
const BROWSER_SIGNATURES = /^(\x89PNG|\xff\xd8|RIFF.{4}WEBP)/s;
const SIGNATURE_BYTES = 12;
/** How far into a PNG or a WebP the chunk that makes it an animation is looked for. */
const HEAD_BYTES = 1 << 20;
const PREVIEW_SIDE = 128;

export interface Decoded {
  texels: Texels;
  sides: [number, number];
  /** A file that an `img` can show. */
  preview: Blob;
}

/** Whether a file is a PNG, a JPEG or a WebP that does not move. Of any other, only the server can tell. */
export async function isPlainPhoto(file: File): Promise<boolean> {
  const head = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  if (!BROWSER_SIGNATURES.test(String.fromCharCode(...head.subarray(0, SIGNATURE_BYTES)))) return false;
  return !/acTL|ANIM/.test(new TextDecoder("latin1").decode(head));
}

/** It throws an error that names the file. */
export async function readPhoto(file: File): Promise<Decoded> {
  const signature = new Uint8Array(await file.slice(0, SIGNATURE_BYTES).arrayBuffer());
  if (BROWSER_SIGNATURES.test(String.fromCharCode(...signature))) {
    const bitmap = await decode(file).catch(() => null);
    if (!bitmap) throw new Error(`\`${file.name}\` is damaged, or of a kind that cannot be read.`);
    return { texels: bitmap, sides: [bitmap.width, bitmap.height], preview: file };
  }
  const image = await api.decode(file);
  const texels = await texelsOf(image);
  const sides = sidesOf(image, texels);
  const preview = texels instanceof Uint16Array ? await previewOf(texels, sides) : blobOf(fileOf(image) ?? "");
  return { texels, sides, preview };
}

/** The first file of a bundle's image, in Base64. An image of floats has none. */
export function fileOf(image: Image): string | undefined {
  if ("file" in image) return image.file;
  return "parts" in image ? image.parts[0]?.file : undefined;
}

/** A 16-bit float has a sign, five bits of exponent and ten of fraction. Those too small for a byte need not be exact. */
function byteOfHalf(half: number): number {
  return half >> 15 ? 0 : 255 * 2 ** ((half >> 10) - 15) * (1 + (half & 1023) / 1024);
}

/** A small picture of texels, which are bytes or 16-bit floats. */
export function previewOf(texels: Uint8Array | Uint16Array, [width, height]: [number, number]): Promise<Blob> {
  const stride = Math.ceil(Math.max(width, height) / PREVIEW_SIDE);
  const small = new ImageData(Math.ceil(width / stride), Math.ceil(height / stride));
  for (let y = 0; y < small.height; y++) {
    for (let x = 0; x < small.width; x++) {
      const start = 4 * ((height - 1 - y * stride) * width + x * stride);
      const texel = [...texels.subarray(start, start + 4)];
      small.data.set(texels instanceof Uint16Array ? texel.map(byteOfHalf) : texel, 4 * (y * small.width + x));
    }
  }
  const canvas = make("canvas", { width: small.width, height: small.height });
  canvas.getContext("2d")?.putImageData(small, 0, 0);
  return new Promise((resolve) => canvas.toBlob((blob) => resolve(blob ?? new Blob())));
}
