// Codex's sandbox holds commands to a permission profile. An MCP server runs outside it, so pith applies the profile.

import { join, resolve } from "node:path";
import { homeFolder } from "../../system/env";
import { repositoryRoot } from "../../system/paths";
import { attempt } from "../../text/errors";
import { isTable, valueAt } from "../../text/values";
import type { Rules, Where } from "../host";
import { escapeGlob, matchesGlob } from "../permissions/wildcard";
import { readSettings } from "../settings-file";
import { codexFolder, configIn, projectFolders } from "./files";

interface Entry {
  readonly key: string;
  readonly glob: string;
  readonly grant: unknown;
}

const BUILT_IN: Readonly<Record<string, object>> = {
  ":read-only": { ":root": "read" },
  ":workspace": { ":root": "read", ":workspace_roots": "write", ":tmpdir": "write", ":slash_tmp": "write" },
};

export function profileRules(where: Where): Rules["path"] {
  let profiles: Entry[][] | undefined;
  return (path, access) => {
    profiles ??= profilesOf(where);
    const allows = ({ grant }: Entry) => grant === "write" || grant === access;
    const refusal = profiles
      .map((entries) => {
        const matching = entries.filter(({ glob }) => matchesGlob(`${glob}/**`, path));
        // Inside a denied folder other than the root, only "write" opens another: "read" does not.
        return (
          matching.find(({ glob, grant }) => glob !== "/" && (grant !== "read" || access === "write")) ?? matching[0]
        );
      })
      .find((entry) => entry && !allows(entry));
    return refusal && `${JSON.stringify(refusal.key)} = "${refusal.grant}"`;
  };
}

/** A project may not be trusted, so it can only narrow what the user's files allow. */
function profilesOf(where: Where): Entry[][] {
  const read = (folder: string) => attempt(() => readSettings(configIn(folder)));
  const own = [codexFolder(where.env), "/etc/codex"].map(read);
  return [own, [...projectFolders(where).map(read), ...own]].map((layers) => entriesOf(layers, where));
}

/** The entries of the default profile, in the order in which they count: patterns, then the longest paths. */
function entriesOf(layers: readonly unknown[], where: Where): Entry[] {
  const settings = (...at: string[]) => layers.map((layer) => valueAt(layer, at)).filter(Boolean);
  const names = new Set(settings("default_permissions").slice(0, 1));
  for (const name of names)
    for (const parent of settings("permissions", `${name}`, "extends").slice(0, 1)) names.add(parent);
  const tablesOf = (field: string) => [...names].flatMap((name) => settings("permissions", `${name}`, field));
  // A profile that extends none opens only what it lists.
  const oldest = `${[...names].at(-1)}`;
  const inherited = settings("permissions", oldest).length > 0 ? { ":root": "deny" } : BUILT_IN[oldest];
  const roots = pairsIn(tablesOf("workspace_roots")).flatMap(([root, isOn]) => (isOn === true ? root : []));
  const entries = pairsIn([...tablesOf("filesystem"), inherited]).flatMap(([key, value]) =>
    globsOf(key, roots, where).flatMap((base) =>
      isTable(value)
        ? Object.entries(value).map(([inner, grant]) => ({ key: inner, glob: join(base, inner), grant }))
        : { key, glob: join(base, "."), grant: value },
    ),
  );
  const rank = ({ key, glob }: Entry) => (/[*?[]/.test(key) ? Number.MAX_SAFE_INTEGER : glob.length);
  return entries.sort((a, b) => rank(b) - rank(a));
}

const pairsIn = (tables: readonly unknown[]) => tables.filter(isTable).flatMap(Object.entries);

/** What a key of `filesystem` stands for. Some keys are no path, and stand for nothing. */
function globsOf(key: string, roots: readonly string[], where: Where): string[] {
  const { env, cwd } = where;
  if (key === ":workspace_roots" || key === ":project_roots") {
    // A server starts in the workspace. A command may have changed folder, but the sandbox holds it too.
    const workspace = env.CODEX_THREAD_ID ? repositoryRoot(cwd) : resolve(cwd);
    return [escapeGlob(workspace), ...roots.flatMap((root) => globsOf(root, [], where))];
  }
  if (key === ":root") return ["/"];
  if (key === ":minimal") return ["/etc", "/usr"];
  if (key === ":slash_tmp") return ["/tmp"];
  const glob = key === ":tmpdir" ? escapeGlob(env.TMPDIR ?? "") : key.replace(/^~/, () => escapeGlob(homeFolder(env)));
  return glob.startsWith("/") ? [glob] : [];
}
