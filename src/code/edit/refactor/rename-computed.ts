// Finds the lookups by a computed name that may reach what is renamed: `getattr(self, f"parse_{kind}")` and
// `this["on" + event]`.

import type { Node } from "web-tree-sitter";
import type { Context } from "../../../system/context";
import { inferType } from "../../graph/references/infer";
import { isRelated, listLineage, listTypeNodes } from "../../graph/references/members";
import { findAncestor, findField, findLastName, listParts } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { findTextsWith, type LeftPlace } from "./project-edit";
import { listNamed } from "./rename-clashes";
import { leaveAt } from "./rename-mentions";
import type { RenameSubject } from "./rename-subject";

/** Stands for a part of a name that is computed. No name has it. */
const HOLE = "*";
/** Between the words of `parse_for` and `onClick`, with the underscore on either side. */
const WORD_BREAK = /(?<=[^_])(?=[_\p{Lu}])|(?<=[^_]_)/gu;

export function listComputedLookups(project: ReferenceProject, subject: RenameSubject, context: Context): LeftPlace[] {
  const { word, owners, declarations } = subject;
  if (owners.length === 0 && project.definitionOf(declarations[0])?.symbol.depth !== 0) return [];
  // A fixed part is some of the name's first or last words, at the edge of a string.
  const needles = [...word.matchAll(WORD_BREAK)].flatMap(({ index }) =>
    [..."\"'`"].flatMap((quote) => [quote + word.slice(0, index), word.slice(index) + quote]),
  );
  if (needles.length === 0) return [];
  const { root, files } = project.index;
  const covered = files.filter((file) => project.covers(file));
  return findTextsWith(needles, root, covered, { ...context, encoding: undefined }).flatMap((found) =>
    listLookups(
      project,
      found.file,
      (holder, key) => fitsName(readPattern(project, key), word) && mayHold(project, subject, holder),
    ),
  );
}

/** The lookups that take any member of a type, as `getattr(self, name)` does, in the files of the subject's types. */
export function listOpenLookups(project: ReferenceProject, { owners }: RenameSubject): LeftPlace[] {
  const files = owners.flatMap((owner) => listLineage(project, owner)).map((type) => project.sourceOf(type).file);
  const isOpen = (holder: Node, key: Node) =>
    key.type !== "number" &&
    !/^(?:has|set|del)attr|^Reflect\.(?:has|set)/.test(findAncestor(key, /^(?:call|subscript)/)?.text ?? "") &&
    readPattern(project, key) === HOLE &&
    !WALKS_FIELDS.test(findField(findAncestor(key, /^function_definition$/), "name")?.text ?? "") &&
    listTypeNodes(inferType(project, holder)).some(
      (type) => /class/.test(type.type) && isRelated(project, type, owners),
    );
  return [...new Set(files)].flatMap((file) => listLookups(project, file, isOpen));
}

/** These go over the fields that a value has, whatever their names. */
const WALKS_FIELDS = /^__(?:repr|str|eq|ne|hash|init|copy|deepcopy|reduce|[gs]etstate|[gs]etattr|delattr)__$/;

function listLookups(project: ReferenceProject, file: string, isWanted: (holder: Node, key: Node) => boolean) {
  return project.scan(file, ({ root }) =>
    root.descendantsOfType(["call", "call_expression", "subscript", "subscript_expression"]).flatMap((node) => {
      const { holder, key } = readLookup(node);
      return holder && key && isWanted(holder, key) ? leaveAt(project, file, key.startIndex, "computed name") : [];
    }),
  );
}

