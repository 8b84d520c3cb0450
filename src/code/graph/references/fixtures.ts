// Infers what pytest passes to a parameter of a test or of a fixture: the values that `parametrize` lists, or that of
// the fixture that has its name. And what `pytest.raises` caught.

import { dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { isTestFile } from "../../../digest/recognise/file-kind";
import { selectItems, selectLooped, selectPart } from "./collections";
import { inferType, orUnknown } from "./infer";
import { inferResult } from "./infer-calls";
import { BUILT_IN, type Inferred, UNKNOWN } from "./meaning";
import { findMember } from "./members";
import { resolveExport } from "./modules";
import { findAncestor, findField, listDecorators, listParts } from "./name-roles";
import type { ReferenceProject } from "./project";

const findMark = (routine: Node) => listDecorators(routine).find(({ text }) => /^@(?:\w+\.)?fixture\b/.test(text));

/** Whether tests ask for a function by its own name. One that is given another name is left out. */
export const isFixture = (routine: Node) => !/\bname\s*=|^$/.test(findMark(routine)?.text ?? "");

export function inferFixture(project: ReferenceProject, parameter: Node, routine: Node): Inferred[] {
  if (!takesFixtures(project, routine) || parameter.parent?.type !== "parameters") return UNKNOWN;
  const listed = listDecorators(routine).flatMap((each) => inferListed(project, each.firstNamedChild, parameter.text));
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

export const takesFixtures = (project: ReferenceProject, routine: Node) =>
  findMark(routine) !== undefined ||
  (/^test/.test(findField(routine, "name")?.text ?? "") && isTestFile(project.sourceOf(routine).file));

/** The `value` of `caught`, after `with pytest.raises(Refusal) as caught`. `Exception` says nothing of it. */
export function inferRaised(project: ReferenceProject, caught: Node): Inferred[] {
  const bindings = project.sourceOf(caught).lookUp(caught.text, caught);
  return bindings.flatMap(({ declarer }) => {
    const call = findField(declarer, "right") ?? declarer?.parent?.firstNamedChild;
    const [type] = findField(call, "function")?.text === "pytest.raises" ? listParts(findField(call, "arguments")) : [];
    return type ? inferType(project, type).flatMap((each) => (each.kind === "type" ? each : UNKNOWN)) : [];
  });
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
export function isGivenOtherwise(project: ReferenceProject, { text: word }: Node, routine: Node): boolean {
  const owner = findAncestor(routine, /^class_definition$/);
  const decorators = [routine, ...(owner ? [owner] : [])].flatMap(listDecorators);
  const marks = project
    .sourceOf(routine)
    .bindings("pytestmark")
    .flatMap(({ declarer }) => declarer ?? []);
  return [...decorators, ...marks].some(
    ({ text }) => /^@(?!pytest|(?:\w+\.)?(?:fixture\b|mark\.))/.test(text) || text.split(/\W+/).includes(word),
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
