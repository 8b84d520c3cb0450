// Knows the names in each language's standard library. `items.push` on a value of unknown type may be an array's,
// while `items.pushCoupon` can hardly be anything but the project's.

import { isBuiltin } from "node:module";
import { packageFile } from "../../../system/package";
import { fileText } from "../../../system/paths";
import { memoize } from "../../../text/memoize";
import type { ReferenceProject } from "./project";

/** The members that any program can meet, whatever it imports. */
const EVERYWHERE = "*";

/** Reads sections of the form `[name name] member member`, if the language has the file. */
function readSections(file: string): Map<string, ReadonlySet<string>> {
  const sections = (fileText(packageFile(`dist/grammars/${file}`)) ?? "").split(/^\[/m).slice(1);
  return new Map(
    sections.flatMap((section) => {
      const [names = [], members] = section.split("]").map((part) => part.match(/\S+/g) ?? []);
      const shared = new Set(members);
      return names.map((name) => [name, shared] as const);
    }),
  );
}

/** The methods and fields of each module, from `languages/NAME/standard-members.txt`. */
const readModules = memoize((family) => readSections(`${family}.members`));

/** The same by type: `Iterator`, `logging.Handler`, `sort.Interface`, and `sort.Sort#0` for that of a parameter. */
export const readStandardTypes = memoize((family) => readSections(`${family}.types`));

/** Whether a type of the standard library, in a module that the project imports, has a member of this name. */
export function isStandardMember(project: ReferenceProject, name: string): boolean {
  const { family, index, imports } = project;
  const isImportedBy = (file: string, module: string) =>
    project.covers(file) && imports.importsOf(file).some((each) => each.import.specifier.split(".")[0] === module);
  const isImported = (module: string) => index.filesWith(module).some((file) => isImportedBy(file, module));
  return [...readModules(family)].some(
    ([module, names]) => names.has(name) && (module === EVERYWHERE || isImported(module)),
  );
}

export function isStandardModule(family: string, specifier: string): boolean {
  if (family === "javascript") return isBuiltin(specifier);
  return family === "go" ? !/^[^/]*\./.test(specifier) : readModules(family).has(specifier.replace(/\..*/, ""));
}
