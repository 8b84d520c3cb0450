// Finds the members that are tied to a renamed one: those that it overrides or implements, and those that do so for it.

import type { Node } from "web-tree-sitter";
import { distinctBy, groupBy, type NonEmpty } from "../../../text/lists";
import { listHandedValues } from "../../graph/references/handovers";
import { inferType } from "../../graph/references/infer";
import { inferExpected, listParameterNames } from "../../graph/references/infer-declared";
import type { Inferred } from "../../graph/references/meaning";
import {
  findMember,
  findOwner,
  includesNode,
  isInterface,
  isStatic,
  isTypeDefinition,
  listLineage,
  listTypeNodes,
  listWrittenBases,
} from "../../graph/references/members";
import {
  findAncestor,
  findDeclarer,
  findField,
  findReceiver,
  holdsNode,
  listParts,
} from "../../graph/references/name-roles";
import { readOutsideName } from "../../graph/references/outside-names";
import type { ReferenceProject } from "../../graph/references/project";
import { resolveMember } from "../../graph/references/resolve";
import type { SourceTree } from "../../graph/references/scopes";
import { isStandardMember, readStandardTypes } from "../../graph/references/standard-library";
import { satisfies } from "./rename-lookalikes";

/** The members that one type has together with these, itself or by what it extends, and so on from each of those. */
export function gatherRelatives(project: ReferenceProject, given: NonEmpty<Node>, members: readonly Node[]): Node[] {
  const [first] = given;
  const ownerOf = (name: Node) => findOwner(project, name) ?? name;
  const owners = distinctBy(members.map(ownerOf), ({ id }) => id);
  const types = owners.length > 1 ? withSubtypes(project, owners) : owners;
  const groups =
    project.family === "go"
      ? groupByInterface(project, first.text, types, owners)
      : types.map((type) => listLineage(project, type).filter((each) => includesNode(owners, each)));
  if (project.family === "python") groups.push(...groupByCallingBase(project, first.text, types));
  const related = new Set(given.map((name) => ownerOf(name).id));
  const searched = new Set<string>();
  const hasInterface = project.family === "javascript" && owners.length > 1 && owners.some(isInterface);
  for (const id of related) {
    const type = hasInterface ? owners.find((each) => each.id === id) : undefined;
    const source = type && project.sourceOf(type);
    if (source && !searched.has(source.file)) {
      searched.add(source.file);
      groups.push(...groupByHandover(project, first.text, source));
    }
    for (const group of groups)
      if (group.some((type) => type.id === id)) for (const type of group) related.add(type.id);
  }
  const relatives = members.filter((name) => related.has(ownerOf(name).id));
  // A class that is itself handed over as an interface ties a static member to one that is not.
  const ofClasses = relatives.filter((name) => /class/.test(ownerOf(name).type));
  const isMixed = project.family === "javascript" && new Set(ofClasses.map(isStatic)).size > 1;
  return isMixed ? relatives.filter((name) => isStatic(name) === isStatic(first)) : relatives;
}

/** In TypeScript, a value that is handed over as an interface has to fit it, though its type does not say so. */
function groupByHandover(project: ReferenceProject, word: string, source: SourceTree): Node[][] {
  const findOnlyOwner = (types: readonly Inferred[]) => {
    const { isSure, declarations } = resolveMember(project, types, word);
    const owners = declarations.flatMap((name) => findOwner(project, name) ?? []);
    return isSure && types.length === 1 ? owners[0] : undefined;
  };
  return listHandedValues(source).flatMap((value) => {
    if (!/^(?:identifier|this|(?:member|new|call)_expression)$/.test(value.type)) return [];
    // Only a type with all that is demanded can be meant.
    const [face] = listTypeNodes(inferExpected(project, value));
    const wanted = face && isInterface(face) && findOnlyOwner(inferExpected(project, value));
    const [type] = wanted ? listTypeNodes(inferType(project, value)) : [];
    const given = face && type && satisfies(project, type, face) && findOnlyOwner(inferType(project, value));
    return wanted && given ? [[wanted, given]] : [];
  });
}

/** A Python class that uses `self.total` and has none leaves it to the classes below it, which must agree on the name. */
function groupByCallingBase(project: ReferenceProject, word: string, types: readonly Node[]): Node[][] {
  const below = types.flatMap((type) => listCallingBases(project, type, word).map((base) => ({ base, type })));
  return [...groupBy(below, ({ base }) => base.id).values()].map((pairs) =>
    pairs.flatMap(({ type }) => findMember(project, type, word).flatMap((name) => findOwner(project, name) ?? [])),
  );
}