/** The `visit_` of `"visit_" + name`, `"visit_%s"` or `f"visit_{name}"`. */
const FIXED_START = /["'`]([a-z_]+)(?=["'`]\s*\+|%s|\$?\{)/g;

/** A visitor finds `visit_Cart` or `visit_cart` by the name of the class `Cart`, so those methods are listed when it is renamed. */
export function listVisitorMethods(
  project: ReferenceProject,
  { word, declarations }: RenameSubject,
  context: Context,
): LeftPlace[] {
  const { index } = project;
  if (!/^class/.test(declarations[0].parent?.type ?? "")) return [];
  const lines = findTextsWith(["__name__", "constructor.name"], index.root, index.files, {
    ...context,
    encoding: undefined,
  })
    .flatMap(({ text }) => text.split("\n"))
    .filter((line) => /__name__|constructor\.name/.test(line));
  const starts = lines.flatMap((line) => [...line.matchAll(FIXED_START)].map(([, start]) => start));
  const spellings = [word, word.toLowerCase(), word.replace(/(?<=[\p{Ll}\d])\p{Lu}/gu, "_$&").toLowerCase()];
  return [...new Set(starts.flatMap((start) => spellings.map((spelling) => start + spelling)))]
    .flatMap((name) => listNamed(project, name))
    .map((name) => leaveAt(project, project.sourceOf(name).file, name.startIndex, "named after it"));
}

function readLookup(node: Node): { holder?: Node | undefined; key?: Node | undefined } {
  const parts = listParts(node);
  if (node.type.startsWith("subscript")) {
    // Python's brackets reach a name only in a table of names.
    const isByName = node.type !== "subscript" || /^(?:globals|vars)\(|\.__dict__$/.test(parts[0]?.text ?? "");
    return isByName ? { holder: parts[0], key: parts.at(-1) } : {};
  }
  const callee = findField(node, "function");
  const [first, second] = listParts(findField(node, "arguments"));
  if (/^(?:(?:get|has|set|del)attr|object\.__getattribute__|Reflect\.(?:get|has|set))$/.test(callee?.text ?? ""))
    return { holder: first, key: second };
  return /^(?:Method|Field)ByName$/.test(findLastName(callee)?.text ?? "") ? { holder: callee, key: first } : {};
}

/** These leave the fixed parts of a name as a program would write them. */
const TIDIES = /^(?:lower|upper|casefold|strip|replace|replaceAll|trim|to(?:Lower|Upper)Case)$/;

/** The text of an expression, with a hole for each part that is not fixed. A variable is followed one step. */
function readPattern(project: ReferenceProject, node: Node | undefined, mayFollow = true): string {
  if (!node) return HOLE;
  const read = (part: Node | undefined) => readPattern(project, part, mayFollow);
  const fillFormat = (format: Node | undefined) => read(format).replace(/%\w|\{[^}]*\}/g, HOLE);
  const parts = listParts(node);
  if (/string/.test(node.type)) return node.text.replace(/^\w*["'`]+|["'`]+$/g, "").replace(/\$?\{[^}]*\}/g, HOLE);
  if (/^(?:parenthesized|as)_expression$/.test(node.type)) return read(parts[0]);
  const operator = findField(node, "operator")?.text;
  if (operator === "+") return parts.map(read).join("");
  if (operator === "%") return fillFormat(parts[0]);
  const callee = findField(node, "function");
  if (findLastName(callee)?.text === "format") return fillFormat(findField(callee, "object"));
  if (TIDIES.test(findLastName(callee)?.text ?? "")) return read(findField(callee, "object"));
  if (callee?.text === "fmt.Sprintf") return fillFormat(listParts(findField(node, "arguments"))[0]);
  if (node.type !== "identifier" || !mayFollow) return HOLE;
  const [binding] = project.sourceOf(node).lookUp(node.text, node);
  return readPattern(project, findField(binding?.declarer, "value", "right"), false);
}

function fitsName(pattern: string, word: string): boolean {
  const [start = "", ...rest] = pattern.split(HOLE);
  const end = rest.pop();
  if (end === undefined || !/[^_]/.test(start + end)) return false;
  return word.startsWith(start) && word.slice(start.length).endsWith(end) && rest.every((part) => word.includes(part));
}

/** Whether a value may be of an owner, of a type above or below one, or else the module of what has no owner. */
function mayHold(project: ReferenceProject, { owners, declarations }: RenameSubject, holder: Node): boolean {
  const { file } = project.sourceOf(declarations[0]);
  if (holder.text === "globals()") return owners.length === 0 && project.sourceOf(holder).file === file;
  if (/^vars\(|\.__dict__$|ByName$/.test(holder.text)) return owners.length > 0;
  return inferType(project, holder).some((type) => {
    if (type.kind === "module") return owners.length === 0;
    if (type.kind !== "type")
      return (
        (type.kind === "unknown" || type.kind === "derived") &&
        (owners.length > 0 || project.sourceOf(holder).file === file)
      );
    return isRelated(project, type.node, owners);
  });
}
