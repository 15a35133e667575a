// What the server keeps for a shader besides its drafts: its values, its dropped files, and the text of its picture.

import * as api from "./api.ts";
import { ServerAway } from "./connection.ts";
import { isSame } from "./dom.ts";
import { warn } from "./notices.ts";
import { flushOutboxes, Outbox } from "./outbox.ts";

/** Each is told the id of a shader whose values or images have changed on the server. */
const listeners: ((id: string) => void)[] = [];
/** By slot, the key of the server's copy of the image that this page shows. */
const imageKeys = new Map<string, string>();

/** By id. */
const valueChanges = new Outbox<[string, api.Chosen | null][]>(
  "screentone.unsent-values.1",
  async (id, values, keepalive) => {
    await api.keepValues(id, values, keepalive);
    for (const listener of listeners) listener(id);
  },
);
const acceptedChanges = new Outbox<api.Accepted | null>("screentone.unsent-accepted.1", api.keepAccepted);
/** By slot. */
const imageChanges = new Outbox<{ id: string; channel: string; image: api.Given | null }>(
  null,
  async (slot, { id, channel, image }) => {
    if (!image) await api.removeImage(id, channel);
    else if ("footage" in image) await api.keepFootage(id, channel, image);
    else imageKeys.set(slot, await api.keepImage(id, channel, image));
    for (const listener of listeners) listener(id);
  },
);

export function onSettingsKept(listener: (id: string) => void): void {
  listeners.push(listener);
}

/** Names one channel of one shader. */
function slotOf(id: string, channel: string): string {
  return `${channel} ${id}`;
}

/** The whole path of the server's copy of a dropped image. A browser does not tell where the original is. */
export async function keptImagePath(id: string, channel: string): Promise<string> {
  await flushOutboxes();
  const slot = slotOf(id, channel);
  const key = imageKeys.get(slot);
  if (key === undefined || imageChanges.unsent.has(slot)) {
    throw new Error(`The image on \`${channel}\` is only in this tab for now, so a command cannot read it.`);
  }
  return api.keptImagePath(key);
}

/** It is `null` if the server's copy is gone. A clip or a song stays on the server. */
async function fetchGiven({ footage, ...dropped }: api.Keyed<api.DroppedImage>): Promise<api.Given | null> {
  const { key, name, filter, wrap } = dropped;
  if (footage) {
    try {
      await api.footagePath(key);
      return { ...dropped, footage };
    } catch (error) {
      if (error instanceof ServerAway) throw error;
      return null;
    }
  }
  const content = await api.keptImage(key);
  return content.size > 0 ? { file: new File([content], name), filter, wrap } : null;
}

function setOrDelete<Value>(map: Map<string, Value>, key: string, value: Value | null): void {
  if (value === null) map.delete(key);
  else map.set(key, value);
}

export class Kept {
  readonly #id: string;
  readonly #values: Map<string, api.Chosen>;
  readonly #images = new Map<string, api.Given>();
  #accepted: api.Accepted | null;

  private constructor({ id, kept }: api.Document) {
    this.#id = id;
    this.#values = new Map(kept.values);
    for (const [name, chosen] of valueChanges.unsent.get(id) ?? []) setOrDelete(this.#values, name, chosen);
    const unsent = acceptedChanges.unsent.get(id);
    this.#accepted = unsent === undefined ? kept.accepted : unsent;
  }

  /** What the server has, with the changes that have yet to reach it. */
  static async fetch(info: api.Document): Promise<Kept> {
    const kept = new Kept(info);
    for (const [channel, dropped] of info.kept.images) {
      const { key, name } = dropped;
      const given = await fetchGiven(dropped);
      if (given) {
        kept.#images.set(channel, given);
        imageKeys.set(slotOf(info.id, channel), key);
      } else {
        warn(
          "image",
          `\`${name}\` must be dropped on \`${channel}\` again, since its copy in \`.screentone\` is gone.`,
        );
        kept.setImage(channel, null);
      }
    }
    for (const { id, channel, image } of imageChanges.unsent.values()) {
      if (id === info.id) setOrDelete(kept.#images, channel, image);
    }
    return kept;
  }

  /** By the name of the control. One that the shader no longer has stays, in case an edit brings it back. */
  get values(): ReadonlyMap<string, api.Chosen> {
    return this.#values;
  }

  /** By the name of the channel. */
  get images(): ReadonlyMap<string, api.Given> {
    return this.#images;
  }

  get accepted(): api.Accepted | null {
    return this.#accepted;
  }

  /** `null` gives the control back to its default. */
  setValue(name: string, chosen: api.Chosen | null): void {
    if (isSame(chosen, this.#values.get(name) ?? null)) return;
    setOrDelete(this.#values, name, chosen);
    const changes = new Map(valueChanges.unsent.get(this.#id)).set(name, chosen);
    valueChanges.put(this.#id, [...changes]);
  }

  clearValues(): void {
    for (const name of this.#values.keys()) this.setValue(name, null);
  }

  setImage(channel: string, image: api.Given | null): void {
    setOrDelete(this.#images, channel, image);
    imageChanges.put(slotOf(this.#id, channel), { id: this.#id, channel, image });
  }

  clearImages(): void {
    for (const channel of this.#images.keys()) this.setImage(channel, null);
  }

  setAccepted(accepted: api.Accepted | null): void {
    if (isSame(accepted, this.#accepted)) return;
    this.#accepted = accepted;
    acceptedChanges.put(this.#id, accepted);
  }

  /** Takes the values and the images of the shader that this one was saved from. */
  copyFrom(other: Kept): void {
    this.clearValues();
    this.clearImages();
    for (const [name, chosen] of other.values) this.setValue(name, chosen);
    for (const [channel, image] of other.images) this.setImage(channel, image);
  }
}
