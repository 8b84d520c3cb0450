// Lets edits of one file take turns: one that another has overtaken is worked out again from the new text.

import { PithError } from "../../../text/errors";
import { pause } from "./journal";

/** A file is no longer what the edit was worked out from, and nothing was written. */
export class Overtaken extends PithError {
  /** PithError's own test goes by name, and would take any of them for this one. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof PithError && "isOvertaken" in value;
  }

  readonly isOvertaken = true;

  constructor(message: string) {
    super("refused", message);
  }
}

/** Each lost turn is another writer's success, so only a file that never rests uses them up. */
const MOST_TURNS = 100;

/** Runs `work`, which reads files and commits changes to them, until nothing overtakes it. */
export async function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let turn = 1; ; turn++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Overtaken) || turn === MOST_TURNS) throw error;
      pause();
    }
  }
}
