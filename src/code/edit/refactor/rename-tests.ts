// Finds what a test runner ties to a rename's subject by its name alone: pytest's fixtures, and Go's examples.

import { dirname } from "node:path";
import type { Node } from "web-tree-sitter";
import { findFixture, findRequester, isFixture } from "../../graph/references/fixtures";
import { includesNode } from "../../graph/references/members";
import { findField } from "../../graph/references/name-roles";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveName } from "../../graph/references/resolve";
import type { SourceTree } from "../../graph/references/scopes";
import type { RenameSubject } from "./rename-subject";
import type { NameUse } from "./rename-uses";

export const namesFixture = ({ parent }: Node) => parent?.type === "function_definition" && isFixture(parent);

/** The fixtures that override one or that it overrides, and the parameters that ask for any of them. */
export function gatherFixtureUsers(project: ReferenceProject, fixture: Node, sources: readonly SourceTree[]): Node[] {
  if (!namesFixture(fixture)) return [];
  // A plugin's fixture is in reach of every test.
  const { file } = project.sourceOf(fixture);
  const fallback = /(?:^|\/)(?:conftest|test_\w*|\w*_test)\.py$/.test(file) ? undefined : fixture.parent;
  const links = sources
    .flatMap((source) => source.named(fixture.text))
    .flatMap((name) => {
      const routine = namesFixture(name) ? name.parent : findRequester(project, name);
      const target = routine && findField(findFixture(project, name.text, routine) ?? fallback, "name");
      return target ? [[name, target]] : [];
    });
  const tied = [fixture];
  for (const each of tied)
    for (const link of links)
      if (includesNode(link, each)) tied.push(...link.filter((end) => !includesNode(tied, end)));
  return tied.flatMap((name) => (namesFixture(name) ? name : resolveName(project, name).declarations));
}

/** Go's `ExampleCart_Total` is about `Cart.Total`, and its tests fail once nothing has that name. */
export function judgeExamples(project: ReferenceProject, subject: RenameSubject, name: string): NameUse[] {
  const { word, owners, declarations } = subject;
  if (project.family !== "go" || !/^\p{Lu}/u.test(word)) return [];
  const home = dirname(project.sourceOf(declarations[0]).file);
  const typeNames = owners.map((type) => (findField(type, "name") ?? findField(type.parent, "name"))?.text);
  const starts = owners.length > 0 ? typeNames.map((type) => `Example${type}_`) : ["Example"];
  const verdict = /^\p{Lu}[^_]*$/u.test(name) ? { text: name } : { doubt: "named after it" };
  return [...new Set(starts)].flatMap((start) =>
    [...project.index.names()]
      .filter((each) => `${each}_`.startsWith(`${start}${word}_`))
      .flatMap((each) => project.index.definitions(each))
      .filter(({ file }) => file.endsWith("_test.go") && dirname(file) === home)
      .flatMap((example) => {
        const at = project.nameOf(example)?.startIndex;
        const from = (at ?? 0) + start.length;
        return at === undefined ? [] : { file: example.file, span: [from, from + word.length] as const, ...verdict };
      }),
  );
}
