// The `deps` question of `pith graph`: what a file or a folder imports, and what imports it.

import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { groupBy } from "../../text/lists";
import { pluralize } from "../../text/words";
import { formatUnsearched, resolveScope, type Scope } from "../index/scope";
import { type ListingPage, pageListing } from "../listing";
import { openImportGraph } from "./imports/import-graph";
import type { GraphRequest } from "./subject";

const HEADINGS = {
  local: "imports:",
  external: "external:",
  unresolved: "not found in the project:",
  importer: "imported by:",
};

export interface Dependency {
  readonly relation: keyof typeof HEADINGS;
  /** A file, a folder of which several files are imported at once, or else the module as the source spells it. */
  readonly name: string;
  /** Where an importer imports. */
  readonly line?: number;
  readonly names: readonly string[];
  readonly isByNameAlone: boolean;
}

export interface DepsResult extends ListingPage<Dependency> {
  readonly kind: "deps";
}

export async function listDependencies(
  { target = ".", ...paging }: GraphRequest,
  context: Context,
): Promise<DepsResult> {
  const scope = await resolveScope(target, context).catch((error) => {
    if (!(error instanceof PithError && error.kind === "not-found" && target.includes("#"))) throw error;
    throw new PithError("usage", "deps takes a file or a folder; for a symbol, try pith graph refs");
  });
  const groups = groupBy(findDependencies(scope), ({ relation, name }) => `${relation} ${name}`).values();
  const merged = Array.from(groups, (same) => ({
    ...same[0],
    names: [...new Set(same.flatMap(({ names }) => names))],
  }));
  const of = (relation: string) => merged.filter((each) => each.relation === relation);
  const head = `${target}: ${of("local").length} local, ${of("external").length} external, ${pluralize(of("importer").length, "importer")}${formatCaveat(scope)}${formatUnsearched(scope)}`;
  const entries = Object.keys(HEADINGS).flatMap(of);
  const headingOf = ({ relation }: Dependency) => HEADINGS[relation];
  const command = ["graph", "deps", target];
  return {
    kind: "deps",
    ...pageListing({ command, head, entries, word: formatDependency, headingOf }, paging, context),
  };
}

/** The imports that cross the edge of the scope, either way. */
function* findDependencies({ index, files: inside, shown }: Scope): Generator<Dependency> {
  const graph = openImportGraph(index);
  const scope = new Set(inside);
  for (const { import: imported, files, isByNameAlone, isPackage } of inside.flatMap(graph.importsOf)) {
    const { specifier, names } = imported;
    const relation = /^\.\.?(?:\/|\w|$)/.test(specifier) ? "unresolved" : "external";
    if (files.length === 0) yield { relation, name: specifier, names, isByNameAlone };
    for (const file of files.filter((each) => !scope.has(each))) {
      const name = isPackage && files.length > 1 ? shown(file).replace(/[^/]*$/, "") || "./" : shown(file);
      yield { relation: "local", name, names, isByNameAlone };
    }
  }
  for (const importer of new Set(inside.flatMap(graph.importersOf).sort())) {
    for (const { import: imported, files, isByNameAlone } of scope.has(importer) ? [] : graph.importsOf(importer)) {
      if (!files.some((file) => scope.has(file))) continue;
      yield { relation: "importer", name: shown(importer), line: imported.line, names: imported.names, isByNameAlone };
    }
  }
}

/** Says why a file's own imports may be missing from the answer. */
function formatCaveat({ index, files: [file = ""], isFile }: Scope): string {
  if (!isFile) return "";
  const reason = index.skipped.find((each) => each.file === file)?.reason ?? "in no known language";
  if (!index.files.includes(file)) return ` (its own imports were not read: it is ${reason})`;
  return index.parsed(file).isPartial ? " (partial: it has a syntax error)" : "";
}

function formatDependency({ name, line, names, isByNameAlone }: Dependency): string {
  return [line ? `${name}:${line}` : name, names.join(", "), isByNameAlone && "(by name)"].filter(Boolean).join(" ");
}
