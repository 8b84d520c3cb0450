// Judges each place in the code that has a rename's old name: it is the subject, a namesake, or in doubt.

import type { Node } from "web-tree-sitter";
import { readAlias, readImport, unquoteNode } from "../../graph/references/imported-names";
import { inferType } from "../../graph/references/infer";
import { isFound, type Meaning, UNKNOWN } from "../../graph/references/meaning";
import { findOwner, includesNode, isInterface, listTypeNodes } from "../../graph/references/members";
import { isCommonJsExport, resolveBindings, resolveExport } from "../../graph/references/modules";
import {
  findAncestor,
  findDeclarer,
  findField,
  findReceiver,
  holdsNode,
  isCalled,
  isDefinition,
  isKeyOrLabel,
} from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveKey, resolveName, resolveWord } from "../../graph/references/resolve";
import { hasExactScopes, type SourceTree } from "../../graph/references/scopes";
import { isStandardMember, isStandardModule } from "../../graph/references/standard-library";
import { isQuotedType } from "../../graph/references/written-types";
import type { Span } from "../../parse/symbol";
import { findWholeWords } from "../../words";
import { cannotTakeCall } from "./rename-calls";
import { isCompoundName } from "./rename-lookalikes";
import { listCallingBases } from "./rename-relatives";
import type { RenameSubject } from "./rename-subject";
import { mayAskForFixture, namesFixture } from "./rename-tests";

/** A place that has the old name. With neither a text nor a doubt, it is a namesake. */
export interface NameUse {
  readonly file: string;
  readonly span: Span;
  /** The name, or the string that holds it. */
  readonly node?: Node;
  /** What it becomes. */
  readonly text?: string | undefined;
  /** Why it is left, and listed. */
  readonly doubt?: string | undefined;
}

type Verdict = "subject" | "namesake" | { readonly doubt: string };

export const UNKNOWN_TYPE = { doubt: "type not known" };

export function judgeUses(project: ReferenceProject, subject: RenameSubject, name: string): NameUse[] {
  const judge = new UseJudge(project, subject, name);
  return subject.sources.flatMap((source) => [
    ...source.named(subject.word).map((node) => judge.judgeName(node)),
    ...judge.judgeQuoted(source),
  ]);
}

class UseJudge {
  readonly #ids: ReadonlySet<number>;
  /** What the subject's own name means. In Python that may include an import which a `try` puts in its place. */
  readonly #own: Meaning;
  readonly #isMember: boolean;
  /** No type from outside that the project can meet has a member of this name. */
  readonly #isOnlyInProject: boolean;
  /** The project's other members of this name. */
  readonly #rivals: readonly Node[];
  readonly #isPrivate: boolean;

