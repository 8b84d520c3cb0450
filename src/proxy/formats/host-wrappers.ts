// Makes a result say how its call ended, where the host hides that in a wrapping or the format has no field for it.
// Otherwise a record would call a failed push done, and quote an envelope or an error as a file's text.

import type { Call, Result } from "../../fold/history";
import { toolKind } from "../../fold/tools";
import { SHELL_STATUS, UNTRUSTED_TAG } from "../../hosts/gemini/wrapper";
import { OUTPUT_UNWRAPPERS } from "../../hosts/wrapper.built";
import { attempt } from "../../text/errors";
import type { RequestResult } from "../conversation";
import { BodyCursor } from "./body-cursor";
import { commandEnvelope, isCodeModeScript } from "./code-mode";

/** Narrows a result to the tool's own output. What a host wrote around that stays when the output is replaced. */
export function insideHostWrapper(result: RequestResult): RequestResult {
  const { withText, withImages } = result;
  for (const unwrap of OUTPUT_UNWRAPPERS.values()) {
    const output = unwrap(result.text);
    if (!output) continue;
    return {
      text: output.text,
      isError: result.isError || output.isError,
      withText: (text) => withText(output.wrap(text)),
      withImages: output.allowsImages && withImages ? (text, pngs) => withImages(output.wrap(text), pngs) : undefined,
    };
  }
  return result;
}

const SCRIPT_COMPLETED = /^Script completed\nWall time .*\nOutput:\n+/;
/** How the file tools of pi and opencode, and those that pass on Node's errors, begin a failure. */
const FILE_TOOL_FAILURE = new RegExp(
  `^(?:${[
    "Error: |E[A-Z]{4,}: |File not found|Could not (?:find|edit) |Cannot read binary|Offset \\d+ is ",
    "Found (?:\\d+ occurrences|multiple matches)|No changes (?:made|to apply)|Refusing replacement|You must read ",
    "old(?:Text|String) (?:must not|cannot) be|edits\\[\\d+\\]|Edit tool input is invalid|Validation failed for tool",
    "The \\w+ tool was called with invalid|The user has specified a rule|(?:Operation|Tool execution) aborted",
    "\\[Tool execution was interrupted",
  ].join("|")})`,
);

/** A command's output is taken out of Codex's envelopes and Gemini CLI's tag, and put below a plain status. */
export function unwrapResult(call: Call, result: Result): Result {
  if (isCodeModeScript(call)) return { ...result, ...fromScript(result.text) };
  if (toolKind(call.tool) !== "shell") return result;
  return { ...result, ...(fromMetadata(result.text) ?? fromTag(result.text)) };
}

/** For OpenAI's formats, in which a result has no mark of failure. */
export function markFileToolFailure(call: Call, result: Result): Result {
  const hasFailed = ["read", "edit", "write"].includes(toolKind(call.tool)) && FILE_TOOL_FAILURE.test(result.text);
  return hasFailed ? { ...result, isError: true } : result;
}

type Opened = Pick<Result, "text" | "exit">;

/** In the words that Codex itself uses outside code mode, which the fold reads. */
const belowExit = (exit: number, output: string): Opened => ({
  text: `Process exited with code ${exit}\nOutput:\n${output}`,
  exit,
});

/** A script that ran several commands counts as failed if any of them did. */
function fromScript(text: string): Opened | undefined {
  const [status] = SCRIPT_COMPLETED.exec(text) ?? [];
  if (!status) return undefined;
  const lines = text.slice(status.length).trimEnd().split("\n");
  const opened = lines.map(fromEnvelope);
  if (!opened.some(Boolean)) return undefined;
  if (opened.length === 1) return opened[0];
  const printed = lines.map((line, at) => opened[at]?.text ?? line).join("\n");
  return { text: status + printed, exit: opened.find((each) => each?.exit)?.exit };
}

function fromEnvelope(line: string): Opened | undefined {
  const envelope = commandEnvelope(line);
  if (!envelope) return undefined;
  const [output = "", exit] = [envelope.get("output").text, envelope.get("exit_code").value];
  if (typeof exit === "number") return belowExit(exit, output);
  const session = envelope.get("session_id");
  return session.exists ? { text: `Process running with session ID ${session.value}\nOutput:\n${output}` } : undefined;
}

/** `{"output":"…","metadata":{"exit_code":1}}` */
function fromMetadata(text: string): Opened | undefined {
  const envelope = BodyCursor.of(text.startsWith('{"output":') ? attempt(() => JSON.parse(text)) : undefined);
  const [output, exit] = [envelope.get("output").text, envelope.get("metadata").get("exit_code").value];
  return output !== undefined && typeof exit === "number" ? belowExit(exit, output) : undefined;
}

/** A command that was killed, or that left jobs behind, keeps the lines that say so. */
function fromTag(text: string): Opened | undefined {
  const content = UNTRUSTED_TAG.exec(text)?.[2] ?? text;
  const [status] = (content.startsWith("Output: ") && SHELL_STATUS.exec(content)) || [];
  if (!status || /Signal|Background/.test(status)) return undefined;
  const exit = Number(/Exit Code: (-?\d+)/.exec(status)?.[1] ?? 0);
  return belowExit(exit, content.slice("Output: ".length, -status.length).replace(/^\(empty\)$/, ""));
}
