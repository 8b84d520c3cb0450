// Finds where a member's name is tied to code outside the project, which no rename reaches. A sure tie refuses the
// rename, and a likely one is listed.

import type { Node } from "web-tree-sitter";
import { PithError } from "../../../text/errors";
import { findGoTaker, listHandedValues } from "../../graph/references/handovers";
import { inferType } from "../../graph/references/infer";
import { inferExpected } from "../../graph/references/infer-declared";
import { holdsOwnValue, type Inferred } from "../../graph/references/meaning";
import {
  findMember,
  findOwner,
  includesNode,
  isInterface,
  listLineage,
  listOwnMembers,
  listTypeNodes,
  listWrittenBases,
} from "../../graph/references/members";
import { findAncestor, findField, findReceiver } from "../../graph/references/name-roles";
import { readOutsideName } from "../../graph/references/outside-names";
import type { ReferenceProject } from "../../graph/references/project";
import { hasExactScopes, type SourceTree } from "../../graph/references/scopes";
import { isStandardMember, readStandardTypes } from "../../graph/references/standard-library";
import type { LeftPlace } from "./project-edit";
import { leaveAt } from "./rename-mentions";
import type { RenameSubject } from "./rename-subject";
import { HARMLESS_IMPORT } from "./rename-uses";

interface Tie {
  readonly place: Node;
  /** What fixes the name, if that is sure. */
  readonly fixedBy?: string | undefined;
}

