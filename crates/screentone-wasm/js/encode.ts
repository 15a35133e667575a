// Writes any JavaScript value as JSON, in bounded time and without running its getters or `toJSON`. What JSON
// cannot carry becomes a stand-in, which `opaque.rs` in the material crate reads. So every error is Rust's.

/** From `limits` in `operations.rs`. */
export interface Limits {
  levels: number;
  /** A string is cut to this many UTF-16 units, which is still too long to be accepted. */
  units: number;
  /** The cost of a container or a member, where a number in an array costs 1. */
  weight: number;
  /** The most that an argument may cost. */
  material: number;
  scene: number;
}

/** Small containers on the top two levels are always kept, so that their members are checked in order. */
const KEPT = { levels: 2, size: 16 };
const LONE_SURROGATES = /\p{Cs}/gu;

const standIn = (kind: string, detail: string | number): string => JSON.stringify({ [`\0${kind}`]: detail });

/** Writes one argument. */
export class Encoder {
  readonly #limits: Limits;
  readonly #originals: Map<string, string>;
  readonly #ancestors: object[] = [];
  /** Listing the keys of a huge object is slow, so it is done once however often the object appears. */
  readonly #oversized = new Map<object, string>();
  #left: number;

  /** `originals` gains each string that had a lone surrogate, under what was sent for it. */
  constructor(limits: Limits, budget: number, originals: Map<string, string>) {
    this.#limits = limits;
    this.#left = budget;
    this.#originals = originals;
  }

  write(value: unknown): string {
    switch (typeof value) {
      case "number":
        if (!Number.isFinite(value)) return this.#standIn("number", String(value));
        return Object.is(value, -0) ? "-0.0" : String(value);
      case "boolean":
        return String(value);
      case "string":
        return this.#text(value);
      case "object":
        return value === null ? "null" : this.#container(value);
      default:
        return this.#standIn("other", value === undefined ? "undefined" : `a ${typeof value}`);
    }
  }

  #standIn(kind: string, detail: string | number): string {
    this.#left -= 2 * this.#limits.weight;
    return standIn(kind, detail);
  }

  #text(text: string): string {
    const kept = text.slice(0, this.#limits.units);
    // U+FFFD is as long as a lone surrogate in both UTF-16 and UTF-8, and is as foreign to the language.
    const sent = kept.replace(LONE_SURROGATES, "\ufffd");
    if (sent !== kept) this.#originals.set(sent, kept);
    this.#left -= Math.floor(sent.length / this.#limits.weight);
    return JSON.stringify(sent);
  }

  #container(value: object): string {
    if (this.#ancestors.includes(value)) return this.#standIn("cycle", 0);
    this.#ancestors.push(value);
    try {
      return this.#oversized.get(value) ?? this.#contents(value);
    } catch {
      // Only a proxy can throw when it is looked at.
      return this.#standIn("other", "an object that cannot be read");
    } finally {
      this.#ancestors.pop();
    }
  }

  #contents(value: object): string {
    const isArray = Array.isArray(value);
    if (!isArray && !isPlain(value)) return this.#standIn("other", kindOf(value));
    const keys = isArray ? null : Reflect.ownKeys(value);
    const size = (keys ?? (value as unknown[])).length;
    const { weight, levels } = this.#limits;
    const depth = this.#ancestors.length;
    const cost = weight + size * (keys ? weight : 1);
    const isKept = depth <= KEPT.levels && size <= KEPT.size;
    const tooLarge = () => this.#standIn(keys ? "object" : "array", size);
    if (depth > levels) return tooLarge();
    if (cost > this.#left && !isKept) {
      if (size > KEPT.size) this.#oversized.set(value, standIn(keys ? "object" : "array", size));
      return tooLarge();
    }
    this.#left -= cost;

    const parts: string[] = [];
    for (let at = 0; at < size; at++) {
      const key = keys?.[at] ?? at;
      const property = Object.getOwnPropertyDescriptor(value, key);
      if (!property) return this.#standIn("other", keys ? "an object that cannot be read" : "an array with holes");
      const member = "value" in property ? this.write(property.value) : this.#standIn("other", "a getter or setter");
      parts.push(keys ? `${this.#text(String(key))}:${member}` : member);
      if (this.#left < 0 && !isKept) return tooLarge();
    }
    return keys ? `{${parts.join()}}` : `[${parts.join()}]`;
  }
}

/** Whether it inherits nothing but `Object.prototype`, which may be another frame's. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return !prototype || (!Object.getPrototypeOf(prototype) && Object.hasOwn(prototype, "isPrototypeOf"));
}

function kindOf(value: object): string {
  const name: unknown = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value), "constructor")?.value?.name;
  return typeof name === "string" && /^[\w$]{1,40}$/.test(name) ? `an instance of ${name}` : "an object that inherits";
}
