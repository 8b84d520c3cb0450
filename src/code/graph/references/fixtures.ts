// Infers what pytest passes to a parameter of a test or of a fixture: the values that `parametrize` lists, or that of
// the fixture that has its name. And what `pytest.raises` caught.

import { dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { selectItems, selectLooped, selectPart } from "./collections";
import { inferResult, inferType, orUnknown } from "./infer";
import { BUILT_IN, type Inferred, UNKNOWN } from "./meaning";
import { findMember } from "./members";
import { resolveExport } from "./modules";
import { findAncestor, findField, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";

export const listDecorators = ({ parent }: Node) =>
  parent?.type === "decorated_definition" ? listParts(parent).slice(0, -1) : [];

/** One that is given another name is left out. */
export const isFixture = (routine: Node) =>
  listDecorators(routine).some(({ text }) => /^@(?:pytest\w*\.)?fixture\b/.test(text) && !/\bname\s*=/.test(text));

export function inferFixture(project: ReferenceProject, parameter: Node, routine: Node): Inferred[] {
  if (!takesFixtures(routine) || parameter.parent?.type !== "parameters") return UNKNOWN;
  const listed = inferParametrized(project, parameter, routine);
  if (listed.length > 0) return listed;
  if (isGivenOtherwise(project, parameter, routine)) return UNKNOWN;
  const fixture = findFixture(project, parameter.text, routine);
  if (!fixture) return PYTESTS_OWN.test(parameter.text) ? BUILT_IN : UNKNOWN;
  const yields = findField(fixture, "body")?.descendantsOfType("yield") ?? [];
  const values = yields.filter(({ isNamed }) => isNamed).flatMap(listParts);
  if (values.length === 0) return inferResult(project, fixture);
  return orUnknown(
    findField(fixture, "return_type")
      ? selectItems(project, inferResult(project, fixture))
      : values.flatMap((value) => inferType(project, value)),
  );
}

/** The test or fixture that asks for a fixture by this name, if the name is such a parameter. */
export function findRequester(project: ReferenceProject, name: Node): Node | undefined {
  const list = name.parent?.type === "typed_parameter" && !name.previousSibling ? name.parent.parent : name.parent;
  const routine = list?.type === "parameters" ? list.parent : undefined;
  if (!routine || !takesFixtures(routine)) return undefined;
  return inferParametrized(project, name, routine).length === 0 ? routine : undefined;
}

const takesFixtures = (routine: Node) => findField(routine, "name")?.text.startsWith("test") || isFixture(routine);

const inferParametrized = (project: ReferenceProject, parameter: Node, routine: Node) =>
  listDecorators(routine).flatMap((each) => inferListed(project, each.firstNamedChild, parameter.text));

/** The `value` of `caught`, after `with pytest.raises(Refusal) as caught`. */
export function inferRaised(project: ReferenceProject, caught: Node): Inferred[] {
  const bindings = project.sourceOf(caught).lookUp(caught.text, caught);
  const call = bindings.findLast(({ name }) => name.startIndex < caught.startIndex)?.declarer?.parent?.firstNamedChild;
  const [type] = findField(call, "function")?.text === "pytest.raises" ? listParts(findField(call, "arguments")) : [];
  return type && type.type !== "tuple" ? inferType(project, type) : [];
}

/** The fixtures of pytest itself that hold none of the project's values. */
const PYTESTS_OWN = /^(?:tmp_path|tmpdir)(?:_factory)?$|^(?:monkeypatch|caplog|cap(?:sys|fd)(?:binary)?)$/;

/** What `parametrize("cart, total", [(Cart(), 0), pytest.param(Bill(), 1)])` lists for one of its names. */
function inferListed(project: ReferenceProject, call: Node | null, word: string): Inferred[] {
  const [names, rows, ...options] = listParts(findField(call, "arguments"));
  if (!findField(call, "function")?.text.endsWith("mark.parametrize") || !names || !rows) return [];
  const words: string[] = /^["'([]/.test(names.text) ? (names.text.match(/\w+/g) ?? []) : [];
  const at = words.indexOf(word);
  if (at < 0 || options.some(({ text }) => text.startsWith("indirect"))) return [];
  const isBare = names.type === "string" && !names.text.includes(",");
  const select = (types: Inferred[]) => (isBare ? types : selectPart(project, types, at));
  if (!/^(?:list|tuple)$/.test(rows.type)) return select(selectLooped(project, inferType(project, rows)));
  return listParts(rows).flatMap((row) => {
    if (!/\bparam$/.test(findField(row, "function")?.text ?? ""))
      return row.type === "list_splat" ? UNKNOWN : select(inferType(project, row));
    const value = listParts(findField(row, "arguments"))[at];
    return value ? inferType(project, value) : UNKNOWN;
  });
}

/** `parametrize`, `patch` and the like fill parameters too, and outrank a fixture. */
function isGivenOtherwise(project: ReferenceProject, { text: word }: Node, routine: Node): boolean {
  const owner = findAncestor(routine, /^class_definition$/);
  const decorators = [routine, ...(owner ? [owner] : [])].flatMap(listDecorators);
  const marks = project
    .sourceOf(routine)
    .bindings("pytestmark")
    .flatMap(({ declarer }) => declarer ?? []);
  return [...decorators, ...marks].some(
    ({ text }) => /^@(?!pytest|fixture\b|mark\.)/.test(text) || text.split(/\W+/).includes(word),
  );
}

/** The nearest: in the class, in the file, or in a `conftest.py` above. A fixture that names itself means the next. */
export function findFixture(project: ReferenceProject, word: string, routine: Node): Node | undefined {
  const { file } = project.sourceOf(routine);
  const files = [file];
  for (let path = file; path !== dirname(path); path = dirname(path)) files.push(join(dirname(path), "conftest.py"));
  const owner = findAncestor(routine, /^class_definition$/);
  const names = [
    ...(owner ? findMember(project, owner, word) : []),
    ...files
      .filter((each) => project.index.filesWith(word).includes(each))
      .flatMap((each) => resolveExport(project, [each], word)?.declarations ?? []),
  ];
  const nearest = names.find(({ parent }) => parent?.id !== routine.id)?.parent;
  return nearest && isFixture(nearest) ? nearest : undefined;
}
