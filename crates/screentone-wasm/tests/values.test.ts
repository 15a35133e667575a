// What crosses between JavaScript and WebAssembly, and above all what JSON cannot carry.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { DATA, load, preset } from "./project.ts";

const instances = [];
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct: (Instance, [module]) => instances[instances.push(new Instance(module)) - 1],
});

const api = await load("api.js");
const compile = api.compileEngineUVRepeatingMaterial;
const validate = api.validateEngineUVRepeatingMaterialIR;
const SOURCE = "@shader #a { @uniform k: float(-1000, 1000, 1); @fragment { color: mix(#000, #fff, fract(uv_u)); } }";
const { material } = compile(SOURCE);
const evaluate = (changes) => api.evaluateAuthoredMaterial({ material, uniforms: {}, uv: [0, 0], ...changes });

/** Prepares a small scene with one binding, after `change` has had both. */
function prepare(change) {
  const { scene, bindings } = structuredClone(DATA.bindings[0]);
  const entry = Object.assign(bindings.bindings[0], { material, uniforms: {} });
  change({ scene, bindings, entry, geometry: scene.geometries[0], node: scene.nodes[0] });
  return api.prepareEngineUVRepeatingMaterialBindings(scene, bindings);
}

function errorOf(action) {
  try {
    action();
  } catch (error) {
    assert.ok(error instanceof Error && error instanceof api[error.name], error);
    assert.doesNotMatch(error.message, /\0|\\0/);
    return error;
  }
  assert.fail(`${action} was accepted`);
}

/** The codes of an error and its causes. */
function codes(action) {
  const chain = [];
  for (let error = errorOf(action); error; error = error.cause) chain.push(error.code);
  return chain.join(" ");
}

const revoked = Proxy.revocable({}, {});
revoked.revoke();
const holey = [0];
holey[2] = 0;
const FOREIGN = [
  ...[undefined, 1n, Symbol("s"), () => 0, new Map([["k", 1]]), new Date(0), /a/, Object(1), Object("a")],
  ...[new Float64Array(2), new Float32Array(9), holey, Object.create({ k: 1 }), revoked.proxy],
];
const nested = (levels, wrap) => Array.from({ length: levels }).reduce(wrap, 0);

test("a value of a kind that JSON lacks is of the wrong type everywhere", () => {
  for (const value of FOREIGN) {
    assert.equal(compile(value).diagnostics[0].code, "INPUT");
    const found = [
      () => validate(value),
      () => api.lowerEngineUVRepeatingMaterial({ ...material, shaderId: value }),
      () => api.evaluateAuthoredMaterial(value),
      () => evaluate({ material: value }),
      () => evaluate({ material: { ...material, version: value } }),
      () => evaluate({ uv: value }),
      () => evaluate({ uv: [0, value] }),
      () => evaluate({ uniforms: value }),
      () => evaluate({ uniforms: { k: value } }),
      () => evaluate({ extra: value }),
      () => api.prepareEngineUVRepeatingMaterialBindings(value, value),
      () => prepare(({ entry }) => Object.assign(entry, { uniforms: value })),
      () => prepare(({ entry }) => Object.assign(entry.uniforms, { k: value })),
      () => prepare(({ node }) => Object.assign(node, { parentId: value })),
      () => prepare(({ geometry }) => Object.assign(geometry, { positions: value })),
      () => prepare(({ scene }) => Object.assign(scene.camera, { near: value })),
    ].map(codes);
    assert.deepEqual(found, [
      ...["IR", "IR", "INPUT", "INPUT", "PROFILE", "UV", "UV", "UNIFORM UNIFORM", "UNIFORM UNIFORM", "INPUT"],
      ...["INPUT", "INPUT", "INPUT", "SCENE INPUT", "SCENE INPUT", "SCENE CAMERA"],
    ]);
  }
  const typed = errorOf(() => prepare(({ geometry }) => Object.assign(geometry, { uvs: new Float32Array(6) })));
  assert.equal(typed.message, "`scene.geometries[0].uvs` must be an array, but is an instance of Float32Array");
});

test("NaN and the infinities are outside every range", () => {
  for (const value of [Number.NaN, Infinity, -Infinity]) {
    const found = [
      () => evaluate({ uv: [value, 0] }),
      () => evaluate({ uniforms: { k: value } }),
      () => validate({ ...material, uniforms: [{ ...material.uniforms[0], max: value }] }),
      () => prepare(({ node }) => node.translation.fill(value)),
      () => prepare(({ geometry }) => geometry.normals.fill(value)),
      () => prepare(({ scene }) => scene.camera.up.fill(value)),
      () => prepare(({ entry }) => Object.assign(entry.uniforms, { k: value })),
    ].map(codes);
    const bound = Number.isNaN(value) ? "INPUT" : "MATERIAL UNIFORM";
    assert.deepEqual(found, [
      "UV",
      "UNIFORM UNIFORM",
      "IR",
      "SCENE TRANSFORM",
      "SCENE GEOMETRY",
      "SCENE CAMERA",
      bound,
    ]);
    assert.match(errorOf(() => evaluate({ uniforms: { k: value } })).message, new RegExp(`is ${value}$`));
  }
});

