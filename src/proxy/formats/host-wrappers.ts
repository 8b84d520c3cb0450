// Sees through what hosts write around a tool's output. A policy must change only the output itself. A fold must know
// how the call ended, or its record would call a failed push done, and quote an envelope or an error as a file's text.

import type { Call, Result } from "../../fold/history";
import { toolKind } from "../../fold/tools";
import { SHELL_STATUS, UNTRUSTED_TAG } from "../../hosts/gemini/wrapper";
import { OUTPUT_UNWRAPPERS } from "../../hosts/wrapper.built";
import { attempt } from "../../text/errors";
import type { RequestResult } from "../conversation";
import { BodyCursor } from "./body-cursor";
import { isCodeModeScript, parseCommandEnvelope } from "./code-mode";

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

/**
 * For a fold: takes a command's output out of Codex's envelopes or Gemini CLI's tag, and puts it below a plain status.
 */
export function unwrapResult(call: Call, result: Result): Result {
  if (isCodeModeScript(call)) return { ...result, ...unwrapScript(result.text) };
  if (toolKind(call.tool) !== "shell") return result;
  return { ...result, ...(unwrapMetadata(result.text) ?? unwrapTag(result.text)) };
}

/** Marks a result such as `File not found: a.ts` as an error. In OpenAI's formats a result has no mark of failure. */
export function markFileToolFailure(call: Call, result: Result): Result {
  const hasFailed = ["read", "edit", "write"].includes(toolKind(call.tool)) && FILE_TOOL_FAILURE.test(result.text);
  return hasFailed ? { ...result, isError: true } : result;
}

type UnwrappedOutput = Pick<Result, "text" | "exit">;

/** Writes the status in the words that Codex itself uses outside code mode, which the fold reads. */
const withExitStatus = (exit: number, output: string): UnwrappedOutput => ({
  text: `Process exited with code ${exit}\nOutput:\n${output}`,
  exit,
});

/** Unwraps each envelope that a script of Codex's printed. It counts as failed if any of its commands did. */
function unwrapScript(text: string): UnwrappedOutput | undefined {
  const [status] = SCRIPT_COMPLETED.exec(text) ?? [];
  if (!status) return undefined;
  const lines = text.slice(status.length).trimEnd().split("\n");
  const opened = lines.map(unwrapEnvelope);
  if (!opened.some(Boolean)) return undefined;
  if (opened.length === 1) return opened[0];
  const printed = lines.map((line, at) => opened[at]?.text ?? line).join("\n");
  return { text: status + printed, exit: opened.find((each) => each?.exit)?.exit };
}

function unwrapEnvelope(line: string): UnwrappedOutput | undefined {
  const envelope = parseCommandEnvelope(line);
  if (!envelope) return undefined;
  const [output = "", exit] = [envelope.get("output").text, envelope.get("exit_code").value];
  if (typeof exit === "number") return withExitStatus(exit, output);
  const session = envelope.get("session_id");
  return session.exists ? { text: `Process running with session ID ${session.value}\nOutput:\n${output}` } : undefined;
}

/** Unwraps Codex's `{"output":"…","metadata":{"exit_code":1}}`. */
function unwrapMetadata(text: string): UnwrappedOutput | undefined {
  const envelope = BodyCursor.of(text.startsWith('{"output":') ? attempt(() => JSON.parse(text)) : undefined);
  const [output, exit] = [envelope.get("output").text, envelope.get("metadata").get("exit_code").value];
  return output !== undefined && typeof exit === "number" ? withExitStatus(exit, output) : undefined;
}

/**
 * Unwraps Gemini CLI's `Output: …`. A command that was killed, or that left jobs behind, keeps the lines that say so.
 */
function unwrapTag(text: string): UnwrappedOutput | undefined {
  const content = UNTRUSTED_TAG.exec(text)?.[2] ?? text;
  const [status] = (content.startsWith("Output: ") && SHELL_STATUS.exec(content)) || [];
  if (!status || /Signal|Background/.test(status)) return undefined;
  const exit = Number(/Exit Code: (-?\d+)/.exec(status)?.[1] ?? 0);
  return withExitStatus(exit, content.slice("Output: ".length, -status.length).replace(/^\(empty\)$/, ""));
}
