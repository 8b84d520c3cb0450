// Answers Gemini CLI's hooks. A hook can replace a successful result only with the result of another tool, which Gemini
// calls a tail call, and if that call fails, both are lost. So a view is written to a file, and the tail call is
// Gemini's own `read_file`: it needs no server and no allow rule, and adds nothing to the text.
//
// Limits: context that another AfterTool hook adds to a digested result is dropped. Gemini's tool sandbox may hide pith
// from the shell, though views and the `get` tool still work. Its container sandbox is untested.

import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import * as v from "valibot";
import type { Where } from "../../system/context";
import { findAbove } from "../../system/paths";
import { makeFolder, namesIn, randomName, writePrivate } from "../../system/private-files";
import { attempt } from "../../text/errors";
import { type Json, valueAt } from "../../text/values";
import { shellQuote } from "../../text/words";
import type { Hook, HookServices } from "../host";
import { geminiRules, READ_TOOL, ruleAgainstReading, SHELL_TOOL } from "./rules";
import { escapeClosingTag, SHELL_STATUS, UNTRUSTED_TAG } from "./wrapper";

const TextParts = v.array(v.object({ text: v.string() }));
const ToolEvent = v.object({
  cwd: v.string(),
  tool_name: v.pipe(v.string(), v.regex(/^(?:run_shell_command$|mcp_)/)),
  tool_input: v.object({ command: v.optional(v.unknown()), dir_path: v.optional(v.unknown()) }),
  /** Only a tail call has this, and its result is a view already. */
  original_request_name: v.optional(v.never()),
});
const ResultEvent = v.object({
  ...ToolEvent.entries,
  session_id: v.pipe(v.string(), v.regex(/^[\w-]+$/)),
  transcript_path: v.pipe(v.string(), v.regex(/[\\/]chats[\\/][^\\/]+$/)),
  tool_response: v.object({
    llmContent: v.union([v.string(), TextParts]),
    returnDisplay: v.optional(v.unknown()),
    error: v.optional(v.object({ message: v.string() })),
  }),
});
type ResultEvent = v.InferOutput<typeof ResultEvent>;

const CLOSE = "</untrusted_context>";
/** How Gemini words an MCP tool's error. It captures the first clause, and the response as JSON. */
const MCP_ERROR =
  /^(MCP tool '[^']*' reported tool error) for function call: .* with response: (\[\{"functionResponse".*)$/s;

export const geminiHook: Hook = {
  answer(event, pith) {
    const name = valueAt(event, ["hook_event_name"]);
    if (name === "AfterTool") return v.is(ResultEvent, event) ? afterTool(event, pith) : undefined;
    if (name === "BeforeTool") return v.is(ToolEvent, event) ? pointAtLauncher(event, pith) : undefined;
    const additionalContext = name === "SessionStart" && pith.standingText();
    return additionalContext ? { hookSpecificOutput: { additionalContext } } : undefined;
  },
  sample: (output, scratch) => ({
    hook_event_name: "AfterTool",
    session_id: "doctor",
    transcript_path: join(scratch, "chats/session.jsonl"),
    cwd: join(scratch, "project"),
    tool_name: SHELL_TOOL,
    tool_input: { command: "sample" },
    tool_response: { llmContent: `<untrusted_context>\nOutput: ${output}\nProcess Group PGID: 1\n${CLOSE}` },
  }),
};

/** Replaces a large result by its view, inside the same tag and with the same status lines. */
function afterTool(event: ResultEvent, pith: HookServices): Json | undefined {
  const { cwd, tool_name: tool, tool_response: response } = event;
  if (response.error) return digestError(tool, response.error.message, pith);
  const texts = [response.llmContent].flat().map((part) => (typeof part === "string" ? part : part.text));
  const parts = texts.map((text) => UNTRUSTED_TAG.exec(text)).filter((match) => match !== null);
  const content = parts.map(([, , inner]) => inner).join("\n");
  const result =
    tool === SHELL_TOOL ? splitShellResult(content, event) : { output: { text: content }, before: "", after: "" };
  const show = prepareTailCall({ env: pith.env, cwd, id: event.session_id, transcript: event.transcript_path });
  if (!result || !show || parts.length < texts.length) return undefined;

  const view = pith.view({ tool, cwd, ...result.output })?.trimEnd();
  if (!view) return undefined;
  const hookSpecificOutput = show(
    `${parts[0]?.[1]}\n${result.before}${escapeClosingTag(view)}${result.after}\n${CLOSE}`,
  );
  // The user's screen would otherwise show only that a file was read.
  return hookSpecificOutput && { hookSpecificOutput, systemMessage: view };
}

