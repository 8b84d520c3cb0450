import { appendFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { noteHookFired } from "../../store/hook-marks";
import { fileJson } from "../../system/paths";
import { attempt } from "../../text/errors";
import type { Json } from "../../text/values";
import { isTable, valueAt } from "../../text/values";
import { shellQuote } from "../../text/words";
import type { Hook, HookServices } from "../host";
import { answerAboutFold } from "../plugin/answers";
import { sessionStartReply } from "../session-start";
import { findSettledObstacle, MOD_MARK } from "./faults";
import { LOWERED } from "./plugin/threshold";
import { findClaudeProject, PROJECT_VARIABLE } from "./settings";

/** Bash goes through the shell prefix. The host's other tools read or edit files, or return a model's own words. */
export const DIGESTED_TOOLS = "^(Grep|mcp__(?!pith__).*)$";

/** An edit needs the exact text of its file, whichever tool read it. */
const READS_FILE = /__(?:read|get|view|open)[_-]?(?:text|multiple)?[_-]?files?(?:[_-]?(?:contents?|text).*)?$/i;
const SPILL_NOTICE = /^Error: result \(.*\) exceeds maximum allowed tokens\. Output has been saved to (.+)\.\n(.*)/;

type Event = Record<string, unknown>;

export const claudeHook: Hook = {
  answer(event, pith) {
    if (!isTable(event)) return undefined;
    const { hook_event_name: hookEventName } = event;
    if (hookEventName === "SessionStart") {
      attempt(() => prepareCommands(pith));
      // A fold keeps the first row, with the profiles, and its record holds all that a checkpoint would.
      if (event.source === "compact" && pith.env.PITH_JUST_FOLDED) return undefined;
      return sessionStartReply(event, pith);
    }
    if (event.type === "fold-start") return startMod(pith);
    if (hookEventName !== "PostToolUse") return answerAboutFold(event, pith);
    const updatedToolOutput = replacement(event, pith);
    return updatedToolOutput ? { hookSpecificOutput: { hookEventName, updatedToolOutput } } : undefined;
  },
  sample: (text) => ({
    hook_event_name: "PostToolUse",
    tool_name: "mcp__sample__logs",
    tool_input: {},
    tool_response: [{ type: "text", text }],
  }),
};

/**
 * The host reads this file before each command. One that starts while another loop folds would inherit the mod's
 * variables, and a Claude Code among its children would then compact at every step.
 */
function prepareCommands({ env }: HookServices): void {
  const { CLAUDE_ENV_FILE: file, CLAUDE_PROJECT_DIR: project } = env;
  const restoring = Object.entries(LOWERED).map(([name, ours]) => {
    const own = env[name];
    const restore = own && own !== ours ? `export ${name}=${shellQuote(own)}` : `unset ${name}`;
    return `[ "\${${name}-}" != ${ours} ] || ${restore}`;
  });
  const naming = project ? [`export ${PROJECT_VARIABLE}=${shellQuote(project)}`] : [];
  if (file) appendFileSync(file, `${[...naming, ...restoring, "unset PITH_JUST_FOLDED"].join("\n")}\n`);
}

function startMod(pith: HookServices): Json {
  const { env } = pith;
  noteHookFired(env, MOD_MARK);
  const obstacle = findSettledObstacle(env, findClaudeProject({ env, cwd: process.cwd() }));
  return { folds: !obstacle && pith.fold({ type: "fold-start" }).folds };
}

/** The host ignores a replacement that lacks the shape of the tool's own result. */
function replacement(event: Event, pith: HookServices): Json | undefined {
  const { tool_name: tool, tool_response: result } = event;
  if (typeof tool !== "string" || !new RegExp(DIGESTED_TOOLS).test(tool) || READS_FILE.test(tool)) return undefined;
  if (tool === "Grep") {
    if (!isTable(result) || result.mode !== "content" || typeof result.content !== "string") return undefined;
    const hasContext = ["-A", "-B", "-C", "context"].some((flag) => valueAt(event.tool_input, [flag]));
    const content = pith.view({ tool, text: result.content, command: hasContext ? "rg -C1" : "rg" });
    return content && { ...result, content };
  }
  if (typeof result !== "string") return withView(result, (text) => pith.view({ tool, text }));
  const [, file, format] = SPILL_NOTICE.exec(result) ?? [];
  if (file === undefined) return pith.view({ tool, text: result });
  // A server's own text could name any file.
  if (dirname(resolve(file)) !== spillFolder(event)) return undefined;
  if (!format?.startsWith("Format: JSON array with schema: [{type: string"))
    return pith.view({ tool, text: result, file });
  const blocks: unknown = fileJson(file);
  const isAllText = Array.isArray(blocks) && blocks.every(isText);
  return pith.view(isAllText ? { tool, text: joined(blocks) } : { tool, text: result, file });
}

/** The text blocks become one, and images and the like follow it. */
function withView(blocks: unknown, viewOf: (text: string) => string | undefined): Json | undefined {
  if (!Array.isArray(blocks)) return undefined;
  const text = viewOf(joined(blocks.filter(isText)));
  return text && [{ type: "text", text }, ...blocks.filter((block) => !isText(block))];
}

const isText = (block: unknown): block is { text: string } =>
  isTable(block) && block.type === "text" && typeof block.text === "string";

const joined = (blocks: readonly { text: string }[]) => blocks.map(({ text }) => text).join("\n");

const spillFolder = (event: Event) => join(`${event.transcript_path}`.replace(/\.jsonl$/, ""), "tool-results");
