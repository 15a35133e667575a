// The errors that the API throws. `src/error.rs` describes them.

import type { Diagnostic } from "./types.ts";

abstract class CodedError<Code extends string, Cause> extends Error {
  readonly code: Code;
  declare readonly cause?: Cause;

  constructor(code: Code, message: string, options?: { cause?: Cause }) {
    super(message, options);
    this.code = code;
  }
}

/** An IR or a set of uniform values was refused. If the IR's source does not compile, `cause` says why. */
export class MeshMaterialError extends CodedError<"INPUT" | "BUDGET" | "IR" | "UNIFORM", Diagnostic> {
  override readonly name = "MeshMaterialError";

  /** Where the IR's source fails to compile, in UTF-16 code units. */
  get span(): { start: number; end: number } | undefined {
    return this.cause && { start: this.cause.start, end: this.cause.end };
  }
}

/** A scene was refused. It is met as the `cause` of an `EngineMaterialBindingsError`. */
export class EngineSceneError extends CodedError<
  "INPUT" | "VERSION" | "BUDGET" | "REFERENCE" | "TRANSFORM" | "CAMERA" | "GEOMETRY" | "REPRESENTATION",
  never
> {
  override readonly name = "EngineSceneError";
}

/** A scene's bindings were refused. The codes `MATERIAL` and `SCENE` have a `cause`. */
export class EngineMaterialBindingsError extends CodedError<
  "INPUT" | "VERSION" | "BUDGET" | "MATERIAL" | "SCENE" | "REFERENCE",
  MeshMaterialError | EngineSceneError
> {
  override readonly name = "EngineMaterialBindingsError";
}

/** A sample was refused. No material that compiles can give `NUMERICAL`. */
export class AuthoredMaterialEvaluationError extends CodedError<
  "INPUT" | "PROFILE" | "UV" | "BUDGET" | "MATERIAL" | "UNIFORM" | "NUMERICAL",
  MeshMaterialError
> {
  override readonly name = "AuthoredMaterialEvaluationError";
}

const CLASSES = { MeshMaterialError, EngineSceneError, EngineMaterialBindingsError, AuthoredMaterialEvaluationError };

/** @internal */
export interface ErrorData {
  name: keyof typeof CLASSES;
  code: string;
  message: string;
  cause: ErrorData | Diagnostic | null;
}

/** @internal */
export function thrown({ name, code, message, cause }: ErrorData): Error {
  const options = cause ? { cause: "name" in cause ? thrown(cause) : cause } : {};
  return Reflect.construct(CLASSES[name], [code, message, options]);
}
