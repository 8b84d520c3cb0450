// Turns the matches of a language's query into symbols and imports. docs/languages.md explains the captures.

import type { Node, QueryMatch } from "web-tree-sitter";
import { lineFinder } from "../../text/offsets";
import { declaredBy } from "./c-family";
import { extentOf } from "./extent";
import type { Language } from "./languages";
import { extendHeadings } from "./sections";
import type { CodeSymbol, Import } from "./symbol";

const NOT_A_KIND = /^(?:_|import|(?:name|owner|body)$)/;
const HAS_METHODS = new Set([
  "class",
  "interface",
  "struct",
  "enum",
  "trait",
  "impl",
  "object",
  "record",
  "protocol",
  "extension",
]);

const captured = ({ captures }: QueryMatch, name: string) =>
  captures.filter((capture) => capture.name === name).map(({ node }) => node);

const unquoted = ({ text }: Node) =>
  text
    .trim()
    .replace(/^(["'`])(.*)\1$/s, "$2")
    .replace(/\s+/g, " ");

export function symbolsIn(matches: readonly QueryMatch[], text: string, language: Language): CodeSymbol[] {
  const lineAt = lineFinder(text);
  const open: CodeSymbol[] = [];
  return definitionsIn(matches, text, language).map(({ name, nameStart, kind, owners, extent }) => {
    const [start, end] = extent.span;
    while (open.length > 0 && !encloses(open.at(-1), start, end)) open.pop();
    const parent = open.at(-1);
    const isMethod = kind === "function" && (owners.length > 0 || HAS_METHODS.has(parent?.kind ?? ""));
    const symbol = {
      name,
      kind: isMethod ? "method" : kind,
      owners: parent ? [...parent.owners, parent.name, ...owners] : owners,
      depth: open.length,
      firstLine: lineAt(start),
      nameLine: lineAt(nameStart),
      lastLine: lineAt(end - 1),
      ...extent,
    };
    open.push(symbol);
    return symbol;
  });
}

/** Names that one declaration shares have the same span, and stand side by side. */
function encloses(outer: CodeSymbol | undefined, start: number, end: number): boolean {
  return outer !== undefined && end <= outer.span[1] && end - start < outer.span[1] - outer.span[0];
}

/** Where several patterns match one name, the first in the query decides. One without a kind hides the name. */
function definitionsIn(matches: readonly QueryMatch[], text: string, { wrappers, nameless }: Language) {
  const taken = new Set<number>();
  const takenBodies = new Set<number | undefined>();
  const definitions = matches
    .toSorted((a, b) => a.patternIndex - b.patternIndex)
    .flatMap((match) => {
      const whole = match.captures.find(({ name }) => !NOT_A_KIND.test(name));
      const marked = captured(match, "name");
      // `module.exports = function start() {}` is known as `start`.
      const own = marked.every((node) => nameless.includes(node.text)) && whole?.node.childForFieldName("name");
      const declared = (own ? [own] : marked).map((node) => declaredBy(node));
      const names = declared.map(({ name }) => name);
      const nameStart = names[0]?.startIndex;
      if (nameStart === undefined || taken.has(nameStart)) return [];
      taken.add(nameStart);
      if (!whole) return [];
      const { drop, level } = match.setProperties ?? {};
      const spelled = names.map(unquoted).join(".");
      const name = drop ? spelled.replace(new RegExp(drop, "g"), "").trim() : spelled;
      const extent = extentOf(whole.node, captured(match, "body"), text, wrappers);
      // `const a = function b() {}` is one function, known as `a`.
      if (own && extent.body && takenBodies.has(extent.body[0])) return [];
      takenBodies.add(extent.body?.[0]);
      const owners = [...captured(match, "owner"), ...declared.flatMap(({ scopes }) => scopes)]
        .flatMap((owner) =>
          unquoted(owner)
            .replace(/[<[(].*/s, "")
            .split(/\s*(?:\.|::)\s*/),
        )
        .filter((owner) => owner && !nameless.includes(owner));
      return name ? { name, nameStart, kind: whole.name, owners, extent, level: Number(level ?? 0) } : [];
    });
  definitions.sort(({ extent: { span: a } }, { extent: { span: b } }) => a[0] - b[0] || b[1] - a[1]);
  extendHeadings(definitions, text);
  return definitions;
}

/** Matches that capture the same specifier pool their names. */
export function importsIn(matches: readonly QueryMatch[]): Import[] {
  const imports = new Map<number, Import>();
  for (const match of matches) {
    const [node] = captured(match, "import");
    if (!node) continue;
    const names = [...(imports.get(node.startIndex)?.names ?? []), ...captured(match, "import.name").map(unquoted)];
    imports.set(node.startIndex, {
      specifier: unquoted(node),
      names: [...new Set(names)],
      line: node.startPosition.row + 1,
    });
  }
  return [...imports].sort(([a], [b]) => a - b).map(([, each]) => each);
}
