// `iMouse`, by Shadertoy's rules.

export class Mouse {
  /** It has none until it is used. */
  #position?: number[];
  #press = [0, 0];
  #isHeld = false;
  #isNew = false;

  press(uv: number[]): void {
    this.#position = this.#press = uv;
    this.#isHeld = this.#isNew = true;
  }

  /** Says whether the shader can tell. */
  move(uv: number[], followsHover: boolean): boolean {
    if (!this.#isHeld && !followsHover) return false;
    this.#position = uv;
    return true;
  }

  release(): void {
    this.#isHeld = false;
  }

  /** A press counts as new for one frame. The studio also records what that frame saw, by its number and size. */
  endFrame(_step: number, _size: [number, number]): void {
    this.#isNew = false;
  }

  /** `null` until it is used. */
  inPixels([width, height]: [number, number]): number[] | null {
    if (!this.#position) return null;
    const isPositive = [true, true, this.#isHeld, this.#isNew];
    const shares = [...this.#position, ...this.#press];
    return shares.map((share, at) => Math.round(share * (at % 2 ? height : width)) * (isPositive[at] ? 1 : -1) + 0);
  }
}
