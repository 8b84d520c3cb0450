// Errors: the one class for expected failures, and the ways to go on after an unexpected one without losing its cause.

/** `usage` is a malformed request (exit 2). The others are sound requests that cannot be met (exit 1). */
export type ErrorKind = "usage" | "not-found" | "refused";

/** An expected failure. Its message is one line that names the cause and the next step. */
export class PithError extends Error {
  override readonly name = "PithError";

  /** Each bundle has its own copy of this class, and errors cross between them. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "PithError";
  }

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a system error. */
export function errorCode(error: unknown): string | undefined {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : undefined;
}

/** Something that went wrong inside pith, after which it carried on. */
export interface Fault {
  /** What pith was doing, such as `digest`. */
  readonly where: string;
  readonly error: unknown;
}

/** Each bundle has its own copy of this module, so the list is kept where they all find it. */
const FAULTS = Symbol.for("pith.faults");
const MAX_FAULTS = 20;

function pendingFaults(): Fault[] {
  const holder = globalThis as { [FAULTS]?: Fault[] };
  holder[FAULTS] ??= [];
  return holder[FAULTS];
}

/** Keeps the cause of a fault that pith fails open on. The front that is running later writes it to the ledger. */
export function noteFault(where: string, error: unknown): void {
  const faults = pendingFaults();
  // One request may meet the same fault many times, as with a broken file that is read for each path.
  const isRepeat = faults.some((fault) => fault.where === where && errorMessage(fault.error) === errorMessage(error));
  if (!isRepeat && faults.length < MAX_FAULTS) faults.push({ where, error });
}

/** Does work that pith can go on without, such as a digest. If it throws, the cause is noted and there is no result. */
export function failOpen<T>(where: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    noteFault(where, error);
    return undefined;
  }
}

/** Removes and returns the faults that have been noted. */
export function takeFaults(): Fault[] {
  return pendingFaults().splice(0);
}

/** Whether an error is a mistake in pith's code. Node's own errors for bad input, such as a bad URL, have a code. */
export function isProgrammingError(error: unknown): boolean {
  return (error instanceof TypeError || error instanceof ReferenceError) && errorCode(error) === undefined;
}

/** Does work whose failure only means "not available", such as reading a file. A programming error is noted. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (isProgrammingError(error)) noteFault("a step that may fail", error);
    return undefined;
  }
}
