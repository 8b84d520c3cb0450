// Where Claude Code keeps its settings, and which of them count.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Where } from "../../system/context";
import { type Env, homeFolder } from "../../system/env";
import { findAbove, findMainCheckout, repositoryRoot } from "../../system/paths";
import { attempt } from "../../text/errors";
import { valueAt } from "../../text/values";
import { readSettingsOrSkip } from "../settings-file";

/** One settings file. A file that cannot be parsed is empty, as it is for the host. */
export interface ClaudeSettingsLayer {
  readonly file: string;
  readonly scope: "managed" | "project" | "user";
  get(...path: string[]): unknown;
}

/** The host tells its hooks and servers where the session started. Our hook passes that on to commands in this. */
export const PROJECT_VARIABLE = "PITH_CLAUDE_PROJECT";

const MANAGED_FOLDER = process.platform === "darwin" ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";

export const claudeFolder = (env: Env) => env.CLAUDE_CONFIG_DIR || join(homeFolder(env), ".claude");

/** It lists the MCP servers, those of single projects too. */
export const stateFile = (env: Env) => join(env.CLAUDE_CONFIG_DIR || homeFolder(env), ".claude.json");

/** The settings that are this user's alone: a project's `settings.json` is shared. */
export const personalSettingsFile = (env: Env, project?: string) =>
  project ? join(project, ".claude/settings.local.json") : join(claudeFolder(env), "settings.json");

/** The folder in which the session started, or the likeliest one. */
export function findClaudeProject({ env, cwd }: Where): string {
  const named = env.CLAUDE_PROJECT_DIR || env[PROJECT_VARIABLE];
  const marks = named ? [] : [".claude/settings.json", ".claude/settings.local.json", ".git"];
  const folders = marks.flatMap((mark) => findAbove(cwd, mark)?.slice(0, -mark.length - 1) || []);
  return named || (folders.find((folder) => folder !== homeFolder(env)) ?? cwd);
}

/** The host's copy of what an organisation sets from Anthropic's console. */
export const readServerLayer = (env: Env) => readLayer(join(claudeFolder(env), "remote-settings.json"), "managed");

/** The strongest first. */
export function readClaudeSettings(env: Env, project?: string): ClaudeSettingsLayer[] {
  const dropIns = attempt(() => readdirSync(join(MANAGED_FOLDER, "managed-settings.d"))) ?? [];
  const managed = [
    "managed-settings.json",
    ...dropIns
      .filter((name) => /^[^.].*\.json$/.test(name))
      .sort()
      .map((name) => `managed-settings.d/${name}`),
  ];
  return [
    readServerLayer(env),
    ...managed.reverse().map((name) => readLayer(join(MANAGED_FOLDER, name), "managed")),
    ...(project ? projectFiles(env, project) : []).map((file) => readLayer(file, "project")),
    readLayer(personalSettingsFile(env), "user"),
  ];
}

function projectFiles(env: Env, project: string): string[] {
  const repository = repositoryRoot(project);
  const local = [findMainCheckout(repository), repository, project].map((folder) => personalSettingsFile(env, folder));
  const files = [...local, join(project, ".claude/settings.json")];
  return [...new Set(files)].filter((file) => file !== personalSettingsFile(env));
}

export function readLayer(file: string, scope: ClaudeSettingsLayer["scope"]): ClaudeSettingsLayer {
  const settings = readSettingsOrSkip(file);
  return { file, scope, get: (...path) => valueAt(settings, path) };
}

export const stringsInList = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
