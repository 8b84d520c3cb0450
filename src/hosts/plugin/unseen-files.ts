// Refuses a whole-file write in pi and opencode to a file whose text was folded away, until the model has read all of
// it again. It goes by the history alone, and so holds after a resume.

import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Call, Fold, History, Turn } from "../../fold/history";
import { filePath } from "../../fold/tools";
import { fileText, realPath } from "../../system/paths";
import { showsEveryLine, unseenRefusal, wholeFileCalls } from "./whole-reading";

/** The files whose text one fold took out of the conversation, checked against what the model has read since. */
export class UnseenFiles {
  readonly #seen: Turn[];

  /** `history` is what the model was last sent, so a read counts only once its result has reached the model. */
  constructor(
    private readonly fold: Fold,
    history: History,
    private readonly cwd: string,
  ) {
    this.#seen = history.turns.slice(fold.keptFrom);
  }

  /** Counts a call that a script made. The script has the result at once, and the history never shows it. */
  noteScriptCall(call: Call): void {
    this.#seen.push({ said: "", reasoningTokens: 0, calls: [call], after: [] });
  }

  /** What to tell the model in place of writing this file whole, if it must not. */
  refusal(path: unknown): string | undefined {
    if (typeof path !== "string") return undefined;
    const file = this.#locate(path);
    const isFile = (other?: string) => other !== undefined && this.#locate(other) === file;
    if (!this.fold.unseenFiles.some(isFile) || wholeFileCalls(this.#seen).map(filePath).some(isFile)) return undefined;
    return showsEveryLine(this.#seen, fileText(file) ?? "") ? undefined : unseenRefusal(path);
  }

  /** The real path of a file that the model named. pi also takes `@notes.md` and `~/notes.md`. */
  #locate(path: string): string {
    return realPath(resolve(this.cwd, path.replace(/^@/, "").replace(/^~(?=\/)/, homedir)));
  }
}
