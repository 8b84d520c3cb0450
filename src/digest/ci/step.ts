import { isError } from "./errors";
import type { Unwrapped } from "./unwrap";

const MAX_LINES = 80_000;
const MAX_CHARACTERS = 4 * 1024 * 1024;
const MAX_OLD_ERRORS = 400;
const MAX_ERROR_WIDTH = 2000;
const MAX_SCRIPT_LINES = 40;
const MAX_VERDICTS = 3;
const ANNOTATION = /^##\[(?:error|warning|notice|group|command)\]/;

/** One step of a job. Of a very long output it keeps the end, and the errors before that. */
export class Step {
  /** The command, or the action's inputs. */
  script: Unwrapped[] = [];
  readonly verdicts: Unwrapped[] = [];
  /** The numbers of the lines that the service marked as errors. */
  readonly marked = new Set<number>();
  output: Unwrapped[] = [];
  #characters = 0;

  constructor(
    readonly first: Unwrapped,
    readonly job: string | undefined,
    readonly name: string | undefined,
    /** The service's own set-up or clean-up. */
    readonly isChore = false,
  ) {}

  get lastLine(): number {
    return Math.max(...[[this.first], this.script, this.output, this.verdicts].map((lines) => lines.at(-1)?.line ?? 0));
  }

  get hasFailed(): boolean {
    return this.verdicts.length > 0 || this.marked.size > 0;
  }

  /** One failed job of a matrix cancels the others. */
  get wasCancelled(): boolean {
    return this.verdicts.some(({ text }) => /canceled|ABORTED/.test(text));
  }

  /** An action has no exit status to report, so its last error is its verdict. */
  get outcome(): readonly Unwrapped[] {
    if (this.verdicts.length > 0) return this.verdicts;
    return this.output.filter(({ line }) => this.marked.has(line)).slice(-1);
  }

  addScript(line: Unwrapped): void {
    if (this.script.length < MAX_SCRIPT_LINES) this.script.push(line);
  }

  addVerdict(line: Unwrapped): void {
    if (this.verdicts.length < MAX_VERDICTS) this.verdicts.push(line);
  }

  addOutput(line: Unwrapped): void {
    const annotation = ANNOTATION.exec(line.text)?.[0];
    if (annotation === "##[error]" && this.marked.size < MAX_LINES) this.marked.add(line.line);
    this.output.push(annotation ? { ...line, text: line.text.slice(annotation.length) } : line);
    this.#characters += line.text.length;
    if (this.output.length > MAX_LINES || this.#characters > MAX_CHARACTERS) this.shorten(this.output.length >> 1);
  }

  /** Keeps the last `count` lines, and the first errors before them. */
  shorten(count: number): void {
    const cut = Math.max(0, this.output.length - count);
    const errors = this.output
      .slice(0, cut)
      .filter(({ line, text }) => text.length < MAX_ERROR_WIDTH && (this.marked.has(line) || isError(text)));
    this.output = [...errors.slice(0, MAX_OLD_ERRORS), ...this.output.slice(cut)];
    this.#characters = this.output.reduce((sum, { text }) => sum + text.length, 0);
  }
}
