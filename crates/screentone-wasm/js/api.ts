// All that the package exports. It is promised to users, and docs/javascript.md describes it.

import { call } from "./engine.ts";
import type {
  CompileResult,
  LoweredMaterial,
  MaterialBindings,
  MaterialIR,
  PreparedBindings,
  Sample,
  SampleRequest,
  Scene,
} from "./types.ts";

export {
  AuthoredMaterialEvaluationError,
  EngineMaterialBindingsError,
  EngineSceneError,
  MeshMaterialError,
} from "./errors.ts";
export type * from "./types.ts";

/** Compiles a source, or explains its first error. That error is a result, not an exception. */
export function compileEngineUVRepeatingMaterial(source: string): CompileResult {
  return call("compile", source);
}

/**
 * Compiles an IR's source again, and gives that IR if nothing else differs.
 * @throws {MeshMaterialError}
 */
export function validateEngineUVRepeatingMaterialIR(material: unknown): MaterialIR {
  return call("validate", material);
}

/**
 * Validates an IR, and writes it as one GLSL expression.
 * @throws {MeshMaterialError}
 */
export function lowerEngineUVRepeatingMaterial(material: MaterialIR): LoweredMaterial {
  return call("lower", material);
}

/**
 * Checks a scene and its bindings, resolves their uniforms, and lowers each material.
 * @throws {EngineMaterialBindingsError}
 */
export function prepareEngineUVRepeatingMaterialBindings(scene: Scene, bindings: MaterialBindings): PreparedBindings {
  return call("prepare", scene, bindings);
}

/**
 * Validates an IR, and works out its linear colour at one point in binary64.
 * @throws {AuthoredMaterialEvaluationError}
 */
export function evaluateAuthoredMaterial(request: SampleRequest): Sample {
  return call("evaluate", request);
}
