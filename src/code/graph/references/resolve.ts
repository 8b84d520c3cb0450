// From a mention to the definitions that it stands for.
import { basename, dirname, parse } from "node:path";
import type { Definition } from "../../index/index";
import type { CodeSymbol } from "../../parse/symbol";
import { exported, sourcesOf } from "./exports";
import { isType, membersOf, nearest, supertypes } from "./members";
import type { Mention, Name, Receiver } from "./mentions";
import type { Meaning, ReferenceProject } from "./project";

/** A bare name may be a member of the class around it. */
const IMPLICIT_SELF = new Set(["java", "csharp", "c", "swift", "ruby"]);
/** Files of one folder see each other's names. */
const FOLDER_IS_SCOPE = new Set(["go", "java", "csharp", "swift", "hcl"]);
/** A name that is neither declared nor imported is the runtime's own. */
const IMPORTS_ALL = new Set(["javascript", "python"]);

const shown = (definitions: Definition[]): Meaning[] => definitions.map((each) => ({ ...each, isByNameAlone: false }));
const guessed = (definitions: Definition[]): Meaning[] => definitions.map((each) => ({ ...each, isByNameAlone: true }));
const isOutermost = ({ symbol }: Definition) => symbol.owners.length === 0;

/** Outermost first. */
export const symbolsAround = (project: ReferenceProject, file: string, offset: number): CodeSymbol[] =>
  project.index.parsed(file).symbols.filter(({ span: [start, end] }) => start <= offset && offset < end);

export function meaningsOf(project: ReferenceProject, file: string, mention: Mention): Promise<Meaning[]> {
  return mention.receiver ? member(project, file, mention, mention.receiver) : bare(project, file, mention);
}

async function bare(
  project: ReferenceProject,
  file: string,
  { name, offset, imported, variableLine }: Name,
): Promise<Meaning[]> {
  const family = project.family(file);
  const all = project.definitions(name, file);
  const here = all.filter((each) => each.file === file);
  if (variableLine) return shown(here.filter(({ symbol }) => symbol.nameLine === variableLine));
  if (imported) {
    const sources = sourcesOf(project, file, imported);
    if (imported.original === "*" || sources.length === 0) return [];
    const found = await exported(project, sources, imported.original);
    return found.length > 0 ? shown(found) : guessed(project.definitions(imported.original, file).filter(isOutermost));
  }
  for (const around of symbolsAround(project, file, offset).reverse()) {
    if (!IMPLICIT_SELF.has(family) && /class|interface|struct|impl|trait/.test(around.kind)) continue;
    const inner = here.filter(
      ({ symbol }) => isInside(symbol, around) && (IMPLICIT_SELF.has(family) || symbol.kind !== "method"),
    );
    // A constructor has the name of its class.
    if (inner.length > 0 && around.name !== name) return shown(inner);
  }
  const inherited = IMPLICIT_SELF.has(family) ? membersOf(project, selfAt(project, file, offset), all) : [];
  if (inherited.length > 0 && !all.some(isType)) return inherited;
  const free = all.filter((each) => isOutermost(each) || isType(each));
  const isNear = (each: Definition) =>
    FOLDER_IS_SCOPE.has(family) ? dirname(each.file) === dirname(file) : each.file === file;
  if (free.some(isNear)) return shown(nearest(project, free.filter(isNear), file));
  const included = all.length > 0 ? await exported(project, project.wildcards(file), name) : [];
  // C declares a function in a header, and defines it elsewhere.
  if (included.length > 0) return shown(family === "c" && free.length > 0 ? free : included);
  const isGlobal = (each: Definition) =>
    each.file.endsWith(".d.ts") || !/\b(?:import|export|require)/.test(project.text(each.file));
  if (IMPORTS_ALL.has(family)) return guessed(family === "python" ? [] : free.filter(isGlobal));
  return guessed(IMPLICIT_SELF.has(family) ? all : free);
}

const isInside = ({ span, depth }: CodeSymbol, outer: CodeSymbol) =>
  depth === outer.depth + 1 && outer.span[0] <= span[0] && span[1] <= outer.span[1];

function selfAt(project: ReferenceProject, file: string, offset: number): Definition[] {
  const around = symbolsAround(project, file, offset).reverse();
  const owners = around.flatMap((symbol) =>
    isType({ file, symbol }) ? symbol.name : (symbol.kind === "method" && symbol.owners.at(-1)) || [],
  );
  return nearest(project, project.definitions(owners[0] ?? "", file), file);
}

async function member(
  project: ReferenceProject,
  file: string,
  { name, offset }: Name,
  receiver: Receiver,
): Promise<Meaning[]> {
  const all = project.definitions(name, file);
  const members = all.filter((each) => !isOutermost(each));
  if (!("name" in receiver)) {
    const self = receiver.kind === "unknown" ? [] : selfAt(project, file, offset);
    const types = receiver.kind === "super" ? self.flatMap((type) => supertypes(project, type)) : self;
    const found = membersOf(project, types, members);
    return found.length > 0 ? found : guessed(members);
  }
  const { module } = receiver;
  const types = await (module ? modulesMember(project, file, module, receiver.name) : bare(project, file, receiver));
  const found = membersOf(project, types, members);
  if (found.length > 0) return types.some(({ isByNameAlone }) => isByNameAlone) ? guessed(found) : found;
  const inModule = receiver.kind === "name" ? await modulesMember(project, file, receiver, name) : [];
  if (inModule.some(({ isByNameAlone }) => !isByNameAlone)) return inModule;
  const { imported, variableLine, name: first } = module ?? receiver;
  const isForeign = imported
    ? sourcesOf(project, file, imported).length === 0
    : types.length === 0 && !variableLine && (receiver.kind === "value" || /^[A-Z]/.test(first));
  // Other languages can add methods to a foreign type, or see a type without importing it.
  return isForeign && IMPORTS_ALL.has(project.family(file)) ? [] : [...inModule, ...guessed(members)];
}

/** `cart.total` or `cart::total`, where `cart` is a module or a package. */
async function modulesMember(project: ReferenceProject, file: string, module: Name, name: string): Promise<Meaning[]> {
  if (module.variableLine) return [];
  const sources = module.imported
    ? sourcesOf(project, file, module.imported)
    : project
        .imports(file)
        .flatMap(({ import: { specifier }, files }) => (basename(specifier) === module.name ? files : []));
  const found = await exported(project, sources, name);
  if (found.length > 0) return shown(found);
  const free = project.definitions(name, file).filter(isOutermost);
  const isNamed = ({ file: path }: Definition) => [parse(path).name, basename(dirname(path))].includes(module.name);
  return guessed(free.some(isNamed) || !/^(?:crate|super)$/.test(module.name) ? free.filter(isNamed) : free);
}
