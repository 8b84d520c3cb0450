import type { Env } from "../system/env";

/** Every host's `mark`, with its name. They are listed apart so that a run outside any host need not load the hosts. */
const MARKS = {
  CLAUDECODE: "claude",
  CODEX_THREAD_ID: "codex",
  GEMINI_CLI: "gemini",
  OPENCODE: "opencode",
  COPILOT_CLI: "copilot",
  CURSOR_AGENT: "cursor",
} as const;

export type HostMark = keyof typeof MARKS;

export const markedHost = (env: Env): string | undefined => Object.entries(MARKS).find(([mark]) => env[mark])?.[1];
