// A field for each of the shader's text directives. The server bakes what is typed, since a browser cannot.

import { make, part } from "./dom.ts";

/** A text directive, what the source gives it, and what it says now. */
export interface TextValue {
  name: string;
  default: string;
  text: string;
}

export class Texts {
  readonly #change: (name: string, text: string) => void;
  #fields = new Map<string, HTMLTextAreaElement>();

  constructor(change: (name: string, text: string) => void) {
    this.#change = change;
  }

  /** A field stays the same element for as long as its directive lasts, so that typing is never disturbed. */
  update(texts: TextValue[]): void {
    if (`${[...this.#fields.keys()]}` !== `${texts.map(({ name }) => name)}`) {
      this.#fields = new Map(texts.map(({ name }) => [name, this.#field(name)]));
      const row = ([name, field]: [string, HTMLElement]) =>
        make("div", { className: "control" }, make("span", { title: `${name}: text` }, name), field);
      part("texts", HTMLElement).replaceChildren(...[...this.#fields].map(row));
    }
    for (const { name, text } of texts) {
      const field = this.#fields.get(name);
      if (field && field.value !== text) field.value = text;
    }
  }

  #field(name: string): HTMLTextAreaElement {
    const field = make("textarea", { ariaLabel: `${name} text`, dir: "auto", rows: 2 });
    field.oninput = () => this.#change(name, field.value);
    return field;
  }
}
