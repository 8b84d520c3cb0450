// What a module means by a name, through its re-exports.
import type { Definition } from "../../index/index";
import type { ReferenceProject } from "./project";
import type { Imported } from "./syntax";

const DEFAULT_EXPORT =
  /^(?:export\s+default\s|(?:export|module\.exports)\s*=)\s*(?:(?:async|abstract|function|class|interface)\b[\s*]*)*([\w$]+)/m;

export const defaultExportOf = (project: ReferenceProject, file: string) =>
  DEFAULT_EXPORT.exec(project.text(file))?.[1];

/** The project's files that a statement imports from. */
export const sourcesOf = (project: ReferenceProject, file: string, { firstLine, lastLine }: Imported): string[] =>
  project.imports(file).flatMap(({ import: { line }, files }) => (firstLine <= line && line <= lastLine ? files : []));

export async function exported(
  project: ReferenceProject,
  files: readonly string[],
  name: string,
  seen = new Set<string>(),
): Promise<Definition[]> {
  const found: Definition[] = [];
  for (const file of files) {
    if (seen.has(`${file}#${name}`)) continue;
    seen.add(`${file}#${name}`);
    found.push(
      ...(await exportedBy(project, file, (name === "default" && defaultExportOf(project, file)) || name, seen)),
    );
  }
  return found;
}

async function exportedBy(
  project: ReferenceProject,
  file: string,
  name: string,
  seen: Set<string>,
): Promise<Definition[]> {
  const own = project.index.parsed(file).symbols.filter((symbol) => symbol.name === name);
  const outermost = own.filter(({ owners }) => owners.every((owner) => /^(?:module\.?)?(?:exports)?$/.test(owner)));
  if (outermost.length > 0) return outermost.map((symbol) => ({ file, symbol }));
  const isRenamable = /^(?:javascript|python|rust)$/.test(project.family(file)) && project.text(file).includes(name);
  for (const { imported, alias, name: local, receiver } of isRenamable ? await project.mentions(file, name) : []) {
    if (alias || receiver) continue;
    if (imported) return exported(project, sourcesOf(project, file, imported), imported.original, seen);
    if (local !== name) return exported(project, [file], local, seen);
  }
  const passed = await exported(project, project.wildcards(file), name, seen);
  return passed.length > 0 ? passed : own.map((symbol) => ({ file, symbol }));
}
