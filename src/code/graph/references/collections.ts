// What the inference knows of the languages' own lists, maps and wrappers: which generic types they are, and what their
// methods and loops give.

import type { Node } from "web-tree-sitter";
import { inferGenericAlias } from "./generics";
import { inferType, orUnknown } from "./infer";
import { inferResult } from "./infer-calls";
import { BUILT_IN, holdsOwnValue, type Inferred, type InferredCollection, UNKNOWN } from "./meaning";
import { findMember, listBodyParts, listLineage, listOutsideBases } from "./members";
import { findField, findLastName } from "./name-roles";
import type { ReferenceProject } from "./project";

/** These pass calls on to what they hold. */
export const HOLDER =
  /^(?:Optional|Type|type|ClassVar|Final|Annotated|Awaitable|Promise|PromiseLike|Awaited|Readonly|Partial|Required|NonNullable|Pick|Omit|Exclude|Extract|InstanceType|Arc|Rc|Box|Pin|unique_ptr|shared_ptr)$/;
export const LIST =
  /^(?:(?:Readonly)?(?:Array|Set)|ArrayLike|WeakSet|(?:Async)?(?:Iterable|Iterator|IterableIterator|Generator|ContextManager)|List|list|set|frozenset|(?:Frozen|Abstract|Mutable)Set|(?:Mutable)?Sequence|Collection|Deque|deque)$/;
const MAP = /^(?:(?:Readonly|Weak)?Map|Record|(?:Default|Ordered)?Dict|(?:default)?dict|(?:Mutable)?Mapping)$/;

export const makeList = (items: Inferred[], keys?: Inferred[]): Inferred[] => [{ kind: "collection", items, keys }];
export const makeTuple = (parts: Inferred[][]): Inferred[] => [{ kind: "collection", items: parts.flat(), parts }];

/** Infers `Map<string, Cart>` from its name and its arguments. The project's own generic classes lose theirs. */
export function inferGeneric(project: ReferenceProject, head: Node, given: readonly Node[]): Inferred[] {
  const inferAll = () => given.filter(({ text }) => text !== "...").map((each) => inferType(project, each));
  const aliased = inferGenericAlias(project, head, inferAll);
  if (aliased) return aliased;
  const own = inferType(project, head);
  if (!own.every(({ kind }) => kind === "foreign" || kind === "derived")) return own;
  const name = findLastName(head)?.text ?? "";
  const infer = (at: number) => (given[at] ? inferType(project, given[at]) : UNKNOWN);
  if (HOLDER.test(name)) return infer(0);
  if (/^(?:Callable|Literal)$/.test(name)) return BUILT_IN;
  if (name === "Union") return inferAll().flat();
  if (LIST.test(name)) return makeList(infer(0));
  if (MAP.test(name)) return makeList(infer(1), infer(0));
  if (/^[Tt]uple$/.test(name)) return given.at(-1)?.text === "..." ? makeList(infer(0)) : makeTuple(inferAll());
  // `Mocked<Cart>` may have the members of a cart.
  const held = inferAll().flat();
  if (held.every(({ kind }) => kind === "foreign")) return own;
  return own.map((each) => ({ ...each, kind: "derived" as const, mayBeOwn: held.some(holdsOwnValue) }));
}

/** The collections that a value is, itself or by what its type extends. */
function listCollections(project: ReferenceProject, type: Inferred): InferredCollection[] {
  const types = type.kind === "type" ? listOutsideBases(project, type.node) : [type];
  return types.filter((each) => each.kind === "collection");
}

/** TypeScript's `[name: string]: Cart` and `[Name in Names]: Cart`, of a type or of one that it extends. */
export const listIndexSignatures = (project: ReferenceProject, type: Inferred): Node[] =>
  (type.kind === "type" && project.family === "javascript" ? listBodyParts(project, type.node) : []).filter(
    (member) => member.type === "index_signature",
  );

/** What `value[key]` gives. */
export function selectItems(project: ReferenceProject, types: readonly Inferred[]): Inferred[] {
  return types.flatMap((type): Inferred[] => {
    if (type.kind === "foreign" || type.kind === "derived") return [{ ...type, kind: "derived" }];
    const getters =
      type.kind === "type" ? findMember(project, type.node, "__getitem__").flatMap(({ parent }) => parent ?? []) : [];
    return orUnknown([
      ...listCollections(project, type).flatMap(({ items }) => items),
      ...getters.flatMap((each) => inferResult(project, each)),
      ...listIndexSignatures(project, type).flatMap((each) => inferType(project, findField(each, "type") ?? each)),
    ]);
  });
}

/** What a loop over the value gives. For Go that is a key and an item. Python's maps give keys, and JavaScript's both. */
export function selectLooped(project: ReferenceProject, types: readonly Inferred[]): Inferred[] {
  // Of `Cart | Cart[]`, only the list can be looped over.
  const isSingle = (type: Inferred) => type.kind === "type" && !mayLoop(project, type.node);
  return (types.every(isSingle) ? types : types.filter((type) => !isSingle(type))).flatMap((type) => {
    const found = listCollections(project, type).flatMap(({ items, keys }) => {
      if (project.family === "go") return makeTuple([keys ?? BUILT_IN, items]);
      return keys ? (project.family === "python" ? keys : makeTuple([keys, items])) : items;
    });
    return found.length > 0 ? found : type.kind === "type" ? UNKNOWN : selectItems(project, [type]);
  });
}

const mayLoop = (project: ReferenceProject, type: Node) =>
  project.family === "go" ||
  listOutsideBases(project, type).length > 0 ||
  listLineage(project, type).some(({ text }) => /Symbol\.(?:asyncI|i)terator|__(?:a?iter|getitem)__/.test(text));

/** What a pattern such as `[first, second]` takes at one place. Go's `value, ok := table[key]` takes the value first. */
export function selectPart(project: ReferenceProject, types: readonly Inferred[], at: number): Inferred[] {
  return types.flatMap((type) => {
    if (type.kind === "collection" && type.parts) return type.parts[at] ?? UNKNOWN;
    if (project.family !== "go") return selectItems(project, [type]);
    return at === 0 || type.kind === "derived" || type.kind === "unknown" ? [type] : BUILT_IN;
  });
}

/** What a method of a collection returns, unless the receiver is none or the method is not known. */
export function callCollection(
  project: ReferenceProject,
  types: readonly Inferred[],
  method: string,
): Inferred[] | undefined {
  if (project.family === "go" || types.length === 0 || !types.every((each) => each.kind === "collection"))
    return undefined;
  const [items, keys] = [types.flatMap((each) => each.items), types.flatMap((each) => each.keys ?? BUILT_IN)];
  if (/^(?:get|pop|popleft|shift|at|find|findLast|setdefault)$/.test(method)) return items;
  if (/^(?:filter|slice|splice|concat|sort|toSorted|reverse|toReversed|values)$/.test(method)) return makeList(items);
  if (/^(?:items|entries)$/.test(method)) return makeList(makeTuple([keys, items]));
  if (method === "keys") return makeList(keys);
  if (method === "copy") return [...types];
  return /^(?:map|flatMap|flat)$/.test(method) ? makeList(UNKNOWN) : undefined;
}

/** Whether a collection's method gives an item to this parameter of its callback. */
export const passesItem = (method: string, parameter: number) =>
  /^(?:sort|toSorted)$/.test(method) ||
  parameter ===
    (/^reduce/.test(method) ? 1 : /^(?:forEach|map|flatMap|filter|some|every|find\w*)$/.test(method) ? 0 : -1);
