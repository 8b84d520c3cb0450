import { type Context, createContext, Script } from "node:vm";
import { errorCode } from "../../text/errors";

const FIRST_MS = 3000;
const MS_PER_STEP = 100;

/** A context takes a millisecond to make, and a search of folded turns opens hundreds of outputs. */
let shared: Context | undefined;

/**
 * Runs the steps of a search, and throws `overdue` once they take far longer than their number explains.
 * Only `vm` can interrupt a regular expression in the middle of a match.
 */
export function deadline(overdue: Error): (step: () => void) => void {
  shared ??= createContext({ step: undefined });
  const context = shared;
  const script = new Script("step()");
  let allowance = FIRST_MS;
  return (step) => {
    const started = performance.now();
    context.step = step;
    try {
      script.runInContext(context, { timeout: Math.max(1, Math.ceil(allowance)) });
    } catch (error) {
      const ranOutOfStack = error instanceof RangeError;
      throw ranOutOfStack || errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? overdue : error;
    }
    allowance = Math.min(FIRST_MS, allowance + MS_PER_STEP - (performance.now() - started));
  };
}
