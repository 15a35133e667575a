// What one pixel did, and the part of that which is in view: one turn of each loop, and one call of each function.

export interface Place {
  file: string;
  line: number;
}

export interface Value extends Place {
  name: string;
  /** NaN is `null`, and an infinity is too great for a 32-bit float. */
  value: (number | null)[];
  type: "float" | "int" | "uint" | "bool" | null;
}

export interface Hazard extends Place {
  message: string;
  nan: boolean;
  pass: string;
}

interface Nested {
  /** The index of the scope that it is in. */
  parent: number | null;
  /** How many values came before it. */
  start: number;
}

export interface Call extends Nested, Place {
  kind: "call";
  function: string;
  arguments: Value[];
  result: Value[];
  /** Whether the first NaN was made in it. */
  nan: boolean;
}

export interface Loop extends Nested, Place {
  kind: "loop";
  /** How many it took, of which the trace may have only some. */
  turns: number;
}

export interface Turn extends Nested {
  kind: "turn";
  turn: number;
  nan: boolean;
}

export type Scope = Call | Loop | Turn;

/** As `screentone probe --json` prints it. */
export interface Trace {
  pass: string;
  at: [number, number];
  color: (number | null)[];
  discarded: boolean;
  unfinished: boolean;
  values: (Value & { scope: number | null })[];
  scopes: Scope[];
  omitted: number;
  first_nan: Hazard | null;
  hazards: Hazard[];
}

/** What the user has chosen. It outlasts a trace, so that the next pixel is seen at the same turn. */
export interface Choices {
  /** By the key of a loop, the number of a turn. The loop that was moved last is the last. */
  turns: Map<string, number>;
  /** By the key of a function, the index of a call among its peers. */
  calls: Map<string, number>;
}

/** Overloads share a name, so their parameters tell them apart. */
export function functionKey(call: Call): string {
  return JSON.stringify([call.function, call.arguments.map(({ name, type, value }) => [name, type, value.length])]);
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): Item[] {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
  return list;
}

/** Without a choice, the turn or the call in view is the one that made the NaN, or else the last. */
export class Focus {
  readonly trace: Trace;
  readonly #choices: Choices;
  readonly #turns = new Map<Scope | undefined, Turn[]>();
  readonly #loopKeys = new Map<Loop, string>();
  readonly #allCalls = new Map<string, Call[]>();
  readonly #calls = new Map<string, Call[]>();
  readonly #verdicts = new Map<Scope, boolean>();

  constructor(trace: Trace, choices: Choices) {
    this.trace = trace;
    this.#choices = choices;
    const neighbours = new Map<string, Loop[]>();
    for (const scope of trace.scopes) {
      if (scope.kind === "turn") append(this.#turns, this.parentOf(scope), scope);
      else if (scope.kind === "call") append(this.#allCalls, functionKey(scope), scope);
      else {
        // One line may have several loops, side by side or one inside another.
        const place = `${scope.file}:${scope.line}`;
        const depth = this.pathTo(scope).filter((outer) => outer.kind === "loop" && outer.line === scope.line).length;
        this.#loopKeys.set(scope, `${place} ${depth} ${append(neighbours, `${place} ${scope.parent}`, scope).length}`);
      }
    }
  }

  scopeAt(index: number | null): Scope | undefined {
    return this.trace.scopes[index ?? -1];
  }

  parentOf(scope: Scope): Scope | undefined {
    return this.scopeAt(scope.parent);
  }

  /** A scope and those around it, the outermost first. */
  pathTo(scope: Scope | undefined): Scope[] {
    return scope ? [...this.pathTo(this.parentOf(scope)), scope] : [];
  }

  keyOf(loop: Loop): string {
    return this.#loopKeys.get(loop) ?? "";
  }

  turnsOf(loop: Loop): Turn[] {
    return this.#turns.get(loop) ?? [];
  }

  /** If the chosen turn is not in the trace, the one before it stands in. */
  turnOf(loop: Loop): Turn | undefined {
    const turns = this.turnsOf(loop);
    const chosen = this.#choices.turns.get(this.keyOf(loop));
    if (chosen === undefined) return turns.find(({ nan }) => nan) ?? turns.at(-1);
    return turns.findLast(({ turn }) => turn <= chosen);
  }

  /** The calls of the same function that are made by what is in view. */
  peersOf(call: Call): Call[] {
    const key = functionKey(call);
    if (!this.#calls.has(key)) {
      // Two overloads that look alike may call each other, and the search must still end.
      this.#calls.set(key, []);
      this.#calls.set(key, this.#allCalls.get(key)?.filter((peer) => this.shows(this.parentOf(peer))) ?? []);
    }
    return this.#calls.get(key) ?? [];
  }

  shows(scope: Scope | undefined): boolean {
    if (!scope) return true;
    const verdict = this.#verdicts.get(scope) ?? (this.shows(this.parentOf(scope)) && this.#isChosen(scope));
    this.#verdicts.set(scope, verdict);
    return verdict;
  }

  #isChosen(scope: Scope): boolean {
    if (scope.kind === "loop") return true;
    if (scope.kind === "turn") return this.turnOf(this.parentOf(scope) as Loop) === scope;
    const peers = this.peersOf(scope);
    const chosen = peers[this.#choices.calls.get(functionKey(scope)) ?? -1];
    // A function follows the slider that was moved, if that loop calls it.
    const moved = [...this.#choices.turns.keys()].at(-1);
    const isMoved = (outer: Scope) => outer.kind === "loop" && this.keyOf(outer) === moved;
    const inLoop = peers.filter((peer) => this.pathTo(peer).some(isMoved));
    const likely = inLoop.length > 0 ? inLoop : peers;
    return scope === (chosen ?? likely.find(({ nan }) => nan) ?? likely.at(-1));
  }
}
