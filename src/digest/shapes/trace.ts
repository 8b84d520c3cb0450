import { rangesOf, type Shape } from "../shape";
import { traceFacts } from "../trace/facts";
import { LIKE_A_FRAME } from "../trace/frames";
import { findTraces } from "../trace/traces";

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