  constructor(
    private readonly project: ReferenceProject,
    private readonly subject: RenameSubject,
    private readonly name: string,
  ) {
    const { word, declarations, owners, namesakes, sources } = subject;
    const isOurs = (node: Node) => resolveName(project, node).declarations.some(({ id }) => this.#ids.has(id));
    this.#ids = new Set(declarations.map(({ id }) => id));
    this.#own = resolveName(project, declarations[0]);
    // A Go type that is embedded is also a field.
    const embeddings = project.family === "go" ? namesakes.filter(isOurs) : [];
    this.#isMember = owners.length > 0 || embeddings.length > 0;
    this.#isPrivate = project.family === "go" ? !/^\p{Lu}/u.test(word) : /^[_#]/.test(word);
    const isForeign = (node: Node) =>
      findReceiver(node) && resolveName(project, node).isSure && !isFound(resolveName(project, node));
    const isRoutine = embeddings.length > 0 || declarations.some((each) => project.definitionOf(each));
    this.#rivals = namesakes.filter((each) => !includesNode(embeddings, each));
    this.#isOnlyInProject =
      this.#isMember &&
      hasExactScopes(project.family) &&
      (this.#isPrivate || (isRoutine && !isStandardMember(project, word))) &&
      !sources.some((source) => source.named(word).some(isForeign));
  }

  judgeName(node: Node): NameUse {
    const { project, name } = this;
    const { word } = this.subject;
    const source = project.sourceOf(node);
    const use = { file: source.file, span: [node.startIndex, node.endIndex] as const, node };
    const verdict = this.#judge(node, resolveName(project, node));
    const imported = readImport(node, source.family);
    if (imported && source.family === "python" && imported.original === word && !imported.alias) {
      // Where the name is also bound otherwise, as in `try: from .fast import total`, an alias keeps the two in step.
      const isBoundToUs = this.#judge(node, resolveBindings(project, source.lookUp(word, node))) === "subject";
      const hasAlias = readAlias(node).original !== undefined;
      const aliased = isBoundToUs ? `${word} as ${name}` : `${name} as ${word}`;
      const plain = isBoundToUs ? name : undefined;
      if (isBoundToUs !== (verdict === "subject")) return { ...use, text: hasAlias ? plain : aliased };
    }
    const isShorthand = /^shorthand_/.test(node.type) || node.parent?.type === "shorthand_field_initializer";
    if (!isShorthand || imported || isCommonJsExport(node)) return { ...use, ...this.#word(verdict, name) };
    // `{ total }` is a key and a variable, and only one of them is renamed.
    if (verdict === "subject" && this.subject.owners.length === 0) return { ...use, text: `${word}: ${name}` };
    const key = this.#judge(node, resolveKey(project, node));
    return { ...use, ...this.#word(key, verdict === "subject" && !this.#ids.has(node.id) ? name : `${name}: ${word}`) };
  }

  /** Python writes some references as strings: the entries of `__all__`, types in quotes, and a `TypeVar`'s name. */
  judgeQuoted(source: SourceTree): NameUse[] {
    const { word } = this.subject;
    return (source.family === "python" ? findWholeWords(source.text, word) : []).flatMap((at) => {
      const node = source.root.descendantForIndex(at, at + word.length)?.parent;
      if (node?.type !== "string" || source.text[at - 1] === "." || source.nameAt(at, word)) return [];
      const statement = findAncestor(node, /statement$/);
      const isExported = node.text.length === word.length + 2 && /^__all__\b/.test(statement?.text ?? "");
      if (!isExported && !isQuotedType(node) && !repeatsOwnName(node)) return [];
      const verdict = this.#judge(node, resolveWord(this.project, word, node));
      return { file: source.file, span: [at, at + word.length] as const, node, ...this.#word(verdict, this.name) };
    });
  }

  #word(verdict: Verdict, text: string): Pick<NameUse, "text" | "doubt"> {
    return verdict === "subject" ? { text } : verdict === "namesake" ? {} : verdict;
  }

  #judge(node: Node, meaning: Meaning): Verdict {
    const { project, subject } = this;
    const { declarations, isSure } = meaning;
    if (includesNode(subject.lookalikes, node) && includesNode(declarations, node))
      return { doubt: "may implement it" };
    if (this.#mayStandIn(node)) return { doubt: "may stand in for it" };
    if (namesFixture(subject.declarations[0]) && !this.#ids.has(node.id) && mayAskForFixture(project, node))
      return { doubt: "may ask for it" };
    const ours = declarations.filter(({ id }) => this.#ids.has(id));
    const isWhole = declarations.every((each) => this.#ids.has(each.id) || includesNode(this.#own.declarations, each));
    if (isSure && ours.length > 0) {
      if (isWhole && (!meaning.isOfLibrary || this.#own.isOfLibrary)) return "subject";
      // The import that brings the subject in gets an alias, so that the other uses stay right.
      return project.family === "python" && subject.owners.length === 0 ? "namesake" : { doubt: "may be another" };
    }
    if (isSure)
      return hasExactScopes(project.family) || !isPrototype(project, node) ? "namesake" : { doubt: "may declare it" };
    return this.#judgeGuess(node, meaning, ours.length > 0);
  }

  /** Whether a name is declared where no type ties it to the subject, though it may be meant as the same. */
  #mayStandIn(node: Node): boolean {
    const { project, subject } = this;
    if (node.id === subject.declarations[0].id) return false;
    // A method of Java's `new Priced() { … }`.
    if (subject.owners.length > 0)
      return (
        node.parent?.type === "method_declaration" && node.parent.parent?.parent?.type === "object_creation_expression"
      );
    const specifier = project.family === "javascript" ? findModuleStoodFor(node) : undefined;
    const files = specifier ? project.imports.locate(specifier, project.sourceOf(node).file) : [];
    const offered = files.length > 0 ? resolveExport(project, files, subject.word) : undefined;
    return offered?.declarations.some(({ id }) => this.#ids.has(id)) ?? false;
  }

  /** Whether a name is the `self.total` of a Python class that leaves that member to the classes below it. */
  #isLeftToSubject(node: Node): boolean {
    const { project, subject } = this;
    const receiver = project.family === "python" ? findReceiver(node) : undefined;
    const [type] = receiver?.text === "self" ? listTypeNodes(inferType(project, receiver)) : [];
    return subject.owners.some((owner) => type && includesNode(listCallingBases(project, owner, subject.word), type));
  }

  #judgeGuess(node: Node, { guesses = [], isOfLibrary }: Meaning, isPartlyOurs: boolean): Verdict {
    const { project, subject } = this;
    const { word, declarations, owners, namesakes } = subject;
    const isOurs = (each: (typeof guesses)[number]) => this.#ids.has(project.nameOf(each)?.id ?? 0);
    const isAccess = findReceiver(node) !== undefined || /pattern$/.test(node.parent?.type ?? "");
    if (!hasExactScopes(project.family)) {
      const isOnlyOne =
        !isAccess && owners.length === 0 && guesses.length > 0 && project.definitions(word).every(isOurs);
      return isOnlyOne ? "subject" : { doubt: "by name alone" };
    }
    const isMethod = declarations.some((each) => isDefinition(findDeclarer(each) ?? each));
    if (/^keyword_/.test(node.parent?.type ?? "") && isKeyOrLabel(node)) {
      const mayBeKeyword =
        owners.length > 0 ? !isMethod : declarations.some((each) => /param/.test(findDeclarer(each)?.type ?? ""));
      return mayBeKeyword ? { doubt: "callee not known" } : "namesake";
    }
    if (!this.#isMember) {
      if (isPartlyOurs || (guesses.some(isOurs) && !(isAccess && subject.isLocal))) return { doubt: "by name alone" };
      // The value before the dot may be the module itself.
      const isOfModule = project.definitionOf(declarations[0])?.symbol.depth === 0 && project.family !== "go";
      const { text } = project.sourceOf(node);
      // Few of Python's libraries give a module back.
      if (isOfLibrary && project.family === "python" && !GIVES_MODULE.test(text)) return "namesake";
      const loadsModules = /\bimport(?:Actual)?\(|\brequireActual\(/.test(text);
      const isLikely = loadsModules || (namesakes.length === 0 && !isStandardMember(project, word));
      return isAccess && isOfModule && isLikely && mayBeModule(project, findReceiver(node)) ? UNKNOWN_TYPE : "namesake";
    }
    if (node.parent?.type === "jsx_attribute") return owners.some(isInterface) ? UNKNOWN_TYPE : "namesake";
    if (!isAccess && !isKeyOrLabel(node) && node.parent?.type !== "literal_element") return "namesake";
    // The key of a Go literal is a field.
    if (isMethod && !isAccess && project.family === "go") return "namesake";
    if (this.#isLeftToSubject(node)) return "subject";
    const isRuledOut = (declaration: Node) => cannotTakeCall(declaration, node);
    // A method often hands its work to a library's of the same name, and many libraries have a `render` or a `convert`.
    const mayBeForeign =
      isOfLibrary ||
      declarations.some(({ parent }) => holdsNode(findField(parent, "body"), node)) ||
      (!isCompoundName(word) &&
        (!isCalled(node) || !meetsOnlyOwnTypes(project, project.sourceOf(node).file, declarations[0])));
    // With no other member left that it can mean, `x.name` is the subject whatever `x` is.
    const isUnique = this.#isOnlyInProject && this.#rivals.every(isRuledOut) && !declarations.every(isRuledOut);
    return isAccess && isUnique && (this.#isPrivate || !mayBeForeign) ? "subject" : UNKNOWN_TYPE;
  }
}

/** Whether a string is the `"T"` of `T = TypeVar("T")`, which has to be the name of the variable. */
function repeatsOwnName(string: Node): boolean {
  const call = string.previousNamedSibling ? undefined : string.parent?.parent;
  const isMaker = /\b(?:TypeVar(?:Tuple)?|ParamSpec|NewType|NamedTuple|TypedDict|namedtuple)$/.test(
    findField(call, "function")?.text ?? "",
  );
  return isMaker && findField(call?.parent, "left")?.text === unquoteNode(string);
}

/** An instance of one of the project's classes is no module. */
function mayBeModule(project: ReferenceProject, value: Node | undefined): boolean {
  const types = value ? inferType(project, value) : UNKNOWN;
  return !types.every((each) => each.kind === "type" && /class/.test(each.node.type));
}

const GIVES_MODULE = /import(?:lib|orskip|_\w)|\b(?:modules|getmodule|pkgutil|patch)\b/;
const MOCKS_MODULE = /\.(?:mock|doMock|(?:unstable_)?mockModule|module)$/;

/** Finds `./cart`, given the `Cart` of `vi.mock("./cart", () => ({ Cart }))` or `declare module "./cart" { interface Cart {} }`. */
function findModuleStoodFor(name: Node): string | undefined {
  if (findDeclarer(name)) return unquoteNode(findField(findAncestor(name, /^module$/), "name"));
  const isKey = name.type === "shorthand_property_identifier" || (isKeyOrLabel(name) && !findReceiver(name));
  const call = isKey ? findAncestor(name, /^call_expression$/) : undefined;
  const isMock = MOCKS_MODULE.test(findField(call, "function")?.text ?? "");
  return isMock ? unquoteNode(findField(call, "arguments")?.firstNamedChild) : undefined;
}

/** These give no values of their own to the code under test. */
export const HARMLESS_IMPORT =
  /^(?:\.|_?pytest\b|typing_extensions$|vitest$|chai$|@jest\/|github\.com\/stretchr\/testify\/)/;

/** Whether a file imports no library, and can reach the declaration through what it does import. */
function meetsOnlyOwnTypes(project: ReferenceProject, file: string, declaration: Node): boolean {
  const { imports, family } = project;
  const isKnown = (specifier: string) => HARMLESS_IMPORT.test(specifier) || isStandardModule(family, specifier);
  if (!imports.importsOf(file).every((each) => each.files.length > 0 || isKnown(each.import.specifier))) return false;
  const reached = new Set([file]);
  for (const each of reached)
    for (const next of imports.importsOf(each).flatMap(({ files }) => files)) reached.add(next);
  const home = project.sourceOf(declaration).file;
  return reached.has(home) || (family === "go" && project.isSamePackage(file, home));
}

/** Whether a name declares a function or a type that is no symbol, as a header's `int total(void);` does. */
function isPrototype(project: ReferenceProject, name: Node): boolean {
  const declarer = findDeclarer(name);
  return declarer !== undefined && isDefinition(declarer) && !project.definitionOf(name) && !findOwner(project, name);
}
