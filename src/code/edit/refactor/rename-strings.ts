// Tells whether a string that holds a rename's old name may be a reference to what is renamed.

import type { Node } from "web-tree-sitter";
import { isTestFile } from "../../../digest/recognise/file-kind";
import { inferType } from "../../graph/references/infer";
import { isFound } from "../../graph/references/meaning";
import { includesNode } from "../../graph/references/members";
import { fills, findAncestor, findField } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveMember } from "../../graph/references/resolve";
import { isCompoundName, isTakenByKeys } from "./rename-lookalikes";
import type { RenameSubject } from "./rename-subject";
import { namesFixture } from "./rename-tests";

/** The old name within a string. */
interface Mention {
  readonly file: string;
  /** The text on its line, on either side. */
  readonly before: string;
  readonly after: string;
  /** The string holds nothing else. */
  readonly isWhole: boolean;
  readonly string: Node | null | undefined;
}

/** What stands before a quote that makes its text a member's name: `cart["total"]`, `getattr(cart, "total")`. */
const BY_NAME =
  /(?:[\w)\]](?<!Literal)\[|\b(?:\w+attr|\w+getter|methodcaller|On|Assert\w*Call\w+|spyOn|stub|spy|object|\w+ByName|\w*Property|hasOwn|Pick|Omit)[(<](?:[^()]|\([^()]*\))*|__slots__.*)\s*["'`]$/;
/** `"shop.cart.total"`, and a format's `{cart.total}`. */
export const IN_PATH = /["'][\w.:]*\w[.:]$|\{[\w.]+\.$/;
/** A message that opens with a name: `"Cart.total must be called first"`, `"Cart.Total() = %v"`. */
const GOES_ON_AS_PROSE =
  /^\(\)(?:: \w+ | ==? %| = )|^(?:\(\))? (?!(?:if|else|and|or|not|is|in|for|as|import|instanceof)\b)[a-z]+[ :]/;
/** A message that speaks of a call: `"run makeCart() first"`, `"makeCart(%v) = %v"`. */
const NAMES_A_CALL = /^\([^()]*\)(?::| (?:= |[a-z]))/;
/** Code that takes a value without calling it: `"add = cart.addItem"`, `"return cart.addItem"`, `"map(cart.addItem"`. */
const TAKES_VALUE = /(?: = |\w\(|\b(?:return|yield|await) )(?:\w+\.)*$/;
/** A member in code that is pieced together, or that a regular expression quotes: `"cart.total"`, `f"{a}.total"`. */
const AFTER_DOT = /[\w)\]}"']\\?\.$/;
/** An example that doctest can run. */
export const IN_EXAMPLE = /^\s*(?:>>>|\.\.\.) /;
const NAMES_FIXTURES = /\b(?:fixture|usefixtures|getfixturevalue|parametrize|lazy_fixture|lf)$/;
/** Python's `"{total}"` and `"%(total)s"` take a variable or a field where a file hands over all its names. */
const IN_PYTHON_FORMAT = /(?:\{|%\(|\$\{?|\beval\(.*|(?:\(\)|__dict__)\[["'])$/;
const HANDS_OVER_NAMES = /\b(?:globals|locals|vars|eval|asdict|_asdict)\(|\.__dict__\b/;
const TELLS_PEOPLE = /^(?:(?:test|it|describe)(?:\.(?:only|skip))?|[tb]\.(?:Error|Fatal|Log|Skip)f?)$/;
/** Rust's `"{total}"` and `"{:>width$}"` take a variable by its name. */
const IN_FORMAT = /(?<!\{)\{(?:\w*:[^{}]*)?$/;

/** `isLookedUp` says that the project takes members of the subject's type by a name that may be any. */
export function makeStringJudge(project: ReferenceProject, subject: RenameSubject, isLookedUp: boolean) {
  const { word, owners, declarations, isLocal } = subject;
  const isPythonClass = declarations[0].parent?.type === "class_definition";
  const mayBeGivenByPytest = declarations.some((each) => namesFixture(each) || each.parent?.type === "parameters");
  // A string that is just the name is then seldom so by chance.
  const isTelling =
    isCompoundName(word) ||
    word.startsWith("_") ||
    isPythonClass ||
    isLookedUp ||
    owners.some((type) => isTakenByKeys(project, type));
  return (mention: Mention): boolean => {
    const { file, before, after, isWhole, string } = mention;
    if (project.family === "python" && IN_PYTHON_FORMAT.test(before) && HANDS_OVER_NAMES.test(project.text(file)))
      return true;
    if ((isLocal && !isPythonClass) || isForPeople(string)) return false;
    if (isWhole && string && (namesAnother(project, subject, string) || isOnlyLabel(project, subject, string)))
      return false;
    return (
      readsAsCode(subject, mention) ||
      // A test may expect any text that has the class's name.
      (isPythonClass && (readsAsRepr(before, after) || (isTestFile(file) && !isDocstring(string)))) ||
      (mayBeGivenByPytest &&
        NAMES_FIXTURES.test((string && findAncestor(string, /^call$/)?.firstNamedChild?.text) ?? "")) ||
      (project.family === "rust" && IN_FORMAT.test(before)) ||
      (isWhole &&
        (isTelling || BY_NAME.test(before) || namesField(subject, string) || listsOwnName(project, subject, string)))
    );
  };
}

/** Whether a string is a test's title, a test's complaint or the message of a JavaScript error, which nothing looks up. */
function isForPeople(string: Node | null | undefined): boolean {
  let whole = string;
  while (whole?.parent?.type === "binary_expression") whole = whole.parent;
  const call = whole && !whole.previousNamedSibling ? whole.parent?.parent : undefined;
  if (call?.type === "new_expression") return /^(?:Type|Range)?Error$/.test(findField(call, "constructor")?.text ?? "");
  return call?.type === "call_expression" && TELLS_PEOPLE.test(findField(call, "function")?.text ?? "");
}

const isDocstring = (string?: Node | null) => string?.parent?.type === "expression_statement";

/** Whether what stands around the name in a string makes it a path, an example, or code that the program writes out. */
function readsAsCode({ word, owners }: RenameSubject, { before, after, string }: Mention): boolean {
  if (/["'][\w.%]+\.$/.test(before) && GOES_ON_AS_PROSE.test(after) && !IN_EXAMPLE.test(before)) return false;
  const isWritten = !isDocstring(string) && isCompoundName(word) && (after.startsWith("(") || TAKES_VALUE.test(before));
  if (owners.length === 0)
    return IN_PATH.test(before) || IN_EXAMPLE.test(before) || (isWritten && !NAMES_A_CALL.test(after));
  if (IN_EXAMPLE.test(before)) return /(?:\.|\bdef )$/.test(before) || after.startsWith("=") || IN_PATH.test(before);
  // The `ref` of the annotation `"weakref.ref"` is a type, and no method.
  if (IN_PATH.test(before))
    return !(string?.type === "string" && findAncestor(string, /^type$/) && !/^\p{Lu}/u.test(word));
  if (isDocstring(string)) return false;
  if (isCompoundName(word) && after.startsWith("{") && /["'.]$/.test(before)) return true;
  return AFTER_DOT.test(before) && (isWritten || (/^\\?\(/.test(after) && !NAMES_A_CALL.test(after)));
}

/** Whether a string stands where a field's name would: `"size" in box`, `Box["size"]`, `{ "size": 1 }`, `resize(**{"size": 1})`. */
function namesField({ owners }: RenameSubject, string: Node | null | undefined): boolean {
  if (!string) return false;
  if (string.parent?.parent?.type === "lookup_type") return owners.length > 0;
  if (string.nextSibling?.type === "in") return owners.length > 0 && string.parent?.type === "binary_expression";
  if (!fills(string, "key")) return false;
  const table = string.parent?.parent;
  if (table?.type !== "dictionary") return owners.length > 0;
  const isTypedDict = (type: Node) => /\bTypedDict\b/.test(findField(type, "superclasses")?.text ?? "");
  return table.parent?.type === "dictionary_splat" || owners.some(isTypedDict);
}

/** Whether a Python module lists one of its own names, as `__all__` does. */
function listsOwnName(project: ReferenceProject, { word, owners }: RenameSubject, string: Node | null | undefined) {
  const statement = string?.parent?.parent?.parent;
  if (owners.length > 0 || !string || !/^(?:list|tuple)$/.test(string.parent?.type ?? "")) return false;
  return statement?.parent?.type === "module" && project.sourceOf(string).lookUp(word, string).length > 0;
}

/** Whether the string of `getattr(bill, "total")` or `bill["total"]` is surely the member of something else. */
function namesAnother(project: ReferenceProject, { word, declarations }: RenameSubject, string: Node): boolean {
  const key = string.parent?.type === "literal_type" ? string.parent : string;
  const isOfValue = /^(?:argument_list|arguments|subscript|subscript_expression|lookup_type)$/.test(
    key.parent?.type ?? "",
  );
  const holder = isOfValue ? key.previousNamedSibling : undefined;
  if (!holder) return false;
  const types = inferType(project, holder);
  const meaning = resolveMember(project, types, word);
  const isOfTable = string.parent?.type === "subscript" && types.every(({ kind }) => kind === "collection");
  return (
    isOfTable ||
    (meaning.isSure && isFound(meaning) && !meaning.declarations.some((each) => includesNode(declarations, each)))
  );
}

/** A running Go program can learn the name of a type or of a function, through these, and that of nothing else. */
const ASKS_FOR_NAME: Readonly<Record<string, readonly string[]>> = {
  type_spec: ["reflect"],
  function_declaration: ["FuncForPC", "CallersFrames", "Lookup"],
};

/** Whether a string only repeats a name that no program can look up by it, as `this.name = "CartError"` does. */
function isOnlyLabel(
  { family, index }: ReferenceProject,
  { owners, declarations }: RenameSubject,
  string?: Node | null,
) {
  if (owners.length > 0) return false;
  if (family === "go")
    return (ASKS_FOR_NAME[declarations[0].parent?.type ?? ""] ?? []).every(
      (word) => index.filesWith(word).length === 0,
    );
  return (
    family === "javascript" &&
    /\.(?:name|displayName)$/.test(findField(string?.parent, "left")?.text ?? "") &&
    string?.parent?.type === "assignment_expression"
  );
}

/** Python shows a value with the name of its class: `"Cart(items=2)"`, `"<shop.Cart at 7>"`, `"<class 'Cart'>"`. */
const readsAsRepr = (before: string, after: string) =>
  /["']<(?:class ')?(?:\w+\.)*$/.test(before)
    ? /^[ (>':]/.test(after)
    : /(?<!"")["']$/.test(before) && after.startsWith("(") && !NAMES_A_CALL.test(after);