test("numbers cross exactly, and only uv keeps a negative zero", () => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const numbers = Array.from({ length: 500 }, () => (random() - 0.5) * 10 ** (3 - 320 * random() ** 4));
  for (const k of [Number.MIN_VALUE, 1000, 999.9999999999999, 0.1 + 0.2, 1e-7, ...numbers]) {
    const { uniforms, uv } = evaluate({ uniforms: { k }, uv: [k, -k] });
    assert.deepEqual([uniforms.k, ...uv], [k, k, -k]);
  }
  const { uniforms, uv, linearRGB } = evaluate({ uniforms: { k: -0 }, uv: [-0, 0] });
  assert.deepEqual([uniforms.k, uv, linearRGB], [0, [-0, 0], [0, 0, 0]]);
  assert.deepEqual(validate({ ...material, version: -0 }), material);
  const up = [-0, 2 ** 63, 1e30];
  const slanted = prepare(({ scene }) => Object.assign(scene.camera, { up, eye: [4, 0, 0] }));
  assert.deepEqual(slanted.scene.camera.up, up);
});

test("getters and toJSON are never run, and hidden keys count", () => {
  const trap = () => assert.fail("it was run");
  const refused = [
    Object.defineProperty({}, "k", { get: trap, enumerable: true }),
    { toJSON: trap },
    { [Symbol("k")]: 1 },
    Object.defineProperty({}, "k", { value: 1001 }),
  ];
  for (const uniforms of refused)
    assert.equal(
      codes(() => evaluate({ uniforms })),
      "UNIFORM UNIFORM",
    );
});

test("plain data may have no prototype, come from another realm or be behind a proxy", () => {
  const all = [Object.assign(Object.create(null), { k: 2 }), runInNewContext("({ k: 2 })"), new Proxy({ k: 2 }, {})];
  for (const uniforms of all) assert.deepEqual(evaluate({ uniforms }).uniforms, { k: 2 });
});

test("__proto__ is a key like any other, but no name for a uniform", () => {
  const odd = JSON.parse('{"__proto__": 1}');
  const declares = compile(SOURCE.replace("k:", "__proto__:")).material;
  const found = [
    () => evaluate({ uniforms: odd }),
    () => evaluate({ material: declares }),
    () => evaluate(odd),
    () => validate({ ...material, ...odd }),
    () => prepare(({ entry }) => Object.assign(entry, { uniforms: odd })),
    () => prepare(({ entry }) => Object.assign(entry, { material: declares })),
  ].map(codes);
  assert.deepEqual(found, ["UNIFORM", "UNIFORM", "INPUT", "IR", "INPUT", "INPUT"]);
  const named = compile(SOURCE.replace("k:", "constructor:")).material;
  assert.deepEqual(evaluate({ material: named }).uniforms, { constructor: 1 });
});

test("a source keeps its lone surrogates, and spans count UTF-16 units", () => {
  const source = `\ufeff// \udc00\ud800 😀 \0\r\n${SOURCE}`;
  const kept = compile(source).material;
  const sample = evaluate({ material: kept });
  const bound = prepare(({ entry }) => Object.assign(entry, { material: kept })).resolvedBindings[0].binding;
  for (const holder of [kept, validate(kept), sample, sample.material, bound.material]) {
    assert.equal(holder.source, source);
  }
  const [{ code, start, end }] = compile(`${source}\ud800`).diagnostics;
  assert.deepEqual([code, start, end], ["SYNTAX", source.length, source.length + 1]);
  const padded = (bytes) => `//${"\ud800".repeat(20_000)}\n${SOURCE}`.padEnd(bytes - 40_000);
  assert.deepEqual([compile(padded(65_536)).ok, compile(padded(65_537)).ok], [true, false]);
});

test("an error's causes lead to the diagnostic", () => {
  const source = `/* 😀 */ ${SOURCE.replace("fract", "frakt")}`;
  const [diagnostic] = compile(source).diagnostics;
  const error = errorOf(() => evaluate({ material: { ...material, source } }));
  assert.deepEqual([error.name, error.code], ["AuthoredMaterialEvaluationError", "MATERIAL"]);
  assert.ok(error.cause instanceof api.MeshMaterialError);
  assert.deepEqual([error.cause.code, error.cause.cause], ["IR", diagnostic]);
  assert.equal(source.slice(error.cause.span.start, error.cause.span.end), "frakt");
  assert.match(error.stack, /^AuthoredMaterialEvaluationError: /);
  assert.ok(!("cause" in errorOf(() => evaluate({ uv: [] }))));
});