/** The classes above a type that use a member through `self`, and have none. A library's base may be what they count on. */
export function listCallingBases(project: ReferenceProject, type: Node, word: string): Node[] {
  const lineage = listLineage(project, type);
  const outside = lineage.flatMap(listWrittenBases).flatMap((base) => readOutsideName(project, base) ?? []);
  const mayHave = (name = "") => readStandardTypes("python").get(name)?.has(word) ?? isStandardMember(project, word);
  if (outside.some(({ name, isStandard }) => !isStandard || mayHave(name))) return [];
  const isUsedIn = (base: Node) => (name: Node) => holdsNode(base, name) && findReceiver(name)?.text === "self";
  return lineage.filter(
    (base) => findMember(project, base, word).length === 0 && project.sourceOf(base).named(word).some(isUsedIn(base)),
  );
}

/** Adds the types below these. One that extends two may tie their members together without declaring any. */
function withSubtypes(project: ReferenceProject, types: readonly Node[]): Node[] {
  const found = new Map(types.map((type) => [type.id, type]));
  for (const type of found.values()) {
    const name = findField(type, "name")?.text ?? findField(type.parent, "name")?.text ?? "";
    for (const file of project.index.filesWith(name).filter((each) => project.covers(each))) {
      for (const symbol of project.index.parsed(file).symbols) {
        const isBelow =
          isTypeDefinition({ file, symbol }) &&
          project
            .text(file)
            .slice(...(project.family === "go" ? symbol.span : symbol.signature))
            .includes(name);
        const below = isBelow ? project.nameOf({ file, symbol })?.parent : undefined;
        if (below && includesNode(listLineage(project, below), type)) found.set(below.id, below);
      }
    }
  }
  return [...found.values()];
}

/** In Go, a method is tied to that of each interface which its type satisfies. Embedding alone ties nothing. */
function groupByInterface(
  project: ReferenceProject,
  word: string,
  types: readonly Node[],
  owners: readonly Node[],
): Node[][] {
  const interfaces = types.flatMap((type) => listLineage(project, type).slice(0, 2)).filter(isInterface);
  return types.flatMap((type) => {
    const [method] = findMember(project, type, word);
    const owner = method && findOwner(project, method);
    if (!owner || !includesNode(owners, owner)) return [];
    return interfaces.flatMap((face) => {
      const wanted = findMember(project, face, word).filter(
        (each) => fitsSignature(method, each) || fitsSignature(each, method),
      );
      return wanted.length > 0 && satisfies(project, type, face)
        ? [[owner, ...wanted.flatMap((each) => findOwner(project, each) ?? [])]]
        : [];
    });
  });
}

/** Whether a Go method has the signature of a generic one, whose type parameters stand for any type. */
function fitsSignature(method: Node, generic: Node): boolean {
  const ofType = findField(findAncestor(generic, /^type_spec$/), "type_parameters");
  const ofReceiver = findField(generic.parent, "receiver")?.descendantsOfType("type_arguments")[0];
  const parameters = ofType
    ? listParts(ofType).flatMap((each) => each.childrenForFieldName("name"))
    : listParts(ofReceiver);
  const isParameter = (token: string) => parameters.some(({ text }) => token === text || token === "T");
  const pattern = describeSignature(generic).replace(/\w+|\W/g, (token) =>
    isParameter(token) ? "[^;]+" : token.replace(/\W/, "\\$&"),
  );
  return new RegExp(`^${pattern}$`).test(describeSignature(method));
}

/** A Go method's types, without the names of its parameters or packages. Type parameters of one letter are all `T`. */
function describeSignature({ parent }: Node): string {
  const listTypes = (list: Node | undefined) => {
    if (list?.type !== "parameter_list") return list ? [list.text] : [];
    // `a, b int` has two parameters.
    return listParts(list).flatMap((each) =>
      Array.from({ length: each.childrenForFieldName("name").length || 1 }, () => findField(each, "type")?.text),
    );
  };
  const text = ["parameters", "result"].map((name) => listTypes(findField(parent, name)).join()).join(";");
  const plain = text
    .replace(/\w+\.|\s/g, "")
    .replaceAll("interface{}", "any")
    .replace(/\b[A-Z]\b/g, "T");
  return `${parent?.type === "field_declaration" ? "field" : "method"} ${plain}`;
}

/** A Python caller may name a parameter, so it keeps one name in a method and in its overrides. Gives theirs. */
export function gatherParameters(project: ReferenceProject, parameter: Node): Node[] {
  const isParameter = project.family === "python" && /param/.test(findDeclarer(parameter)?.type ?? "");
  const method = isParameter
    ? findField(findAncestor(parameter, /^(?:function_definition|lambda)$/), "name")
    : undefined;
  if (!method || !findOwner(project, method) || /^__\w+__$/.test(method.text) || /^(?:self|cls)$/.test(parameter.text))
    return [];
  const members = project
    .definitions(method.text)
    .flatMap((each) => project.nameOf(each) ?? [])
    .filter((name) => findOwner(project, name));
  return gatherRelatives(project, [method], members)
    .flatMap(({ parent }) => (parent ? listParameterNames(parent) : []))
    .filter(({ text }) => text === parameter.text);
}
