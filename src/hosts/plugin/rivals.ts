// Finds another plugin that rewrites a host's history. Two of them would undo each other's work, so pith then starts no fold.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Where } from "../../system/context";
import { attempt } from "../../text/errors";
import { isTable } from "../../text/values";
import type { Hook, HostFault } from "../host";

/** A plugin as a host's settings or folders name it, and where its source is, if that is known. */
export interface InstalledPlugin {
  readonly name: string;
  readonly path?: string;
}

/** As in `@tarquinen/opencode-dcp`, `pi-context-prune` and `magic-context`. */
const KNOWN_RIVAL = /\bdcp\b|context-prun|magic-context/i;
const SOURCE_FILE = /(?<!\.d|\.test|\.spec)\.[cm]?[jt]s$/;
const NOT_LOADED = /^(?:\..*|node_modules|tests?|examples?|docs?)$/;
const MAX_DEPTH = 3;
const MAX_SOURCE_BYTES = 8 * 1024 ** 2;

/** `hook` matches source that handles the host's event for rewriting the history. */
export function findRival(plugins: readonly InstalledPlugin[], hook: RegExp): HostFault | undefined {
  const others = plugins.filter(({ name }) => basename(name) !== "pith.js");
  const rival = others.find(({ name, path }) => KNOWN_RIVAL.test(basename(name)) || (path && usesHook(path, hook)));
  if (!rival) return undefined;
  return { problem: `${rival.name} also rewrites the history`, fix: "remove it to let pith fold" };
}

/** What a host loads from one of its plugin folders. */
export function pluginsIn(folder: string): InstalledPlugin[] {
  const paths = namesIn(folder).map((name) => join(folder, name));
  return paths.filter((path) => SOURCE_FILE.test(path) || isFolder(path)).map((path) => ({ name: path, path }));
}

/** A hook that starts no fold while there is an obstacle. A fold made earlier is still given, since reasoning is bound to it. */
export function yieldToRivals(obstacle: (where: Where) => HostFault | undefined, hook: Hook): Hook {
  return {
    ...hook,
    answer(event, pith) {
      const mustYield = isTable(event) && event.type === "fold" && obstacle({ env: pith.env, cwd: process.cwd() });
      return hook.answer(mustYield ? { ...event, mayStart: false } : event, pith);
    },
  };
}

function usesHook(path: string, hook: RegExp, depth = 0): boolean {
  if (isFolder(path))
    return depth < MAX_DEPTH && namesIn(path).some((name) => usesHook(join(path, name), hook, depth + 1));
  const stats = SOURCE_FILE.test(path) ? attempt(() => statSync(path)) : undefined;
  if (!stats?.isFile() || stats.size > MAX_SOURCE_BYTES) return false;
  return hook.test(attempt(() => readFileSync(path, "utf8")) ?? "");
}

const isFolder = (path: string) => attempt(() => statSync(path).isDirectory()) === true;
const namesIn = (folder: string) => (attempt(() => readdirSync(folder)) ?? []).filter((name) => !NOT_LOADED.test(name));
