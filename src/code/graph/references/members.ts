// Finds which method a type means by a name, through the types that it extends.

// Which method a type means by a name, through what it extends.
import { dirname } from "node:path";
import type { Definition } from "../../index/index";
import type { ReferenceProject, ResolvedDefinition } from "./project";

export const isTypeDefinition = ({ symbol }: Definition) =>
  /^(?:class|interface|struct|enum|trait|type|impl|module|namespace|object|protocol|record|union)$/.test(symbol.kind);

/** Keeps the definitions in the same file, or else in a file that it imports, or else in its folder, or else all. */
export function keepNearest(project: ReferenceProject, definitions: Definition[], from: string): Definition[] {
  const rings = [
    (file: string) => file === from,
    (file: string) => project.imports(from).some(({ files }) => files.includes(file)),
    (file: string) => dirname(file) === dirname(from),
  ];
  const ring = rings.find((holds) => definitions.some(({ file }) => holds(file)));
  return ring ? definitions.filter(({ file }) => ring(file)) : definitions;
}

/**
 * Finds the types that a type's signature names, apart from type arguments: `Base` in `class Cart<T> extends Base<T>`.
 */
export function findSupertypes(project: ReferenceProject, { file, symbol }: Definition): Definition[] {
  let heading = project.text(file).slice(...symbol.signature);
  while (/<[^<>]*>/.test(heading)) heading = heading.replace(/<[^<>]*>/g, "");
  const names = (heading.split("{")[0]?.match(/[\w$]+/g) ?? []).filter((name) => name !== symbol.name);
  return names.flatMap((name) => keepNearest(project, project.definitions(name, file).filter(isTypeDefinition), file));
}

/** The types and all that they extend, nearest first. */
function listLineage(project: ReferenceProject, types: readonly Definition[]): Definition[] {
  const found = new Map(types.map((type) => [type.symbol, type]));
  for (const type of found.values())
    for (const parent of findSupertypes(project, type)) found.set(parent.symbol, parent);
  return [...found.values()];
}

/** Finds the type that a method belongs to. Go, Rust and others let it stand in another file. */
export function findOwningTypes(project: ReferenceProject, { file, symbol }: Definition): Definition[] {
  return keepNearest(project, project.definitions(symbol.owners.at(-1) ?? "", file), file);
}

const isOwner = (project: ReferenceProject, type: Definition, member: Definition) =>
  member.symbol.owners.at(-1) === type.symbol.name &&
  findOwningTypes(project, member).some(({ symbol }) => symbol === type.symbol);

const declares = (project: ReferenceProject, type: Definition, members: Definition[]) =>
  members.some((member) => isOwner(project, type, member));

/** The types and those above them that declare one of the members. All below these share its signature. */
export const findDeclaringTypes = (project: ReferenceProject, types: readonly Definition[], members: Definition[]) =>
  listLineage(project, types).filter((type) => declares(project, type, members));

/**
 * Picks from `members` the one that the types have. Those that override it, or that it overrides, are added as found by
 * name. Nothing if the types have none.
 */
export function resolveMember(
  project: ReferenceProject,
  types: readonly Definition[],
  members: Definition[],
): ResolvedDefinition[] {
  const line = listLineage(project, types);
  const owner = line.find((type) => declares(project, type, members));
  if (!owner) return [];
  // Any member of the name may implement an interface, since Go's types satisfy one without saying so.
  const isOpen = owner.symbol.kind === "interface" || owner.symbol.kind === "trait";
  const isRelated = (member: Definition) =>
    line.some((type) => isOwner(project, type, member)) ||
    listLineage(project, findOwningTypes(project, member)).some(({ symbol }) =>
      types.some((type) => type.symbol === symbol),
    );
  return members.flatMap((member): ResolvedDefinition[] => {
    if (isOwner(project, owner, member)) return [{ ...member, isByNameAlone: false }];
    return isOpen || isRelated(member) ? [{ ...member, isByNameAlone: true }] : [];
  });
}