/** Parts a command's output from the `Output: ` before it and the status lines after it. */
function splitShellResult(content: string, { cwd, tool_input: input, tool_response: response }: ResultEvent) {
  const before = "Output: ";
  if (!content.startsWith(before) || typeof input.command !== "string") return undefined;
  const body = content.slice(before.length);
  // The displayed text tells Gemini's status lines from a command's own that look the same.
  const shown = response.returnDisplay;
  const rest =
    typeof shown === "string" && body.startsWith(`${shown}\n`) ? body.slice(shown.length) : body.slice(-1000);
  const [after = ""] = SHELL_STATUS.exec(rest) ?? [];
  const code = /Exit Code: (\d+)/.exec(after)?.[1] ?? (after.includes("Signal: ") ? undefined : 0);
  const output = {
    text: body.slice(0, body.length - after.length),
    command: input.command,
    exit: code === undefined ? undefined : Number(code),
    cwd: resolve(cwd, String(input.dir_path ?? ".")),
  };
  return { output, before, after };
}

/**
 * Digests an MCP tool's large error. A denial after the call reaches the model as that call's error, which it already
 * was.
 */
function digestError(tool: string, message: string, pith: HookServices): Json | undefined {
  const [, head, json = ""] = MCP_ERROR.exec(message) ?? [];
  const [first]: unknown[] = attempt(() => JSON.parse(json)) ?? [];
  const result = valueAt(first, ["functionResponse", "response"]);
  const parts = valueAt(result, ["content"]) ?? valueAt(result, ["error", "content"]);
  const view = v.is(TextParts, parts) && pith.view({ tool, text: parts.map(({ text }) => text).join("\n") });
  return view ? { decision: "deny", reason: `${head}:\n${view}` } : undefined;
}

/**
 * Rewrites `pith get` to the launcher's full path, since settings cannot add to Gemini's PATH. The hook's command sets
 * PITH_LAUNCHER only where pith is not on the PATH.
 */
function pointAtLauncher({ cwd, tool_input: { command } }: v.InferOutput<typeof ToolEvent>, { env }: HookServices) {
  if (!env.PITH_LAUNCHER || typeof command !== "string" || !command.startsWith("pith get ")) return undefined;
  // A rule of the user's against `pith get` would not match the rewritten command, so that is left as it is.
  if (geminiRules({ env, cwd }).command?.(command.split(" "))) return undefined;
  return {
    hookSpecificOutput: { tool_input: { command: shellQuote(env.PITH_LAUNCHER) + command.slice("pith".length) } },
  };
}

/** `read_file` cuts off what is beyond this many lines, and the end of a line that fits `LONG_LINE`. */
const MAX_LINES = 2000;
const LONG_LINE = /[^\n]{2001,}/g;

interface GeminiSession extends Where {
  readonly id: string;
  /** `TEMPORARY/chats/NAME`, where `TEMPORARY` is Gemini's own folder for the project. */
  readonly transcript: string;
}

/** Makes a function that saves a text and gives the reply that shows it. There is none if the tail call might fail. */
function prepareTailCall(session: GeminiSession): ((text: string) => Json | undefined) | undefined {
  const chats = dirname(session.transcript);
  // Gemini keeps the output that it cuts here, and removes the folder with the session.
  const folder = join(dirname(chats), "tool-outputs", `session-${session.id}`);
  const file = join(folder, `pith-${randomName()}.txt`);
  if (isSubagentAtWork(session) || mayBeIgnored(file, session.cwd) || ruleAgainstReading(file, session)) return;
  return (text) => {
    const folded = text.replace(LONG_LINE, (line) => line.replace(/[^\n]{1000}(?!$)/gu, "$&\n"));
    if (folded.split("\n").length > MAX_LINES) return undefined;
    makeFolder(folder);
    writePrivate(file, folded, "wx");
    return { tailToolCallRequest: { name: READ_TOOL, args: { file_path: file } } };
  };
}

/**
 * Whether a subagent made the call, which may lack `read_file`. Events do not tell, but its transcript is then the
 * newer.
 */
function isSubagentAtWork({ transcript, id }: GeminiSession): boolean {
  const folder = join(dirname(transcript), id);
  return namesIn(folder).some((name) => statSync(join(folder, name)).mtimeMs >= statSync(transcript).mtimeMs);
}

/** Whether an ignore file may hide our file from `read_file`, as it can when Gemini runs in the home folder. */
function mayBeIgnored(file: string, cwd: string): boolean {
  return file.startsWith(join(cwd, sep)) && Boolean(findAbove(cwd, ".git") || existsSync(join(cwd, ".geminiignore")));
}
