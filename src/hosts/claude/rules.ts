// Applies Claude Code's deny and ask rules to a command or a path.

import { dirname } from "node:path";
import type { Caller } from "../../system/context";
import { homeFolder } from "../../system/env";
import type { Access, Rules } from "../host";
import { escapeGlob, matchesGlob, matchesWildcard } from "../permissions/wildcard";
import { type ClaudeSettingsLayer, findClaudeProject, readClaudeSettings, stringsInList } from "./settings";

/** `Tool`, or `Tool(pattern)`. */
interface Rule {
  readonly text: string;
  readonly tool: string;
  readonly pattern?: string;
  readonly layer: ClaudeSettingsLayer;
}

export function claudeRules(where: Caller): Rules {
  const project = findClaudeProject(where);
  const layers = readClaudeSettings(where.env, project);
  const [denied, asked] = [readRuleList(layers, "deny"), readRuleList(layers, "ask")];
  // The host never asks about the servers in its settings. It gives them this variable, and does not give it to commands.
  const isHostsServer = where.startsServer && where.env.CLAUDE_PROJECT_DIR;
  // Under a rule for all commands, the host has asked about this call of pith, which shows the command.
  const askedCommands = isHostsServer ? [] : asked.filter(({ pattern }) => pattern !== undefined);
  const covers = ({ pattern = "//", layer: { file, scope } }: Rule, path: string) => {
    const source = scope === "project" ? project : dirname(file);
    const glob = toGlob(pattern.replace(/^!/, ""), { home: homeFolder(where.env), project, source }).replace(
      /\/$/,
      "/*",
    );
    // Like the host, this ignores case, as some file systems do.
    return matchesGlob(`${glob}/**`.toLowerCase(), path.toLowerCase());
  };
  /** A later `!pattern` of the same file makes an exception, but not inside a folder that is denied as a whole. */
  const byPath = (rules: readonly Rule[], tool: string, path: string) => {
    const covering = rulesForTool(tool, rules).filter((rule) => covers(rule, path));
    const isException = ({ pattern }: Rule) => pattern?.startsWith("!");
    const isLifted = (rule: Rule, index: number) =>
      /^[^/~]/.test(rule.pattern ?? "") &&
      !covers(rule, dirname(path)) &&
      covering.slice(index).some((later) => isException(later) && later.layer === rule.layer);
    return covering.find((rule, index) => !isException(rule) && !isLifted(rule, index));
  };
  const pathRule = (rules: readonly Rule[], path: string, access: Access) =>
    byPath(rules, "Read", path) ?? (access === "write" ? byPath(rules, "Edit", path) : undefined);
  const spell = (deny?: Rule, ask?: Rule) => deny?.text ?? (ask && `${ask.text} (pith cannot ask)`);
  return {
    command: (words) =>
      spell(findCommandRule(denied, words.join(" ")), findCommandRule(askedCommands, words.join(" "))),
    path: (path, access) => spell(pathRule(denied, path, access), pathRule(asked, path, access)),
    pathsBindCommands: true,
  };
}

export function readRuleList(layers: readonly ClaudeSettingsLayer[], list: "deny" | "ask"): Rule[] {
  const managed = layers.filter(({ scope }) => scope === "managed");
  const counted = managed.some((each) => each.get("allowManagedPermissionRulesOnly") === true) ? managed : layers;
  return counted.flatMap((layer) =>
    stringsInList(layer.get("permissions", list)).map((text) => {
      const [, tool = text, pattern] = /^([^(]+)\((.*)\)$/s.exec(text.trim()) ?? [];
      return {
        text,
        tool,
        pattern: pattern === "*" ? undefined : pattern?.replace(/\\([()])/g, "$1") || undefined,
        layer,
      };
    }),
  );
}

export function findCommandRule(rules: readonly Rule[], command: string): Rule | undefined {
  return rulesForTool("Bash", rules).find(({ pattern: written = "*" }) => {
    const pattern = written.trim().replace(/:\*$/, " *");
    return matchesWildcard(pattern, command) || pattern === `${command} *`;
  });
}

function rulesForTool(name: string, rules: readonly Rule[]): Rule[] {
  return rules.filter(({ tool, pattern }) => (pattern === undefined ? matchesWildcard(tool, name) : tool === name));
}

/** A pattern is as in `.gitignore`, but its start says from which folder it counts. */
function toGlob(pattern: string, folders: { home: string; project: string; source: string }): string {
  const under = (folder: string, rest: string) => `${escapeGlob(folder)}/${rest}`;
  if (pattern.startsWith("//")) return pattern;
  if (pattern.startsWith("~/")) return under(folders.home, pattern.slice(2));
  if (pattern.startsWith("/")) return under(folders.source, pattern);
  const relative = pattern.replace(/^\.\//, "");
  const isOneName = !relative.replace(/\/(?:\*\*)?$/, "").includes("/");
  return under(folders.project, isOneName ? `**/${relative}` : relative);
}
