import { rangesOf, type Shape } from "../../shape";
import { traceFacts } from "./facts";
import { LIKE_A_FRAME } from "./frames";
import { findTraces } from "./traces";

/** Stack traces, alone or inside a log. */
export const traceShape: Shape = {
  name: "trace",
  reads: "failures",
  skipsPrintedFiles: true,
  claim(stream) {
    if (!LIKE_A_FRAME.test(stream.sample)) return undefined;
    const { traces, claimed } = findTraces(stream.lines());
    return traces.length > 0 ? { lines: rangesOf(claimed), facts: traceFacts(traces), mayBeCaught: true } : undefined;
  },
};
