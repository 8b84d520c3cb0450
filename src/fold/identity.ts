// Names a conversation by its content, since ids change when a host forks one. It imports nothing of Node's.

import type { History, Message, Turn } from "./history";
import { classifyVoice } from "./speakers";
import { stringFields } from "./tools";

/** Two 32-bit multiplicative hashes of all the text so far. It tells histories apart, and guards no secret. */
class RunningHash {
  #one = 0x811c9dc5;
  #two = 0x2545f491;

  add(text: string): this {
    let [one, two] = [this.#one, this.#two];
    // The length ends the text, so that "ab", "c" differs from "a", "bc".
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : at + 0x10000;
      one = Math.imul(one ^ code, 0x01000193);
      two = Math.imul(two ^ code, 0x5bd1e995) ^ (two >>> 15);
    }
    [this.#one, this.#two] = [one, two];
    return this;
  }

  get hex(): string {
    return [this.#one, this.#two].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
  }
}

/**
 * Gives the conversation's fingerprint after each turn. It leaves out what hosts vary from one request to the next:
 * their notes, ids and old results. It also leaves out what followed that turn, which the user may take back and type
 * again. Stored folds are named by it, so a change to it needs a migration.
 */
export function fingerprints({ opening, turns }: History): string[] {
  const hash = new RunningHash();
  const addWords = (messages: readonly Message[]) => {
    for (const message of messages) if (classifyVoice(message) === "user") hash.add(message.text.trim());
  };
  addWords(opening);
  return turns.map(({ said, calls, after }: Turn) => {
    hash.add(said.trim());
    for (const { tool, input } of calls) {
      hash.add(tool);
      for (const [, text] of stringFields(input)) hash.add(text);
    }
    const { hex } = hash;
    addWords(after);
    return hex;
  });
}

/** The fingerprint of the first `turnCount` turns. It is empty if there are fewer. */
export function fingerprint({ opening, turns }: History, turnCount: number): string {
  return fingerprints({ opening, turns: turns.slice(0, turnCount) })[turnCount - 1] ?? "";
}
