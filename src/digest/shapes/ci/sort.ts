import type { CiStep } from "./step";
import type { Unwrapped } from "./unwrap";

/** What is worth keeping of a log's steps. */
export interface Sorted {
  /** The steps to read, in the log's order. */
  readonly kept: CiStep[];
  /** Lines that report an error in a step that went on to pass. */
  readonly survived: Unwrapped[];
  readonly total: number;
  readonly failed: number;
}

const MAX_KEPT = 40;
const MAX_SURVIVED = 400;

/** Keeps the steps that failed. Where none did, the log may be cut off or clean: its last and longest steps stand in. */
export function sortSteps(steps: Iterable<CiStep>): Sorted {
  const [kept, cancelled, survived]: [CiStep[], CiStep[], Unwrapped[]] = [[], [], []];
  let [total, failed] = [0, 0];
  let [last, previous, longest]: (CiStep | undefined)[] = [];
  let opening: CiStep | undefined;
  for (const step of steps) {
    last = step;
    if (step.first.line === 1) opening = step;
    if (!step.isChore || step.hasFailed) total++;
    if (step.hasFailed) {
      failed++;
      const list = step.wasCancelled ? cancelled : kept;
      // A step that fails without a word only passes on the outcome of the one before it.
      if (previous && previous.job === step.job && step.lineCount === 0 && kept.length === 0) list.push(previous);
      if (list.length < (step.wasCancelled ? 2 : MAX_KEPT)) list.push(step);
      previous = undefined;
    } else if (!step.isChore) {
      previous = step;
      if (step.lineCount >= (longest?.lineCount ?? 0)) longest = step;
      // The steps after a failure often print the logs that explain it. Other jobs have nothing to add.
      if (kept.length > 0 && kept.at(-1)?.job !== step.job) continue;
      if (survived[0]?.job !== step.first.job && kept.length === 0) survived.length = 0;
      survived.push(...step.lastErrors);
      survived.splice(0, survived.length - MAX_SURVIVED);
    }
  }
  const standIns = new Set([longest ?? last, previous].filter((step) => step !== undefined));
  const chosen = new Set([kept, cancelled].find((list) => list.length > 0) ?? standIns);
  // Another command may have printed something before the log.
  if (opening?.first.hadPrefix === false && !opening.isChore && last?.first.hadPrefix) chosen.add(opening);
  return { kept: [...chosen].sort((a, b) => a.first.line - b.first.line), survived, total, failed };
}
