// Runs the conformance data through the installed package, in Node or in a page.

import * as api from "screentone";

const isObject = (value) => typeof value === "object" && value !== null;
const isFrozen = (value) => !isObject(value) || (Object.isFrozen(value) && Object.values(value).every(isFrozen));
const branches = (node) => [node.left, node.right, node.value, ...(node.args ?? [])].filter(isObject);
const size = (node) => branches(node).reduce((sum, branch) => sum + size(branch), 1);
const depth = (node) => 1 + Math.max(0, ...branches(node).map(depth));

function same(got, wanted, tolerance = 0) {
  if (!isObject(got) || !isObject(wanted))
    return typeof got === "number" && typeof wanted === "number" ? Math.abs(got - wanted) <= tolerance : got === wanted;
  const keys = new Set([...Object.keys(got), ...Object.keys(wanted)]);
  return [...keys].every((key) => same(got[key], wanted[key], key === "linear" ? 1e-15 : tolerance));
}

function expect(got, wanted, tolerance) {
  if (!same(got, wanted, tolerance)) throw new Error(`${JSON.stringify(got)} is not ${JSON.stringify(wanted)}`);
}

function frozen(value) {
  if (!isFrozen(value)) throw new Error("a result is not deeply frozen");
  return value;
}

function material(wanted) {
  const compiled = frozen(api.compileEngineUVRepeatingMaterial(wanted.source));
  expect(compiled.ok, wanted.ok);
  if (!compiled.ok) {
    const found = compiled.diagnostics.map(({ code, start, end }) => [code, start, end]);
    return expect(found, [[wanted.code, wanted.start, wanted.end]]);
  }
  const material = frozen(api.validateEngineUVRepeatingMaterialIR(compiled.material));
  expect(material, compiled.material);
  expect(material.source, wanted.source);
  expect([size(material.expression), depth(material.expression)], [wanted.nodes, wanted.depth]);
  expect(frozen(api.lowerEngineUVRepeatingMaterial(material)).uniformLayout.length, material.uniforms.length);
  for (const { uniforms, uv, rgb } of wanted.samples) {
    expect(frozen(api.evaluateAuthoredMaterial({ material, uniforms, uv })).linearRGB, rgb, 1e-12);
  }
}

function ir(wanted) {
  expect(api.compileEngineUVRepeatingMaterial(wanted.source).material, wanted);
  expect(api.validateEngineUVRepeatingMaterialIR(wanted), wanted);
}

function binding(wanted) {
  let prepared;
  try {
    prepared = api.prepareEngineUVRepeatingMaterialBindings(wanted.scene, wanted.bindings);
  } catch (error) {
    const wrapped = { MATERIAL: api.MeshMaterialError, SCENE: api.EngineSceneError }[error.code];
    expect([error instanceof api.EngineMaterialBindingsError, error.cause?.constructor], [true, wrapped]);
    return expect([false, error.code, error.cause?.code ?? null], [wanted.ok, wanted.code, wanted.cause]);
  }
  const uniforms = frozen(prepared).resolvedBindings.map(({ binding }) => binding.uniforms);
  expect([true, uniforms, prepared.scene.draws.map(({ id }) => id)], [wanted.ok, wanted.uniforms, wanted.draws]);
}

export function conform({ materials, irs, bindings }) {
  const outcome = { checked: 0, faults: [] };
  for (const [check, cases] of [
    [material, materials],
    [ir, irs],
    [binding, bindings],
  ]) {
    for (const wanted of cases) {
      outcome.checked++;
      try {
        check(wanted);
      } catch (error) {
        outcome.faults.push(`${wanted.name ?? wanted.shaderId}: ${error.message}`);
      }
    }
  }
  return outcome;
}
