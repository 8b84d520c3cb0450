// Finds what a test runner ties to a rename's subject by its name alone: pytest's fixtures, and Go's examples.

import { dirname } from "node:path";
import type { Node } from "web-tree-sitter";
import { isTestFile } from "../../../digest/recognise/file-kind";
import { findFixture, isFixture, isGivenOtherwise, takesFixtures } from "../../graph/references/fixtures";
import { findMember, includesNode } from "../../graph/references/members";
import { findField, listDecorators } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveName } from "../../graph/references/resolve";
import type { SourceTree } from "../../graph/references/scopes";
import type { RenameSubject } from "./rename-subject";
import type { NameUse } from "./rename-uses";

export const namesFixture = ({ parent }: Node) => parent?.type === "function_definition" && isFixture(parent);

/** The function that has this name as a parameter with no default. */
function findTaker(name: Node): Node | undefined {
  const list = name.parent?.type === "typed_parameter" && !name.previousSibling ? name.parent.parent : name.parent;
  return (list?.type === "parameters" && list.parent) || undefined;
}

/** The name of the fixture that a parameter surely asks for, or that a fixture overrides. */
function findWanted(project: ReferenceProject, name: Node): Node | undefined {
  const taker = findTaker(name);
  const isRequest = taker && takesFixtures(project, taker) && !isGivenOtherwise(project, name, taker);
  const routine = isRequest ? taker : namesFixture(name) && name.parent;
  return routine ? findField(findFixture(project, name.text, routine), "name") : undefined;
}

/** The fixtures that override one or that it overrides, and the parameters that ask for any of them. */
export function gatherFixtureUsers(project: ReferenceProject, fixture: Node, sources: readonly SourceTree[]): Node[] {
  if (!namesFixture(fixture)) return [];
  const links = sources
    .flatMap((source) => source.named(fixture.text))
    .flatMap((name) => {
      const wanted = findWanted(project, name);
      return wanted ? [[name, wanted]] : [];
    });
  // The list grows as links are followed, and the loop takes in the new names.
  const tied = [fixture];
  for (const each of tied)
    for (const link of links)
      if (includesNode(link, each)) tied.push(...link.filter((end) => !includesNode(tied, end)));
  return tied.flatMap((name) => (namesFixture(name) ? name : resolveName(project, name).declarations));
}

/** Whether a parameter that is tied to no fixture may still get one: from a plugin, a subclass or a folder below. */
export function mayAskForFixture(project: ReferenceProject, name: Node): boolean {
  const taker = findTaker(name);
  if (!taker || findWanted(project, name)) return false;
  const isStep = listDecorators(taker).length > 0 && isTestFile(project.sourceOf(name).file);
  return isStep || takesFixtures(project, taker);
}

/** A test gets the nearest fixture of a name, so any other of the new name may come between. */
export const findRivalFixture = (project: ReferenceProject, { declarations }: RenameSubject, name: string) =>
  (namesFixture(declarations[0]) ? project.definitions(name) : [])
    .flatMap((each) => project.nameOf(each) ?? [])
    .find(namesFixture);

/** Go's `ExampleCart_Total` is about `Cart.Total`, and its tests fail once nothing has that name. */
export function judgeExamples(project: ReferenceProject, subject: RenameSubject, name: string): NameUse[] {
  const { word, owners, declarations } = subject;
  const { index } = project;
  if (project.family !== "go" || !/^\p{Lu}/u.test(word)) return [];
  const home = dirname(project.sourceOf(declarations[0]).file);
  const listHere = (each: string) => index.definitions(each).filter(({ file }) => dirname(file) === home);
  const hasSubject = (typeName: string) =>
    listHere(typeName)
      .flatMap((type) => project.nameOf(type)?.parent ?? [])
      .some((type) => findMember(project, type, word).some((each) => includesNode(declarations, each)));
  return [...index.names()].flatMap((example) => {
    const [, type = "", member] = /^Example([^_]+)(?:_([^_]+))?/.exec(example) ?? [];
    if (owners.length > 0 ? member !== word || !hasSubject(type) : type !== word) return [];
    const start = owners.length > 0 ? `Example${type}_` : "Example";
    const fresh = start + name + example.slice(start.length + word.length);
    const canFollow = /^\p{Lu}[^_]*$/u.test(name) && listHere(fresh).length === 0;
    const files = index.filesWith(example).filter((file) => file.endsWith("_test.go") && dirname(file) === home);
    return files.flatMap((file) =>
      (project.source(file)?.named(example) ?? []).map(({ startIndex }) => ({
        file,
        span: [startIndex + start.length, startIndex + start.length + word.length] as const,
        ...(canFollow ? { text: name } : { doubt: "named after it" }),
      })),
    );
  });
}