test("cycles, and data that is huge or deep, are refused by their size", () => {
  const cycle = {};
  Object.assign(cycle, { left: cycle, right: cycle });
  const deep = nested(100_000, (inner) => [inner]);
  const doubling = nested(25, (inner) => [inner, inner]);
  const wide = Object.fromEntries(Array.from({ length: 200_000 }, (_, at) => [`k${at}`, 0]));
  const cases = [
    ...[cycle, deep, doubling, "x".repeat(100_000_000)].map((value) => [value, "BUDGET"]),
    ...[new Array(2 ** 32 - 1), new Array(2e6).fill(0), wide, new Array(1e5).fill(wide)].map((value) => [
      value,
      "INPUT",
    ]),
  ];
  for (const [expression, code] of cases) {
    const ir = { ...material, expression };
    const found = [
      () => validate(ir),
      () => evaluate({ material: ir }),
      () => evaluate({ material: ir, uv: [0] }),
      () => prepare(({ entry }) => Object.assign(entry, { material: ir })),
    ].map(codes);
    assert.deepEqual(found, [code, code === "INPUT" ? "MATERIAL INPUT" : "BUDGET BUDGET", "UV", "BUDGET"]);
  }
  const [{ code, start, end }] = compile(" ".repeat(100_000_000)).diagnostics;
  assert.deepEqual([code, start, end], ["BUDGET", 0, 0]);
  const positions = new Array(2 ** 32 - 1);
  assert.equal(
    codes(() => prepare(({ geometry }) => Object.assign(geometry, { positions }))),
    "SCENE BUDGET",
  );
  assert.equal(
    codes(() => prepare(({ scene, node }) => Object.assign(node, { parentId: scene }))),
    "SCENE INPUT",
  );
});

test("results are new copies, and arguments are left alone", () => {
  const request = { material: structuredClone(material), uniforms: { k: 2 }, uv: [0, 0] };
  const sample = api.evaluateAuthoredMaterial(request);
  request.uv[0] = request.uniforms.k = request.material.uniforms[0].min = 5;
  assert.deepEqual([sample.uv, sample.uniforms, sample.material], [[0, 0], { k: 2 }, material]);
  assert.notEqual(validate(material), material);
});

test("the deepest materials fit the stack", () => {
  const wrap = (color) => `@shader #a { @fragment { color: ${color}; } }`;
  const deepest = compile(wrap(nested(15, (inner) => `mix(${inner || "#fff"}, #000, 0)`))).material;
  assert.deepEqual(evaluate({ material: deepest }).linearRGB, [1, 1, 1]);
  const [{ lowered }] = prepare(({ entry }) => Object.assign(entry, { material: deepest })).loweredBindings;
  assert.equal(lowered.expression.match(/mix/g).length, 15);
  for (const opener of ["(", "-", "sin(", "1+("]) {
    assert.equal(compile(wrap(opener.repeat(1300))).diagnostics[0].code, "BUDGET");
  }
});

test("memory does not grow with the number of calls", () => {
  const calls = (count) => {
    for (let at = 0; at < count; at++) {
      evaluate({ material: compile(`${SOURCE}//${"x".repeat(4000)}`).material });
      compile(SOURCE.replace("fract(uv_u)", "k"));
      errorOf(() => prepare(({ node }) => Object.assign(node, { scale: [at] })));
    }
    return [instances.length, instances.at(-1).exports.memory.buffer.byteLength];
  };
  // A large call retires the instance, whose spare memory would hide a leak.
  errorOf(() => validate(new Array(1_000_000).fill(0)));
  const [count, bytes] = calls(50);
  assert.ok(bytes < 4 << 20, `${bytes} bytes`);
  assert.deepEqual(calls(500), [count, bytes]);
});

test("the largest scene is taken", () => {
  const repeat = (numbers) => Array.from({ length: 131_072 * numbers.length }, (_, at) => numbers[at % numbers.length]);
  const { scene } = prepare(({ scene, geometry }) => {
    const positions = repeat([0, 0, 0]).map((_, at) => geometry.positions[at] ?? 0);
    Object.assign(geometry, { positions, normals: repeat([0, 0, 1]), uvs: repeat([0, 0]), indices: repeat([0, 1, 2]) });
    scene.geometries.push({ ...geometry, id: "twin" });
  });
  assert.deepEqual(
    scene.geometries.map(({ indices }) => indices.length),
    [393_216, 393_216],
  );
});

test("the extended profile compiles, validates, lowers and evaluates", () => {
  const marble = compile(preset("marble")).material;
  assert.deepEqual(validate(structuredClone(marble)), marble);
  assert.ok(api.lowerEngineUVRepeatingMaterial(marble).functionDeclarations.length > 0);
  const source = (body) => `@shader #a { @profile extended; @loop 4; @uniform ink: color(#000); ${body} }`;
  const { material } = compile(source("@fragment { color: mix(#000, ink, time / 4); alpha: aspect / 16; }"));
  const { linearRGB, alpha } = evaluate({ material, uniforms: { ink: "#ff0000" }, time: 5, aspect: 2 });
  assert.deepEqual([linearRGB, alpha], [[0.25, 0, 0], 0.125]);
  assert.equal(compile(source("@let a: float(x); @fragment { color: y; }")).diagnostics.length, 2);
  const nested = (depth) => source(`@fragment { color: ink; alpha: ${"abs(".repeat(depth)}uv_u${")".repeat(depth)}; }`);
  assert.deepEqual([compile(nested(64)).ok, compile(nested(3000)).diagnostics[0].code], [true, "BUDGET"]);
});
