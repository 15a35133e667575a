// Tells the playback what the channels have been given, and how the server would join it.

import * as api from "./api.ts";
import type { Channels } from "./channels.ts";
import type { Join, Playback } from "./playback.ts";
import type { Takeaway } from "./takeaway.ts";

/** Gives the function to call when the channels may have changed. It calls `changed` each time that it has acted. */
export function followChannels(
  channels: Channels,
  playback: Playback,
  takeaway: Takeaway,
  changed: () => void,
): () => Promise<void> {
  let join: Join | null = null;
  /** The files that `join` is of, or that the server has been asked about. */
  let joinIsFor = "";
  const play = () => {
    playback.play(channels.footage, join);
    changed();
  };
  return async () => {
    const { joined } = channels;
    const files = joined ? JSON.stringify([joined, takeaway.imageKeys().sort()]) : "";
    const isNew = files !== joinIsFor;
    joinIsFor = files;
    if (isNew) join = null;
    play();
    if (!joined || !isNew) return;
    try {
      // A position that the user has set would take the place of the join.
      const picture = { ...takeaway.picture([1, 1], false), values: [], texts: [], images: await takeaway.images() };
      const [first, second] = await api.spans(picture);
      if (files !== joinIsFor || !first || !second) return;
      join = { channels: joined, spans: [first, second] };
      play();
    } catch (error) {
      if (files === joinIsFor) joinIsFor = "";
      throw error;
    }
  };
}
