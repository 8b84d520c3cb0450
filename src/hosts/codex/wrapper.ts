// Codex writes a command's status above its output, as in "Process exited with code 1\nOutput:\n". This parts the two.

import { CODEX_STATUS } from "../../fold/outcomes";
import type { UnwrappedOutput } from "../host";

const FAILURE = /^(?:(?:Exit code:|Process exited with code) -?[1-9]|Script failed)/m;

export default function unwrapCodexOutput(text: string): UnwrappedOutput | undefined {
  const [status] = text.match(CODEX_STATUS) ?? [];
  if (!status) return undefined;
  return {
    text: text.slice(status.length),
    isError: FAILURE.test(status),
    allowsImages: true,
    wrap: (replacement) => status + replacement,
  };
}
