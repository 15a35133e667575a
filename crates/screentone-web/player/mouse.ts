// `iMouse`, by Shadertoy's rules.

/** Where an event is in a picture that fills `element` `tiles` times a side; 0 to 1 from the bottom left. */
export function uvOf(event: PointerEvent, element: Element, tiles: number): [number, number] {
  const box = element.getBoundingClientRect();
  const inTile = (share: number) => (Math.min(Math.max(share, 0), 1 - 1e-9) * tiles) % 1;
  return [inTile((event.clientX - box.left) / box.width), inTile((box.bottom - event.clientY) / box.height)];
}

export class Mouse {
  #position = [0, 0];
  #press = [0, 0];
  #isHeld = false;
  #isNew = false;
  #isUsed = false;

  press(uv: number[]): void {
    this.#position = this.#press = uv;
    this.#isHeld = this.#isNew = this.#isUsed = true;
  }

  /** Says whether the shader can tell. */
  move(uv: number[], followsHover: boolean): boolean {
    if (!this.#isHeld && !followsHover) return false;
    this.#position = uv;
    this.#isUsed = true;
    return true;
  }

  get isUsed(): boolean {
    return this.#isUsed;
  }

  release(): void {
    this.#isHeld = false;
  }

  /** A press counts as new for one frame. */
  endFrame(): void {
    this.#isNew = false;
  }

  inPixels(width: number, height: number): number[] {
    const signs = [1, 1, this.#isHeld ? 1 : -1, this.#isNew ? 1 : -1];
    const shares = [...this.#position, ...this.#press];
    return shares.map((share, at) => Math.round(share * (at % 2 ? height : width)) * (signs[at] ?? 1) + 0);
  }
}
