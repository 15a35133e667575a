// The keyboard texture: a column for each key code, and rows for held, just pressed and toggled.

const CODES = 256;
export const KEYBOARD_SIZE = [CODES, 3, 1];

export class Keys {
  readonly #rows = new Uint8Array(3 * CODES);

  press(code: number): void {
    if (code >= CODES || this.#rows[code]) return;
    this.#rows[code] = this.#rows[CODES + code] = 255;
    this.#rows[2 * CODES + code] = this.#rows[2 * CODES + code] ? 0 : 255;
  }

  /** With no code, every key. */
  release(code?: number): void {
    this.#rows.fill(0, code, Math.min((code ?? CODES) + 1, CODES));
  }

  /** A press counts as new for one frame. */
  endFrame(): void {
    this.#rows.fill(0, CODES, 2 * CODES);
  }

  /** A key that went down and up between two frames is held for one. */
  get texels(): Uint8Array {
    const held = (red: number, at: number) => (at < CODES ? red | (this.#rows[at + CODES] as number) : red);
    return new Uint8Array([...this.#rows].flatMap((red, at) => [held(red, at), 0, 0, 255]));
  }
}