export function checkContracts(project: ReferenceProject, subject: RenameSubject): LeftPlace[] {
  const { word, owners } = subject;
  const isPrivate = project.family === "go" ? !/^\p{Lu}/u.test(word) : /^(?:#|__)/.test(word);
  if (owners.length === 0 || isPrivate || !hasExactScopes(project.family)) return [];
  const leave = ({ place, fixedBy }: Tie) => {
    const { file } = project.sourceOf(place);
    if (!fixedBy) return leaveAt(project, file, place.startIndex, "a library may need the old name");
    const line = place.startPosition.row + 1;
    throw new PithError("refused", `${fixedBy}, from outside the project, fixes the name ${word} at ${file}:${line}`);
  };
  const finder = new TieFinder(project, subject);
  return [
    ...finder.tieDeclarations().map(leave),
    ...finder.listHandingFiles().flatMap((file) => project.scan(file, (source) => finder.tieValues(source).map(leave))),
  ];
}

/** These take an object of any keys, and use none by its name. */
const TAKES_ANY_KEYS = /^(?:Object\.(?!definePropert|create)|JSON\.|console\.|Promise\.|structuredClone$|expect\b)/;
/** Go's pools and contexts keep a value, and call none of its methods. */
const ONLY_HOLDS = /(?:[pP]ool\.Put|context\.WithValue|(?:ctx|Context\(\))\.Value)$/;
/** These call no method of a value but those that print it. */
const ONLY_PRINTS = /^(?:fmt\.S?[pP]rint|(?:log|[tb])\.(?:Print|Error|Fatal|Log|Skip|Panic))(?:f|ln)?$/;
const PRINTED_BY = /^(?:String|GoString|Format|Error)$/;
const ITERATES = /\[Symbol\.(?:asyncI|i)terator\]/;

const isOutside = (type: Inferred) =>
  type.kind === "foreign" || (type.kind === "derived" && !type.mayBeOwn) || type.kind === "collection";

class TieFinder {
  readonly #word: string;
  /** It is a method that the project never calls, so something else is likely to. */
  readonly #isUncalled: boolean;
  readonly #isMethod: boolean;

  constructor(
    private readonly project: ReferenceProject,
    private readonly subject: RenameSubject,
  ) {
    const { word, sources, declarations } = subject;
    this.#word = word;
    this.#isMethod = declarations.some(({ parent }) => /^(?:method|function)_/.test(parent?.type ?? ""));
    this.#isUncalled = this.#isMethod && !sources.some((source) => source.named(word).some(findReceiver));
  }

  tieDeclarations(): Tie[] {
    const { owners, declarations } = this.subject;
    if (this.project.family === "go" && !this.#isMethod) return [];
    return [
      ...owners.flatMap((type) => (type.type === "object" ? this.#tieLiteral(type) : this.#tieBases(type))),
      ...declarations.flatMap((name) => this.#tieIterator(name)),
    ];
  }

  tieValues(source: SourceTree): Tie[] {
    return listHandedValues(source).flatMap((value) => {
      if (source.family === "python") return [...this.#tiePythonFile(value), ...this.#tieAnnotated(value)];
      return source.family === "go" ? this.#tieGoValue(value) : this.#tieValue(value);
    });
  }

  #demands = (type = "") => readStandardTypes(this.project.family).get(type)?.has(this.#word) ?? false;

  /** Whether a value of one of these types has the renamed member. */
  #hasSubject = (types: readonly Node[]) =>
    types.some((type) =>
      findMember(this.project, type, this.#word).some((each) => includesNode(this.subject.declarations, each)),
    );

  #listOutsideHeads(type: Node) {
    return listLineage(this.project, type)
      .flatMap(listWrittenBases)
      .flatMap((place) => {
        const outside = readOutsideName(this.project, place);
        return outside ? { place, ...outside } : [];
      });
  }

  /** A type that extends, implements or embeds one from outside. */
  #tieBases(type: Node): Tie[] {
    const { project } = this;
    const isOverride = listOwnMembers(project, type, this.#word).some(
      ({ parent }) =>
        parent?.children.some((each) => each.type === "override_modifier") ||
        parent?.text.replaceAll("super()", "super").includes(`super.${this.#word}(`),
    );
    return this.#listOutsideHeads(type).flatMap(({ place, name, isStandard }): Tie[] => {
      if (isStandard && this.#demands(name)) return [{ place, fixedBy: place.text }];
      const isKnown = isStandard && (project.family !== "javascript" || readStandardTypes(project.family).has(name));
      const isFirst = !listLineage(project, type)
        .slice(1)
        .some((base) => listOwnMembers(project, base, this.#word).length > 0);
      const isLikely =
        (isOverride && isFirst) || (isStandard ? isStandardMember(project, this.#word) : this.#isUncalled);
      return !isKnown && isLikely && /class/.test(type.type) ? [{ place }] : [];
    });
  }

  /** An object literal that stands where a type from outside is expected. */
  #tieLiteral(place: Node): Tie[] {
    const { project } = this;
    const expected = inferExpected(project, place);
    const written = findField(place.parent, "type")?.firstNamedChild;
    const named = written && readOutsideName(project, written);
    if (named?.isStandard && this.#demands(named.name)) return [{ place, fixedBy: named.name }];
    // A library's `Plugin<Cart>` may have a cart's members, but mostly has its own.
    if (named && !named.isStandard && expected.some(holdsOwnValue) && !this.#hasSubject(listTypeNodes(expected)))
      return [{ place }];
    // A map's keys are free.
    const outside = expected.filter((type) => isOutside(type) && !("keys" in type && type.keys));
    if (outside.length === 0 || this.#hasSubject(listTypeNodes(expected))) return [];
    const isOfLibrary = outside.some((type) => "isOfLibrary" in type && type.isOfLibrary);
    if (!isOfLibrary && !isStandardMember(project, this.#word)) return [];
    const call = place.parent?.type === "arguments" ? place.parent.parent : undefined;
    const callee = findField(call, "function", "constructor");
    if (callee && inferType(project, callee).some(isOutside))
      return TAKES_ANY_KEYS.test(callee.text) ? [] : [{ place }];
    return [{ place, fixedBy: isOfLibrary ? undefined : "the object's type" }];
  }

  /** A loop calls `next` on what `[Symbol.iterator]()` returns, whether or not a type says so. */
  #tieIterator(name: Node): Tie[] {
    const owner = findOwner(this.project, name);
    if (!owner || !this.#demands("Iterator") || name.parent?.type !== "method_definition") return [];
    const isMaker = (method: Node | undefined) => ITERATES.test(findField(method, "name")?.text ?? "");
    const isIterator =
      (owner.parent?.type === "return_statement" && isMaker(findAncestor(owner, /function|^method_definition$/))) ||
      name.parent.parent?.namedChildren.some((each) => isMaker(each) && /\breturn this\s*[;}]/.test(each.text));
    return isIterator ? [{ place: name, fixedBy: "the iterator protocol" }] : [];
  }

  /** The files that name an owner, or a function that takes or gives one. */
  listHandingFiles(): string[] {
    const { project, subject } = this;
    const { family, index } = project;
    const isGo = family === "go";
    if (!this.#isMethod || !(isGo || isStandardMember(project, this.#word))) return [];
    const names = subject.owners
      .filter((type) => family !== "javascript" || isInterface(type))
      .flatMap((type) => (findField(type, "name") ?? findField(type.parent, "name"))?.text ?? []);
    const listFiles = (words: readonly string[]) =>
      [...new Set(words.flatMap((word) => index.filesWith(word)))].filter((file) => project.covers(file));
    const routines = listFiles(names).flatMap((file) =>
      index.parsed(file).symbols.flatMap(({ name, kind, signature }) => {
        const words =
          kind === "function"
            ? project
                .text(file)
                .slice(...signature)
                .split(/\W+/)
            : [];
        return names.some((each) => words.includes(each)) ? name : [];
      }),
    );
    return listFiles([...names, ...routines]);
  }

  /** A value from outside that is given as one of the project's interfaces, as in `const seen: Store = new Map()`. */
  #tieValue(place: Node): Tie[] {
    const { project } = this;
    if (!/^(?:new_expression|identifier|member_expression)$/.test(place.type)) return [];
    if (!this.#hasSubject(listTypeNodes(inferExpected(project, place)).filter(isInterface))) return [];
    const outside = readOutsideName(project, findField(place, "constructor") ?? place);
    if (!outside || !inferType(project, place).some(isOutside)) return [];
    return [{ place, fixedBy: this.#demands(outside.name) ? outside.name : undefined }];
  }

  /** Python takes anything with a file's methods for one: `csv.writer(sink)`, `print(file=sink)`, `sys.stdout = sink`. */
  #tiePythonFile(place: Node): Tie[] {
    const { project } = this;
    const isFile = (type: Node) => ["read", "write"].some((word) => findMember(project, type, word).length > 0);
    if (!this.#demands("typing.IO") || !this.subject.owners.some(isFile)) return [];
    const { parent } = place;
    const taker = findField(parent, "left") ?? findField(parent?.parent, "function");
    const specifier = taker && readOutsideName(project, taker)?.specifier;
    const isTaken = (specifier && !HARMLESS_IMPORT.test(specifier)) || /^file\s*=/.test(place.text);
    return isTaken && this.#hasSubject(listTypeNodes(inferType(project, place))) ? [{ place }] : [];
  }

  /** A Python value that is assigned or returned as a standard type, as in `cache: Mapping = Cache()`. */
  #tieAnnotated(place: Node): Tie[] {
    const { project } = this;
    const routine = place.parent?.type === "return_statement" && findAncestor(place, /^function_definition$/);
    const written = routine ? findField(routine, "return_type") : findField(place.parent, "type");
    const demands = (name: Node) => this.#demands(readOutsideName(project, name)?.name);
    const isDemanded = written?.descendantsOfType(["identifier", "attribute"]).some(demands);
    return isDemanded && this.#hasSubject(listTypeNodes(inferType(project, place))) ? [{ place }] : [];
  }

  #tieGoValue(place: Node): Tie[] {
    const { project } = this;
    const types = inferType(project, place);
    const isOurs = this.#hasSubject(listTypeNodes(types));
    const isFromOutside = types.some((type) => type.kind !== "collection" && isOutside(type));
    if (!isOurs && !isFromOutside) return [];
    const { written, outside, at } = findGoTaker(project, place);
    const wanted = written ? listTypeNodes(inferType(project, written)) : [];
    if (!isOurs) {
      const faces = wanted.filter((type) => isInterface(findField(type, "type") ?? type));
      const made = findField(findField(place, "operand") ?? place, "type");
      const isSure = made && readOutsideName(project, made);
      return this.#hasSubject(faces) ? [{ place, fixedBy: isSure ? made.text : undefined }] : [];
    }
    const callee = outside?.text ?? "";
    if (ONLY_HOLDS.test(callee) || (ONLY_PRINTS.test(callee) && !PRINTED_BY.test(this.#word))) return [];
    const head = written ?? outside;
    const taker = head && readOutsideName(project, head);
    const heads = [...(taker ? [taker] : []), ...wanted.flatMap((type) => this.#listOutsideHeads(type))];
    const fixing = heads.find(
      ({ name, isStandard }) => isStandard && (this.#demands(name) || this.#demands(`${name}#${at}`)),
    );
    if (fixing) return [{ place, fixedBy: fixing.name }];
    // The library may still ask whether the value has more than its parameter demands.
    if (taker?.isStandard && readStandardTypes("go").has(`${taker.name}#${at}`) && !this.#isUncalled) return [];
    // A written type of the standard library demands no more than is known, and a built-in function nothing.
    const isOpen = taker
      ? taker.specifier && !HARMLESS_IMPORT.test(taker.specifier) && !(written && taker.isStandard)
      : outside;
    const isLikely =
      isOpen &&
      (listTypeNodes(types).some((type) => this.#fitsStandardInterface(type)) ||
        (taker ? !taker.isStandard && (written || this.#isUncalled) : this.#isUncalled));
    return isLikely ? [{ place }] : [];
  }

  /** Whether the member helps a type to satisfy an interface that a library may ask for, such as `fmt.Stringer`. */
  #fitsStandardInterface(type: Node): boolean {
    return [...new Set(readStandardTypes("go").values())].some(
      (names) => names.has(this.#word) && [...names].every((name) => findMember(this.project, type, name).length > 0),
    );
  }
}
