// Calls into the WebAssembly. `src/lib.rs` is the other side.

import { Encoder, type Limits } from "./encode.ts";
import { type ErrorData, thrown } from "./errors.ts";

type Operation = "compile" | "bundle" | "validate" | "lower" | "evaluate" | "prepare";

interface Exports {
  memory: WebAssembly.Memory;
  screentone_reserve(length: number): number;
  screentone_call(): number;
  screentone_answer(): number;
}

/** WebAssembly's memory never shrinks, so an instance that a large scene has grown past this is dropped. */
const KEPT_BYTES = 32 << 20;

let compiled: WebAssembly.Module | undefined;
let idle: Exports | undefined;
let limits: Limits | undefined;

/** Node 20 lacks `Uint8Array.fromHex`. */
function fromHex(hex: string): Uint8Array<ArrayBuffer> {
  const digit = (code: number) => code - (code < 97 ? 48 : 87);
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) {
    bytes[at] = 16 * digit(hex.charCodeAt(2 * at)) + digit(hex.charCodeAt(2 * at + 1));
  }
  return bytes;
}

/** Compiles on first use. Chromium allows that on its main thread for a module of up to 8 MB. */
function exchange(request: string): { value: unknown } | { error: ErrorData } {
  compiled ??= new WebAssembly.Module(fromHex(WASM_HEX));
  const wasm = idle ?? (new WebAssembly.Instance(compiled).exports as unknown as Exports);
  // An instance that does not finish its call is never used again.
  idle = undefined;
  const view = (address: number, length: number) => new Uint8Array(wasm.memory.buffer, address >>> 0, length);
  const encoded = new TextEncoder().encode(request);
  view(wasm.screentone_reserve(encoded.length), encoded.length).set(encoded);
  const length = wasm.screentone_call();
  const answer = new TextDecoder().decode(view(wasm.screentone_answer(), length));
  if (wasm.memory.buffer.byteLength <= KEPT_BYTES) idle = wasm;
  return JSON.parse(answer);
}

/** Freezes an answer, and gives its strings their lone surrogates back. */
function finish(value: unknown, originals: Map<string, string>): void {
  if (typeof value !== "object" || value === null) return;
  const members = value as Record<string, unknown>;
  for (const member of Array.isArray(value) ? value : Object.values(members)) finish(member, originals);
  // No other string that is accepted can have one.
  if (typeof members.source === "string") members.source = originals.get(members.source) ?? members.source;
  Object.freeze(value);
}

/** Gives a new and deeply frozen answer, or throws the error. */
export function call<Answer>(operation: Operation, ...values: unknown[]): Answer {
  limits ??= (exchange('["limits"]') as { value: Limits }).value;
  const known = limits;
  const originals = new Map<string, string>();
  const budget = (at: number) => (operation === "prepare" && at === 0 ? known.scene : known.material);
  const texts = values.map((value, at) => new Encoder(known, budget(at), originals).write(value));
  const answer = exchange(`["${operation}",${texts.join()}]`);
  finish(answer, originals);
  if ("error" in answer) throw thrown(answer.error);
  return answer.value as Answer;
}
