// A material's maps, and which of them the user wants to see alone.

import type { Bundle, Pass } from "../../player/bundle.ts";
import type { Playable } from "../api.ts";

const STORAGE_KEY = "screentone.map";
/** It only packs other maps, so it is not offered. */
const PACKED = "orm";

/** A bundle whose picture may be one of a material's maps. */
export interface MappedBundle extends Bundle {
  /** The pass that draws each map, by name. There are none unless it is a material with more than a colour. */
  maps: Map<string, Pass>;
  /** The map that is shown alone. Without one, the picture is the colour, and a material with maps is lit over it. */
  map: string | null;
}

/** A map that an edit has removed gives way to the lit view, and comes back if the edit is undone. */
export function mapped({ bundle, maps: passes }: Playable, wanted: string | null): MappedBundle {
  const maps = new Map(passes);
  const pass = maps.get(wanted ?? "");
  return { ...bundle, image: pass ?? bundle.image, maps, map: pass ? wanted : null };
}

export function offeredMaps({ maps }: MappedBundle): string[] {
  return [...maps.keys()].filter((map) => map !== PACKED);
}

export function titleOf(name: string): string {
  return name === "color" ? "Colour" : name.charAt(0).toUpperCase() + name.slice(1);
}

/** The map that was last chosen for this shader. */
export function rememberedMap(id: string): string | null {
  return localStorage.getItem(`${STORAGE_KEY}.${id}`);
}

export function rememberMap(id: string, map: string | null): void {
  if (map === null) localStorage.removeItem(`${STORAGE_KEY}.${id}`);
  else localStorage.setItem(`${STORAGE_KEY}.${id}`, map);
}
