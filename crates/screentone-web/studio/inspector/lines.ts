// Sorts what is in view by the lines of a file, and follows a line through an edit.

import type { Call, Focus, Hazard, Loop, Place, Scope, Value } from "./trace.ts";

/** What happened on one line. */
export interface Line {
  /** The calls in view of the functions that are defined here. */
  entered: Call[];
  loops: Loop[];
  /** The calls that are made here. */
  calls: Call[];
  /** The arguments, the assignments and the results, in the order that they ran. */
  values: Value[];
  hazards: Hazard[];
  /** The innermost scope that it ran in. */
  scope?: Scope;
}

/** A trace does not say where a function is defined, but its parameters are there, or else its first statement is near. */
export function headOf({ trace }: Focus, call: Call): Place | undefined {
  if (call.parent === null) return call.arguments[0] ?? call;
  const index = trace.scopes.indexOf(call);
  const inner = trace.scopes[index + 1];
  const first: (Place | undefined)[] = [trace.values.find(({ scope }) => scope === index), call.result[0]];
  if (inner?.parent === index && inner.kind !== "turn") first.push(inner);
  const [nearest] = first.filter((place) => place !== undefined).sort((a, b) => a.line - b.line);
  return call.arguments[0] ?? nearest;
}

/** What a `for` sets at its start is shown as the turn in view found it, so that `i` is 5 in turn 5. */
function advanceCounters(focus: Focus, loop: Loop, line: Line): void {
  const { values } = focus.trace;
  const turn = focus.turnOf(loop);
  const previous = focus.turnsOf(loop).find((other) => other.turn + 1 === turn?.turn);
  if (!turn || turn.turn === 0) return;
  const initial = new Set<Value>(values.slice(0, loop.start));
  const lastTurn = values.slice(previous?.start ?? turn.start, turn.start);
  const isStepped = (first: Value, other: Value) => other.name === first.name && other.line === first.line;
  line.values = line.values.flatMap((value) => {
    if (!initial.has(value)) return value;
    // After turns that were left out, what it was is not known.
    return lastTurn.findLast((other) => isStepped(value, other)) ?? (previous ? value : []);
  });
}

/** By the number of the line. */
export function linesOf(focus: Focus, file: string): Map<number, Line> {
  const lines = new Map<number, Line>();
  const at = (place: Place | undefined, scope?: Scope): Line | undefined => {
    if (place?.file !== file) return undefined;
    const line = lines.get(place.line) ?? { entered: [], loops: [], calls: [], values: [], hazards: [] };
    if (focus.pathTo(scope).length > focus.pathTo(line.scope).length) line.scope = scope;
    lines.set(place.line, line);
    return line;
  };
  const { scopes, values, hazards } = focus.trace;
  const shown = scopes.filter((scope) => focus.shows(scope));
  for (const scope of scopes) {
    const outer = focus.parentOf(scope);
    if (scope.kind === "turn" || !focus.shows(outer)) continue;
    if (scope.kind === "loop") at(scope, focus.turnOf(scope) ?? scope)?.loops.push(scope);
    else if (outer) at(scope, outer)?.calls.push(scope);
  }
  const calls = shown.filter((scope) => scope.kind === "call");
  for (const call of calls) {
    const head = at(headOf(focus, call), call);
    head?.entered.push(call);
    head?.values.push(...call.arguments);
  }
  for (const value of values) {
    const scope = focus.scopeAt(value.scope);
    if (focus.shows(scope)) at(value, scope)?.values.push(value);
  }
  for (const line of lines.values()) for (const loop of line.loops) advanceCounters(focus, loop, line);
  for (const call of calls) for (const result of call.result) at(result, call)?.values.push(result);
  for (const hazard of hazards) at(hazard)?.hazards.push(hazard);
  return lines;
}

/** Where a line is after an edit: the nearest with the same text, or if it was itself edited, where it was. */
export function followLine(before: string, after: string, line: number): number {
  const old = before.split("\n");
  const lines = after.split("\n");
  const isAboveEdit = old.slice(0, line).every((text, at) => text === lines[at]);
  const expected = isAboveEdit ? line : line + lines.length - old.length;
  const alike = lines.flatMap((text, at) => (text === old[line - 1] ? [at + 1] : []));
  return alike.sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected))[0] ?? line;
}
