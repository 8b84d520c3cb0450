// Makes a rename's list whole. A listed place may be tied to a namesake: it declares one, or its value may be of either
// type. Whoever changes that place must then change the namesake's other places too, so they are listed with it.

import type { Node } from "web-tree-sitter";
import { findOwner, isInterface, isStatic } from "../../graph/references/members";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveKey, resolveName } from "../../graph/references/resolve";
import { mayHaveToFit } from "./rename-lookalikes";
import { gatherRelatives } from "./rename-relatives";
import type { RenameSubject } from "./rename-subject";
import type { NameUse } from "./rename-uses";

const FOLLOWS = "goes with a listed one";

/** Gives the uses back, with a doubt on each that was taken for a namesake, and would have to follow a listed one. */
export function listFollowers(project: ReferenceProject, subject: RenameSubject, uses: readonly NameUse[]): NameUse[] {
  const [first] = subject.declarations;
  if (subject.owners.length === 0 || !uses.some(({ doubt }) => doubt)) return [...uses];
  // A class's static member and its instances' are never one.
  const namesakes = subject.namesakes.filter((name) => isStatic(name) === isStatic(first));
  const ids = new Set(namesakes.map(({ id }) => id));
  const meant = new Map(uses.map((use) => [use, listMeant(project, use.node).filter(({ id }) => ids.has(id))]));
  const tied = new Set<number>();
  const isTied = ({ id }: Node) => tied.has(id);
  let [next, ...others] = uses.flatMap((use) => (use.doubt && meant.get(use)) || []);
  while (next) {
    const added = [next, ...others, ...gatherRelatives(project, [next, ...others], namesakes)];
    for (const { id } of added) tied.add(id);
    const types = added.flatMap((name) => findOwner(project, name) ?? []);
    // No interface is taken to fit at one remove, or the list would soon hold every type with a member of the name.
    const mayFit = (name: Node) => !isInterface(findOwner(project, name)) && mayHaveToFit(project, name, first, types);
    const inUnions = [...meant.values()].filter((names) => names.some(isTied)).flat();
    [next, ...others] = [...inUnions, ...namesakes.filter((name) => !isTied(name) && mayFit(name))].filter(
      (name) => !isTied(name),
    );
  }
  return uses.map((use) =>
    !use.doubt && !use.text && meant.get(use)?.some(isTied) ? { ...use, doubt: FOLLOWS } : use,
  );
}

/** The members that a name surely stands for. In `{ total }`, that is what the key stands for. */
function listMeant(project: ReferenceProject, name: Node | undefined): readonly Node[] {
  if (!name) return [];
  const { declarations, isSure } = (name.type.startsWith("shorthand_") ? resolveKey : resolveName)(project, name);
  return isSure ? declarations : [];
}
