// Cursor: what setup writes, and the answers to its hooks.

import { join } from "node:path";
import * as v from "valibot";
import { type Env, homeFolder } from "../../system/env";
import { shellQuote } from "../../text/words";
import type { HookServices, Host, Json } from "../host";
import { RUN_NOTE } from "../run-note";
import { cursorRules } from "./rules";

/** An event does not name the tool's server, so pith's own answers are known only by being no longer than this. */
const OWN_ANSWER_CHARACTERS = 10_000;

const SessionStart = v.object({ hook_event_name: v.literal("sessionStart") });
const AfterMcpTool = v.object({
  hook_event_name: v.literal("postToolUse"),
  tool_name: v.pipe(v.string(), v.startsWith("MCP:")),
  tool_output: v.pipe(
    v.string(),
    v.parseJson(),
    v.looseObject({ content: v.array(v.looseObject({ text: v.optional(v.string()) })) }),
  ),
  workspace_roots: v.optional(v.array(v.string()), []),
});

const folder = (env: Env) => join(homeFolder(env), ".cursor");

export const cursor: Host = {
  name: "cursor",
  title: "Cursor",
  program: "cursor-agent",
  mark: "CURSOR_AGENT",
  folder,
  rules: cursorRules,
  changes({ env, project, launcher }) {
    const settings = project ? join(project, ".cursor") : folder(env);
    const file = join(settings, "hooks.json");
    const command = `${shellQuote(launcher)} hook cursor`;
    const server = { type: "stdio", command: launcher, args: ["mcp", "--host", "cursor"] };
    return [
      { file, why: "state the version of the format", at: ["version"], set: 1, isNeededByOthers: true },
      { file, why: "tell the model about pith run", at: ["hooks", "sessionStart"], append: { command } },
      { file, why: "digest large MCP results", at: ["hooks", "postToolUse"], append: { command, matcher: "MCP:.*" } },
      { file: join(settings, "mcp.json"), why: "offer pith's tools", at: ["mcpServers", "pith"], set: server },
    ];
  },
  hook: {
    answer,
    sample: (text) => ({
      hook_event_name: "postToolUse",
      tool_name: "MCP:logs",
      tool_output: JSON.stringify({ content: [{ type: "text", text }] }),
    }),
  },
};

function answer(event: unknown, pith: HookServices): Json | undefined {
  if (v.is(SessionStart, event)) return { additional_context: pith.standingText(RUN_NOTE) };
  const parsed = v.safeParse(AfterMcpTool, event);
  if (!parsed.success) return undefined;
  const { tool_name, tool_output, workspace_roots } = parsed.output;
  const content = tool_output.content.map((block) => {
    const { text = "" } = block;
    const output = { tool: tool_name.slice("MCP:".length), text, cwd: workspace_roots[0] };
    const view = text.length > OWN_ANSWER_CHARACTERS && pith.view(output);
    return view ? { ...block, text: view } : block;
  });
  if (content.every((block, index) => block === tool_output.content[index])) return undefined;
  return { updated_mcp_tool_output: { ...tool_output, content } as Json };
}
