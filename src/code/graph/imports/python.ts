import { posix } from "node:path";
import { closest, type Resolver } from "./project";

const { dirname, join } = posix;
const ENDINGS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

export const python: Resolver = (project) => {
  const isPackage = (folder: string) => folder !== "." && project.first([join(folder, "__init__.py")]).length > 0;

  function moduleFile(module: string, from: string): string[] {
    const dots = module.search(/[^.]|$/);
    const path = module.slice(dots).replaceAll(".", "/");
    if (dots > 0) {
      const stem = join(dirname(from), "../".repeat(dots - 1), path, ".");
      return project.first(ENDINGS.map((ending) => join(stem + ending)));
    }
    // A module's path starts in a folder that is not itself a package.
    const found = ENDINGS.flatMap((ending) =>
      project.endingWith(path + ending).filter((file) => {
        const start = join(file.slice(0, -(path + ending).length), ".");
        const isInReach = start === "." || from.startsWith(`${start}/`) || file !== join(start, `${module}.py`);
        return !isPackage(start) && (isInReach || start.endsWith("src"));
      }),
    );
    return closest(found, from).slice(0, 1);
  }

  return ({ specifier, names }, from) => {
    const module = moduleFile(specifier, from);
    const prefix = specifier.endsWith(".") ? specifier : `${specifier}.`;
    const named = names.flatMap((name) => [...moduleFile(prefix + name, from), ...module].slice(0, 1));
    return { files: names.length > 0 ? named : module };
  };
};
