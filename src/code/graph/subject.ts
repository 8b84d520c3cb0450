// Finds the definitions that a question to the graph is about.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { distinctBy } from "../../text/lists";
import type { Definition } from "../index/index";
import { formatUnsearched, resolveScope, type Scope } from "../index/scope";
import type { ListingPaging } from "../listing";
import { qualifiedName } from "../parse/symbol";
import { findSimilarSymbols, nameDistance } from "../read/similar-names";
import { findDefinitions, nameParts, parseTarget } from "../target";
import { identifyDefinition } from "./references/references";

export interface GraphRequest extends ListingPaging {
  readonly target?: string;
}

const MAX_DEFINITIONS = 6;

export interface GraphSubject extends Scope {
  /** Each overload is one of them. */
  readonly definitions: readonly Definition[];
  /** As `pith read` takes it. */
  toTarget(definition: Definition): string;
  /** Each definition's target, once. */
  readonly title: string;
  /** Names the files that may use it unseen, or is empty. */
  readonly unsearched: string;
}

/** Finds what `FILE#name`, `#name` or a bare name means. It throws if that is nothing, or too many definitions. */
export async function resolveSubject(
  kind: string,
  target: string | undefined,
  context: Context,
): Promise<GraphSubject> {
  const exists = (path: string) => existsSync(resolve(context.cwd, path));
  const isBareName = target && /^[^/#]+$/.test(target) && !exists(target);
  const { file, name } = target ? parseTarget(isBareName ? `#${target}` : target, exists) : {};
  if (!name)
    throw new PithError("usage", `${kind} needs a symbol, as FILE#name or #name; for a file, try pith graph deps`);
  const scope = await resolveScope(file ?? ".", context);
  const { index, shown } = scope;
  const toTarget = ({ file, symbol }: Definition) => `${shown(file)}#${qualifiedName(symbol)}`;
  const distinct = (definitions: Definition[]) => distinctBy(definitions, identifyDefinition).map(toTarget);
  const word = nameParts(name).at(-1) ?? name;
  const named = [...new Set([name, word])].flatMap((each) => index.definitions(each));
  const candidates = file ? named.filter((each) => scope.files.includes(each.file)) : named;
  const symbols = findDefinitions(
    candidates.map(({ symbol }) => symbol),
    name,
  );
  const definitions = candidates.filter(({ symbol }) => symbols.includes(symbol));
  const targets = distinct(definitions);
  const unsearched = formatUnsearched(scope, word);
  if (targets.length === 0) {
    const alike = [...index.names()].filter((known) => nameDistance(word, known) < Infinity);
    const near = distinct(findSimilarSymbols(name, file && scope.files[0], alike.flatMap(index.definitions)));
    const next = near.length > 0 ? `did you mean ${near.slice(0, 3).join(" or ")}?` : "pith find searches the text";
    throw new PithError("not-found", `no symbol ${name} in ${file ?? "the project"}${unsearched}; ${next}`);
  }
  const title = targets.slice(0, MAX_DEFINITIONS).join(", ");
  if (targets.length > MAX_DEFINITIONS)
    throw new PithError("refused", `${name} has ${targets.length} definitions; name one, such as ${title}`);
  return { ...scope, definitions, toTarget, title, unsearched };
}
