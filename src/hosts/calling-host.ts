// How much of a command's output each host passes on by itself.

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

export const detectHost = (env: Env): string | undefined => Object.entries(MARKS).find(([mark]) => env[mark])?.[1];

/** How a host cuts a tool's output, without pith. Characters are taken for bytes. */
interface Limit {
  readonly bytes: number;
  readonly lines?: number;
  readonly bytesOnFailure?: number;
  /** Past its limit, it shows only this much of a success, and the path of a file with the rest. */
  readonly previewBytes?: number;
}

interface OutputSize {
  readonly bytes: number;
  readonly lines?: number;
  readonly exit?: number;
}

/** The limits of a host whose model writes scripts that parse what a command prints. */
export interface ParsingReader {
  /** What the model can be shown. */
  readonly shownBytes: number;
  /** What the caller of this command gets, which is more if it is a script. */
  readonly givenBytes: number;
}

const CODEX_BYTES = 40_000;
const CODEX_SCRIPT_BYTES = 1024 * 1024;

const LIMITS = new Map<string | undefined, Limit>([
  ["claude", { bytes: 30_000, bytesOnFailure: 10_000, previewBytes: 2200 }],
  ["codex", { bytes: CODEX_BYTES }],
  ["copilot", { bytes: 20_480, previewBytes: 900 }],
  ["gemini", { bytes: 40_000 }],
  ["opencode", { bytes: 50_000, lines: 2000 }],
  ["pi", { bytes: 50_000, lines: 2000 }],
]);
const USUAL_LIMIT: Limit = { bytes: 30_000 };

/** How much of some output the host would give to the model. */
export function bytesShownBy(host: string | undefined, { bytes, lines, exit }: OutputSize): number {
  const limit = LIMITS.get(host) ?? USUAL_LIMIT;
  if (exit && limit.bytesOnFailure) return Math.min(bytes, limit.bytesOnFailure);
  if (bytes > limit.bytes && limit.previewBytes) return limit.previewBytes;
  const share = lines && limit.lines ? Math.min(1, limit.lines / lines) : 1;
  return Math.min(bytes * share, limit.bytes);
}

/** Only Codex is one. With the `env` of a command, the id of its call tells whether a script made it. */
export function parsingReader(host: string | undefined, env: Env = {}): ParsingReader | undefined {
  if (host !== "codex") return undefined;
  const isScript = env.CODEX_TOOL_CALL_ID?.startsWith("exec-");
  return { shownBytes: CODEX_BYTES, givenBytes: isScript ? CODEX_SCRIPT_BYTES : CODEX_BYTES };
}
