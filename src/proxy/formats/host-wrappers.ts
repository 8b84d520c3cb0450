// Makes a result say how its call ended, where the host hides that in a wrapping or the format has no field for it.
// Otherwise a record would call a failed push done, and quote an envelope or an error as a file's text.

import type { Call, Result } from "../../fold/history";
import { CODEX_STATUS } from "../../fold/outcomes";
import { toolKind } from "../../fold/tools";
import { SHELL_STATUS, UNTRUSTED } from "../../hosts/gemini/hook";
import { attempt } from "../../text/errors";
import type { RequestResult } from "../conversation";
import { BodyCursor } from "./body-cursor";
import { commandEnvelope, isScript } from "./code-mode";

const FAILURE = /^(?:(?:Exit code:|Process exited with code) -?[1-9]|Script failed)/m;

/** What a host writes around a tool's output is no part of its text, and stays when that is replaced. */
export const insideHostWrapper = (result: RequestResult): RequestResult =>
  belowStatus(result) ?? insideTag(result) ?? result;

function belowStatus(result: RequestResult): RequestResult | undefined {
  const [status] = result.text.match(CODEX_STATUS) ?? [];
  if (!status) return undefined;
  const isError = result.isError || FAILURE.test(status);
  return narrow({ ...result, isError }, result.text.slice(status.length), (text) => status + text);
}

/** Gemini CLI tells the model not to obey what is inside a tag. An image would stand outside it. */
function insideTag(result: RequestResult): RequestResult | undefined {
  const [, tag, content] = result.text.match(UNTRUSTED) ?? [];
  if (content === undefined) return undefined;
  const [before = ""] = content.match(/^Output: /) ?? [];
  const [after = ""] = content.match(SHELL_STATUS) ?? [];
  const inert = (text: string) => text.replace(/<(\/untrusted_context)>/gi, "&lt;$1&gt;");
  return narrow(
    { ...result, isError: result.isError || /Exit Code: -?[1-9]/.test(after), withImages: undefined },
    content.slice(before.length, content.length - after.length),
    (text) => `${tag}\n${before}${inert(text)}${after}\n</untrusted_context>`,
  );
}

function narrow(
  { isError, withText, withImages }: RequestResult,
  inside: string,
  frame: (text: string) => string,
): RequestResult {
  return {
    text: inside,
    isError,
    withText: (text) => withText(frame(text)),
    withImages: withImages && ((text, pngs) => withImages(frame(text), pngs)),
  };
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
  if (isScript(call)) return { ...result, ...fromScript(result.text) };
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
  const content = UNTRUSTED.exec(text)?.[2] ?? text;
  const [status] = (content.startsWith("Output: ") && SHELL_STATUS.exec(content)) || [];
  if (!status || /Signal|Background/.test(status)) return undefined;
  const exit = Number(/Exit Code: (-?\d+)/.exec(status)?.[1] ?? 0);
  return belowExit(exit, content.slice("Output: ".length, -status.length).replace(/^\(empty\)$/, ""));
}
