// Keeps the server's answers in step with the picture. A browser has few connections to one server and a save needs
// one of them, so only one question is out at a time, and a more urgent one takes its place.

import { onServer } from "../connection.ts";
import { messageOf } from "../dom.ts";

export interface Question {
  /** Whatever the answer depends on, or `null` while none is wanted. */
  key(): string | null;
  /** How long the key must rest before it is asked. */
  restMs: number;
  /** Whether it is to be asked again and again, since the picture is moving. */
  isLive?(): boolean;
  /** Gives a function that takes the answer in, which is called unless the question has been given up. */
  ask(signal: AbortSignal): Promise<() => void>;
  failed(message: string): void;
}

export class Questions {
  /** The most urgent first. */
  readonly #all: Question[];
  readonly #changed: () => void;
  /** The key that each was last answered for, the longest ago first. */
  readonly #answered = new Map<Question, string>();
  #out: { question: Question; key: string; asking: AbortController } | null = null;

  constructor(all: Question[], changed: () => void) {
    this.#all = all;
    this.#changed = changed;
    onServer("back", () => {
      this.#answered.clear();
      this.update();
    });
  }

  /** Whether its last answer is for something other than what is wanted now. */
  isDue(question: Question): boolean {
    const key = question.key();
    return key !== null && key !== this.#answered.get(question);
  }

  /** Has a question asked again, though its key is the same. */
  forget(question: Question): void {
    this.#answered.delete(question);
    if (this.#out?.question === question) this.#giveUp();
  }

  update(): void {
    const isLive = (question: Question) => question.isLive?.() && question.key() !== null;
    const question = this.#all.find((question) => this.isDue(question)) ?? [...this.#answered.keys()].find(isLive);
    const key = question?.key() ?? null;
    if (this.#out && this.#out.question === question && this.#out.key === key) return;
    this.#giveUp();
    if (!question || key === null) return;
    const asking = new AbortController();
    this.#out = { question, key, asking };
    setTimeout(() => !asking.signal.aborted && this.#ask(question, key, asking.signal), question.restMs);
  }

  #giveUp(): void {
    this.#out?.asking.abort();
    this.#out = null;
  }

  async #ask(question: Question, key: string, signal: AbortSignal): Promise<void> {
    const take = await question.ask(signal).catch((error) => () => question.failed(messageOf(error)));
    if (signal.aborted) return;
    this.#out = null;
    this.#answered.delete(question);
    this.#answered.set(question, key);
    take();
    this.#changed();
    this.update();
  }
}
