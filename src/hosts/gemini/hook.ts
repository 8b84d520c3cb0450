// A hook can replace a successful result only with the result of another tool, and if that call fails, both are lost.
// So the tool is Gemini's own `read_file`: it needs no server and no allow rule, and adds nothing to the text.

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
  /** Only a tail call has this. */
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
const MCP_ERROR =
  /^(MCP tool '[^']*' reported tool error) for function call: .* with response: (\[\{"functionResponse".*)$/s;

export const geminiHook: Hook = {
  answer(event, pith) {
    const name = valueAt(event, ["hook_event_name"]);
    if (name === "AfterTool") return v.is(ResultEvent, event) ? afterTool(event, pith) : undefined;
    if (name === "BeforeTool") return v.is(ToolEvent, event) ? findPith(event, pith) : undefined;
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

function afterTool(event: ResultEvent, pith: HookServices): Json | undefined {
  const { cwd, tool_name: tool, tool_response: response } = event;
  if (response.error) return shortError(tool, response.error.message, pith);
  const texts = [response.llmContent].flat().map((part) => (typeof part === "string" ? part : part.text));
  const parts = texts.flatMap((text) => [UNTRUSTED_TAG.exec(text) ?? []].filter((match) => match.length > 0));
  const content = parts.map(([, , inner]) => inner).join("\n");
  const result =
    tool === SHELL_TOOL ? shellResult(content, event) : { output: { text: content }, before: "", after: "" };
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

function shellResult(content: string, { cwd, tool_input: input, tool_response: response }: ResultEvent) {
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

/** A reason given after the call reaches the model as that call's error, which here it already was. */
function shortError(tool: string, message: string, pith: HookServices): Json | undefined {
  const [, head, json = ""] = MCP_ERROR.exec(message) ?? [];
  const [first]: unknown[] = attempt(() => JSON.parse(json)) ?? [];
  const result = valueAt(first, ["functionResponse", "response"]);
  const parts = valueAt(result, ["content"]) ?? valueAt(result, ["error", "content"]);
  const view = v.is(TextParts, parts) && pith.view({ tool, text: parts.map(({ text }) => text).join("\n") });
  return view ? { decision: "deny", reason: `${head}:\n${view}` } : undefined;
}

/** Settings cannot add to Gemini's PATH. Setup sends this event only if pith is not on it, and names the launcher. */
function findPith({ cwd, tool_input: { command } }: v.InferOutput<typeof ToolEvent>, { env }: HookServices) {
  if (!env.PITH_LAUNCHER || typeof command !== "string" || !command.startsWith("pith get ")) return undefined;
  // The user's rules about `pith get` would no longer match.
  if (geminiRules({ env, cwd }).command?.(command.split(" "))) return undefined;
  return { hookSpecificOutput: { tool_input: { command: shellQuote(env.PITH_LAUNCHER) + command.slice(4) } } };
}

/** `read_file` cuts off what is beyond either. */
const MAX_LINES = 2000;
const LONG_LINE = /[^\n]{2001,}/g;

interface GeminiSession extends Where {
  readonly id: string;
  /** `TEMPORARY/chats/NAME`, where `TEMPORARY` is Gemini's own folder for the project. */
  readonly transcript: string;
}

/** A function from text to the reply that shows it to the model. There is none if the call might not be made. */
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

/** A subagent may lack the tool. Events do not tell who called, but a subagent's transcript is then the newer. */
function isSubagentAtWork({ transcript, id }: GeminiSession): boolean {
  const folder = join(dirname(transcript), id);
  return namesIn(folder).some((name) => statSync(join(folder, name)).mtimeMs >= statSync(transcript).mtimeMs);
}

/** Ignore files bind `read_file` within the working folder, which may be the home folder. */
function mayBeIgnored(file: string, cwd: string): boolean {
  return file.startsWith(join(cwd, sep)) && Boolean(findAbove(cwd, ".git") || existsSync(join(cwd, ".geminiignore")));
}
