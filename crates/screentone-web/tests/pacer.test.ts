// The choice of resolution, with made-up frame times.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Pacer } from "../player/pacer.ts";

const PIXELS = 2 ** 18;

/** The scale of each frame until a still picture is left as it is. */
function settle(msOf) {
  const pacer = new Pacer(null, 1);
  const scales = [];
  do {
    const scale = pacer.nextScale(PIXELS, scales.length > 0);
    pacer.record(PIXELS * scale ** 2, msOf(PIXELS * scale ** 2, scales.length));
    assert.ok(scales.push(scale) < 20, "it never settles");
  } while (pacer.canRefine(PIXELS, true));
  return scales;
}

test("a stall at any frame does not leave a light shader coarse", () => {
  for (let stalled = 0; stalled < 6; stalled++) {
    assert.equal(settle((_, frame) => (frame === stalled ? 900 : 5)).at(-1), 1, `frame ${stalled}`);
  }
});

test("a heavy shader stays coarse, and no frame of it takes over a second", () => {
  const scales = settle((pixels) => pixels / 20);
  assert.ok(Math.max(...scales) ** 2 * PIXELS <= 20_000, String(scales));
});
