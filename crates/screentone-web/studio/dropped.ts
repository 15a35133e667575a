// What the user gives a channel: a picture, which the page holds, or a clip or a song, which the server does.

import * as api from "./api.ts";
import { messageOf } from "./dom.ts";
import type { Kept } from "./kept.ts";
import { warn } from "./notices.ts";
import { flushOutboxes } from "./outbox.ts";
import { type Decoded, isPlainPhoto, previewOf, readPhoto } from "./photos.ts";

/** The server's limits for what it keeps. */
const MAX_IMAGE_BYTES = 256 << 20;
const MAX_FOOTAGE_BYTES = 8 * 2 ** 30;
/** A copy that takes longer than this is announced. */
const PATIENCE_MS = 400;

type ReadFootage = api.Uploaded & { name: string; preview: Blob | undefined };

/** A file that is ready to be bound. A song has no preview. */
export type Read = (Decoded & { file: File }) | ReadFootage;

/** One that is bound, with the address of its preview. */
export type Dropped = Read & api.Style & { url: string | undefined };

export function nameOf(read: Read): string {
  return "file" in read ? read.file.name : read.name;
}

/** Its name, and for a clip or a song what it is like. */
export function describe(read: Read): string {
  if ("file" in read) return read.file.name;
  const { length, frames } = read.footage;
  const picture = frames ? [frames.size.join("×"), `${Number(frames.fps.toFixed(2))} fps`] : [];
  return [read.name, `${Number(length.toFixed(2))} s`, ...picture].join(", ");
}

/** What is kept of it. */
export function givenOf(dropped: Dropped): api.Given {
  const { filter, wrap } = dropped;
  if ("file" in dropped) return { file: dropped.file, filter, wrap };
  return { key: dropped.key, name: dropped.name, footage: dropped.footage, filter, wrap };
}

/** It throws an error that names the file. */
export async function readDropped(original: File): Promise<Read> {
  const uploaded = (await isPlainPhoto(original)) ? null : await upload(original);
  if (uploaded) return withPreview({ ...uploaded, name: original.name });
  if (original.size > MAX_IMAGE_BYTES) throw new Error(`\`${original.name}\` is larger than the limit of 256 MiB.`);
  // The file on disk may change or go, and what is kept and exported must be what is shown.
  const file = new File([await original.arrayBuffer()], original.name);
  return { ...(await readPhoto(file)), file };
}

async function upload(file: File): Promise<api.Uploaded | null> {
  if (file.size > MAX_FOOTAGE_BYTES) throw new Error(`\`${file.name}\` is larger than the limit of 8 GiB.`);
  // A removal that is still on its way could take the new copy of the same file.
  await flushOutboxes();
  let notice: HTMLElement | undefined;
  const timer = window.setTimeout(() => {
    notice = Object.assign(warn(`copy ${file.name}`, `Copying \`${file.name}\`…`), { role: "status" });
  }, PATIENCE_MS);
  try {
    return await api.uploadFootage(file);
  } finally {
    clearTimeout(timer);
    notice?.remove();
  }
}

/** A clip that cannot be decoded goes without, and playing it tells the user why. */
async function withPreview(footage: Omit<ReadFootage, "preview">): Promise<ReadFootage> {
  const reader = { key: footage.key, name: footage.name, channel: "" };
  const first = footage.footage.frames && (await api.footageImage(reader, 0).catch(() => null));
  return { ...footage, preview: first ? await previewOf(first.texels, first.sides) : undefined };
}

/** Frees what was read for a channel that did not take it. */
export function abandon(read: Read): void {
  if ("file" in read) read.texels.close?.();
  else api.releaseFootage(read.key).catch((error) => warn("footage", messageOf(error)));
}

/** An earlier release kept an animation as an image. It becomes a clip, which is what a command would read. */
async function upgrade(kept: Kept, channel: string, photo: api.Photo): Promise<api.Given> {
  const { file, filter, wrap } = photo;
  if (!/\.(gif|a?png|webp)$/i.test(file.name) || (await isPlainPhoto(file))) return photo;
  const uploaded = await upload(file).catch(() => null);
  if (!uploaded) return photo;
  const dropped = { ...uploaded, name: file.name, filter, wrap };
  kept.setImage(channel, dropped);
  return dropped;
}

/** Makes ready what was kept for a shader. An image that can no longer be read is left out, with a notice. */
export async function readKept(kept: Kept): Promise<[string, Read & api.Style][]> {
  const all: [string, Read & api.Style][] = [];
  for (const [channel, stored] of [...kept.images]) {
    const given = "file" in stored ? await upgrade(kept, channel, stored) : stored;
    if ("footage" in given) {
      all.push([channel, { ...given, ...(await withPreview(given)) }]);
      continue;
    }
    const read = await readPhoto(given.file).catch(() => null);
    if (read) all.push([channel, { ...given, ...read }]);
    else warn("image", `\`${given.file.name}\` can no longer be read. Drop it on \`${channel}\` again.`);
  }
  return all;
}
