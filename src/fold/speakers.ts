// Tells who wrote a text that came in the user's role, or inside a tool's result. In doubt it is the user, whose words
// always stay. It imports nothing of Node's.

import type { Call, Message } from "./history";
import { toolKind } from "./tools";

/**
 * `instruction` holds until it is replaced, as a hook's note or a skill does. `report` comes from a subagent or a
 * background job, `file` shows a file's text, and `passing` mattered only when it was sent.
 */
export type Voice = "user" | "instruction" | "summary" | "report" | "file" | "passing";

const HOST_TAGS = [
  "system-reminder environment_context user_instructions skill turn_aborted subagent_notification",
  "session_context hook_context local-command-caveat",
].flatMap((names) => names.split(" "));
const AGENTS_NOTE = /^# AGENTS\.md instructions for [^\n]*\n+<INSTRUCTIONS>/;
const SUMMARY =
  /^(?:This session is being continued from|The conversation history before this point|Another language model started|<state_snapshot>)/;
/** Claude Code and opencode hand over what the user types during a turn in a reminder that opens so. */
const RELAYED = /^(?:The user (?:sent|has sent) (?:a new|the following|another) message|User message:)/;
const REPORT = /^(?:\[SYSTEM NOTIFICATION[^<]*)?<(?:task-notification|subagent_notification|teammate-message)/;
const FILE = /^(?: *\d+[\t→]|Called the \w+ tool|Result of calling the|Note: .* (?:was modified|was read|changed))/;
const PASSING =
  /^(?:<(turn_aborted|local-command-caveat|new-diagnostics|total_tokens)>[^<]*<\/\1>$|The (?:task tools|TodoWrite tool) ha|Token usage:|Whenever you read a file|This is a reminder that your todo)/;
const INTERRUPTION = /^(?:<system-reminder>\s*)?(?:\[Request interrupted by user|<turn_aborted>)/;
const REFUSAL =
  /^(?:Error: )?(?:The user (?:doesn't want to|rejected|has (?:denied|rejected))|Permission (?:for this|to use) [^\n]*(?:denied|rejected)|[^\n]{0,40}rejected by user|\[Operation Cancelled\])/;
const COMMENT = /the user said:|with the following feedback:/;

/** The text without the reminder's tags around it. */
export function unwrapped(text: string): string {
  const trimmed = text.trim();
  const isWrapped = trimmed.startsWith("<system-reminder>") && trimmed.endsWith("</system-reminder>");
  return isWrapped ? trimmed.slice("<system-reminder>".length, -"</system-reminder>".length).trim() : trimmed;
}

/** Tells whose a message is, by the tags and opening words that hosts use. */
export function classifyVoice({ speaker, text }: Message): Voice {
  if (speaker === "summary") return "summary";
  const inside = unwrapped(text);
  if (SUMMARY.test(inside)) return "summary";
  if (speaker === "user" && isBareReport(text)) return "report";
  if (speaker === "user" && !isHostBlock(text.trim())) return "user";
  if (RELAYED.test(inside)) return "user";
  if (REPORT.test(inside)) return "report";
  if (FILE.test(inside)) return "file";
  return inside === "" || PASSING.test(inside) ? "passing" : "instruction";
}

/** Whether a text is a subagent's report, which Claude Code sends with no reminder around it. */
export function isBareReport(text: string): boolean {
  return (
    text.startsWith("<task-notification>") &&
    /<\/task-notification>(?:\s*(?:Full transcript|Read the output).*)?\s*$/.test(text.slice(-600))
  );
}

/** Whether a text is in the host's tags from end to end. Any words outside them may be the user's. */
function isHostBlock(text: string): boolean {
  if (text.startsWith("Base directory for this skill: ")) return true;
  if (AGENTS_NOTE.test(text)) return /<\/(?:INSTRUCTIONS|environment_context)>$/.test(text.slice(-30));
  const tag = HOST_TAGS.find((each) => text.startsWith(`<${each}>`) && text.endsWith(`</${each}>`));
  if (!tag) return false;
  const afterEachEnd = text.split(`</${tag}>`).slice(1, -1);
  return afterEachEnd.every(
    (rest) => rest.trim() === "" || rest.trimStart().startsWith(`<${tag}>`) || !rest.includes(`<${tag}>`),
  );
}

export const isInterruption = ({ text }: Pick<Message, "text">) => INTERRUPTION.test(text);

export const wasRefused = ({ result }: Call) => REFUSAL.test(result?.text.slice(0, 400) ?? "");

/**
 * Whether what reads as a refusal may only be output. A file can hold the very words, and some formats mark no errors.
 */
export function mayBeOutput({ tool, result }: Call): boolean {
  return ["shell", "read", "search"].includes(toolKind(tool)) && !result?.isError;
}

/** Whether a result holds the user's answer to a question, or a comment on a refusal. */
export function isUsersReply(call: Call): boolean {
  return wasRefused(call)
    ? COMMENT.test(call.result?.text ?? "")
    : toolKind(call.tool) === "question" && Boolean(call.result);
}

/** The reminders at the end of a result, with their tags. The host may have added them, or the tool printed them. */
export function remindersIn({ result }: Call): Message[] {
  if (!result?.text.trimEnd().endsWith("</system-reminder>")) return [];
  const parts = result.text.split("</system-reminder>").slice(0, -1);
  return parts.flatMap((part) => {
    const start = part.lastIndexOf("<system-reminder>");
    return start < 0 ? [] : { speaker: "host", text: `${part.slice(start)}</system-reminder>` };
  });
}

/** What the user may have said by way of a result: a reply, or a message that the host relayed. */
export function userWordsIn(call: Call): string[] {
  if (isUsersReply(call)) return [call.result?.text ?? ""];
  return remindersIn(call).flatMap((reminder) => (classifyVoice(reminder) === "user" ? reminder.text : []));
}
