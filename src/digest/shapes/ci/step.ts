import { isError } from "./errors";
import type { Unwrapped } from "./unwrap";

const MAX_MARKED = 80_000;
const MAX_ERRORS = 400;
const MAX_ERROR_WIDTH = 2000;
const MAX_SCRIPT_LINES = 40;
const MAX_VERDICTS = 3;
const ANNOTATION = /^##\[(?:error|warning|notice|group|command)\]/;
/** A line weighs its characters and this much more, which is about what it takes in memory. */
const LINE_WEIGHT = 50;
const BOOKMARK_WEIGHT = 32 * 1024;

/** Yields a step's output again, from one of its lines to another. */
export type Reread = (first: Unwrapped, last: Unwrapped) => Iterable<Unwrapped>;

/** One step of a job. Of its output it holds only errors and bookmarks, since few steps are ever read. */
export class CiStep {
  /** The command, or the action's inputs. */
  script: Unwrapped[] = [];
  readonly verdicts: Unwrapped[] = [];
  /** The numbers of the lines that the service marked as errors. */
  readonly marked = new Set<number>();
  readonly lastErrors: Unwrapped[] = [];
  lineCount = 0;
  weight = 0;
  readonly #firstErrors: Unwrapped[] = [];
  readonly #bookmarks: { line: Unwrapped; weight: number }[] = [];
  #last: Unwrapped | undefined;
  #lastMarked: Unwrapped | undefined;

  constructor(
    readonly first: Unwrapped,
    readonly job: string | undefined,
    readonly name: string | undefined,
    /** The service's own set-up or clean-up. */
    readonly isChore = false,
  ) {}

  get lastLine(): number {
    return Math.max(
      ...[this.first, this.script.at(-1), this.#last, this.verdicts.at(-1)].map((last) => last?.line ?? 0),
    );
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
    return this.verdicts.length === 0 && this.#lastMarked ? [this.#lastMarked] : this.verdicts;
  }

  addScript(line: Unwrapped): void {
    if (this.script.length < MAX_SCRIPT_LINES) this.script.push(line);
  }

  addVerdict(line: Unwrapped): void {
    if (this.verdicts.length < MAX_VERDICTS) this.verdicts.push(line);
  }

  addOutput(line: Unwrapped): void {
    const isDue = this.weight >= (this.#bookmarks.at(-1)?.weight ?? -Infinity) + BOOKMARK_WEIGHT;
    if (isDue) this.#bookmarks.push({ line, weight: this.weight });
    this.#last = line;
    this.lineCount++;
    this.weight += line.text.length + LINE_WEIGHT;
    const own = withoutAnnotation(line);
    const isMarked = line.text.startsWith("##[error]");
    if (isMarked) this.#lastMarked = own;
    if (isMarked && this.marked.size < MAX_MARKED) this.marked.add(line.line);
    if (own.text.length >= MAX_ERROR_WIDTH || !(isMarked || isError(own.text))) return;
    if (this.#firstErrors.length < MAX_ERRORS) this.#firstErrors.push(own);
    if (this.lastErrors.push(own) > MAX_ERRORS) this.lastErrors.shift();
  }

  /** As much of the output's end as weighs about `room`, and the errors before that. */
  output(reread: Reread, room: number): Unwrapped[] {
    const from = this.#bookmarks.findLast(({ weight }, index) => index === 0 || this.weight - weight >= room)?.line;
    if (!from || !this.#last) return [];
    const errors = [...new Set([...this.#firstErrors, ...this.lastErrors])].filter(({ line }) => line < from.line);
    return [...errors, ...Array.from(reread(from, this.#last), withoutAnnotation)];
  }
}

function withoutAnnotation(line: Unwrapped): Unwrapped {
  return line.text.startsWith("##[") ? { ...line, text: line.text.replace(ANNOTATION, "") } : line;
}
