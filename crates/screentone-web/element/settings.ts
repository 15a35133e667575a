// The values of a shader's controls on one element, and the attributes and properties that set them.

import type { Bundle, Control, Values } from "../player/bundle.ts";
import { messageOf } from "../player/dom.ts";
import { asValue, controlOf, membersOf, numbersOf } from "./values.ts";

export interface SettingsHost {
  /** Applies the changes to attributes that are not yet seen, so that the last write wins. */
  flush(): void;
  /** The numbers of a control, if the clock may have moved them. */
  live(name: string): number[] | undefined;
  changed(name: string, numbers: number[]): void;
  warn(message: string): void;
}

/** An element whose properties are reached by name. */
type Members = HTMLElement & Record<string, unknown>;

export class Settings {
  /** Whole and valid for the present bundle. */
  values: Values = new Map();
  readonly #element: Members;
  readonly #host: SettingsHost;
  /** What scripts have set, by exact name. Like attributes, these outlast a change of bundle. */
  readonly #given = new Map<string, unknown>();
  #bundle?: Bundle | null;
  /** The controls that have a property on the element. */
  #properties: string[] = [];

  /** Every control by its exact name. It inherits nothing, so no name is special. */
  readonly byName: Record<string, unknown> = new Proxy(Object.create(null), {
    get: (_, name) => this.#get(name as string),
    set: (_, name, value) => {
      if (typeof name === "string") this.set(name, value);
      return true;
    },
    has: (_, name) => this.values.has(name as string),
    ownKeys: () => [...this.values.keys()],
    getOwnPropertyDescriptor: (_, name) =>
      this.values.has(name as string) ? { configurable: true, enumerable: true } : undefined,
  });

  constructor(element: HTMLElement, host: SettingsHost) {
    this.#element = element as Members;
    this.#host = host;
  }

  get #controls(): Control[] {
    return this.#bundle?.controls ?? [];
  }

  #find(name: string): Control | undefined {
    return this.#controls.find((control) => control.name === name);
  }

  /** Starts from the bundle's values, then the attributes, then what scripts have set. */
  adopt(bundle: Bundle | null): void {
    const element = this.#element;
    for (const name of this.#properties) {
      delete element[name];
      // It stays as a plain property, which a script may still read and write.
      if (this.#given.has(name)) element[name] = this.#given.get(name);
    }
    this.#bundle = bundle;
    this.values = new Map();
    // The element's own `inputs` gives way to a uniform of that name.
    this.#properties = this.#controls
      .map(({ name }) => name)
      .filter((name) => name === "inputs" || !(name in element.constructor.prototype));
    for (const name of this.#properties) {
      if (element[name] !== undefined) this.#given.set(name, element[name]);
      const get = () => this.#get(name);
      const set = (value: unknown) => this.set(name, value);
      Object.defineProperty(element, name, { get, set, configurable: true, enumerable: true });
    }
    const members = bundle ? this.#members() : new Map();
    for (const control of this.#controls) {
      this.#reset(control, members);
      this.#apply(control, this.#given.get(control.name));
    }
    for (const name of bundle ? this.#given.keys() : []) if (!Object.hasOwn(element, name)) this.#checkKnown(name);
  }

  attributeChanged(attribute: string, old: string | null): void {
    const names = attribute === "uniforms" ? this.#changedMembers(old) : [controlOf(attribute, this.#controls)?.name];
    const members = attribute === "uniforms" && this.#bundle ? this.#members() : this.#members(true);
    for (const control of this.#controls.filter(({ name }) => names.includes(name))) {
      const written = attribute === "uniforms" ? members.get(control.name) : this.#element.getAttribute(attribute);
      const isRemoved = written == null;
      if (isRemoved || this.#apply(control, written)) this.#given.delete(control.name);
      if (isRemoved) this.#reset(control, members);
    }
  }

  /** The reader's choice lasts as a script's does. */
  choose(name: string, numbers: number[]): void {
    this.#given.set(name, numbers);
    this.#put(name, numbers);
  }

  /** `null` or `undefined` goes back to what the attributes or the bundle give. */
  set(name: string, value: unknown): void {
    this.#host.flush();
    const control = this.#find(name);
    if (value == null) {
      this.#given.delete(name);
      if (control) this.#reset(control, this.#members(true));
    } else if (!this.#bundle || (control && this.#apply(control, value))) {
      this.#given.set(name, value);
      if (!control && Object.hasOwn(this.#element, name)) this.#element[name] = value;
    } else this.#checkKnown(name);
  }

  /** Takes numbers that are known to be valid. */
  #put(name: string, numbers: number[]): void {
    this.values.set(name, numbers);
    this.#host.changed(name, numbers);
  }

  #get(name: string): unknown {
    this.#host.flush();
    const control = this.#find(name);
    if (!control) return this.#bundle ? undefined : this.#given.get(name);
    return asValue(this.#host.live(name) ?? this.values.get(name) ?? [], control);
  }

  #reset(control: Control, members: Map<string, unknown>): void {
    const attribute = control.name.toLowerCase();
    this.#put(control.name, this.#bundle?.start.values[this.#controls.indexOf(control)] ?? control.default);
    this.#apply(control, members.get(control.name));
    const text = this.#element.getAttribute(attribute);
    if (text !== null && controlOf(attribute, this.#controls) === control) this.#apply(control, text);
  }

  /** Says whether the value was taken. */
  #apply(control: Control, value: unknown): boolean {
    if (value === undefined) return false;
    try {
      this.#put(control.name, numbersOf(value, control));
      return true;
    } catch (error) {
      this.#host.warn(messageOf(error));
      return false;
    }
  }

  #members(isQuiet = false, json = this.#element.getAttribute("uniforms")): Map<string, unknown> {
    try {
      const members = membersOf(json);
      if (!isQuiet) for (const name of members.keys()) this.#checkKnown(name);
      return members;
    } catch (error) {
      if (!isQuiet) this.#host.warn(messageOf(error));
      return new Map();
    }
  }

  #changedMembers(old: string | null): string[] {
    return [...this.#members(true, old).keys(), ...this.#members(true).keys()];
  }

  #checkKnown(name: string): void {
    const known = this.#controls.map((control) => control.name).join(", ") || "none";
    if (!this.#find(name)) this.#host.warn(`The shader has no control ${name}; it has ${known}.`);
  }
}
