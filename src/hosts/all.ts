// The one list of hosts. To add one, make its folder (see host.ts) and name it here. The build reads this file too.

import { antigravity } from "./antigravity";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import type { Host } from "./host";
import { opencode } from "./opencode";
import { pi } from "./pi";

export const HOSTS: readonly Host[] = [claude, codex, pi, gemini, opencode, cursor, copilot, antigravity];
