// Resolves imports to files, with one resolver for each way that languages have of naming them. JavaScript's is in
// javascript.ts.

import { posix } from "node:path";
import { foldersUpFrom } from "../../../system/paths";
import { bestFirst, groupBy } from "../../../text/lists";
import type { CodeSymbol } from "../../parse/symbol";
import { type ImportResolver, keepClosest } from "./project";

const { basename, dirname, extname, join } = posix;

/** An import is a module's name from `go.mod` and then a folder. The longest name that fits wins. */
export const goResolver: ImportResolver = (project) => {
  const declared = project.manifests("go.mod").flatMap(({ folder, content }) => {
    const name = /^module\s+"?([^\s"]+)/m.exec(content)?.[1];
    return name ? [{ folder, name }] : [];
  });
  const modules = bestFirst(declared, ({ name }) => name.length);
  return ({ specifier }) => {
    const module = modules.find(({ name }) => `${specifier}/`.startsWith(`${name}/`));
    const files = module ? project.inFolder(join(module.folder, specifier.slice(module.name.length))) : [];
    return { files: files.filter((file) => file.endsWith(".go") && !file.endsWith("_test.go")), isPackage: true };
  };
};

const PYTHON_ENDINGS = ["/__init__.py", ".py", "/__init__.pyi", ".pyi"];

/**
 * A dotted name is a path. In `from shop import tax`, `tax` is a module if there is such a file, or else a name in
 * `shop`.
 */
export const pythonResolver: ImportResolver = (project) => {
  const isPackage = (folder: string) => folder !== "." && project.first([join(folder, "__init__.py")]).length > 0;

  function moduleFile(module: string, from: string): string[] {
    const dots = module.search(/[^.]|$/);
    const path = module.slice(dots).replaceAll(".", "/");
    if (dots > 0) {
      const stem = join(dirname(from), "../".repeat(dots - 1), path, ".");
      return project.first(PYTHON_ENDINGS.map((ending) => join(stem + ending)));
    }
    // A module's path starts in a folder that is not itself a package.
    const found = PYTHON_ENDINGS.flatMap((ending) =>
      project.endingWith(path + ending).filter((file) => {
        const start = join(file.slice(0, -(path + ending).length), ".");
        // A lone `tools/json.py` is what `import json` means only for files under `tools/`, or if it is in a `src`.
        const isInReach = start === "." || from.startsWith(`${start}/`) || file !== join(start, `${module}.py`);
        return !isPackage(start) && (isInReach || start.endsWith("src"));
      }),
    );
    return keepClosest(found, from).slice(0, 1);
  }

  return ({ specifier, names }, from) => {
    const module = moduleFile(specifier, from);
    const prefix = specifier.endsWith(".") ? specifier : `${specifier}.`;
    const named = names.flatMap((name) => [...moduleFile(prefix + name, from), ...module].slice(0, 1));
    return { files: names.length > 0 ? named : module };
  };
};

/** A Rust file whose submodules stand beside it. Those of any other `a.rs` are in the folder `a/`. */
const OWNS_ITS_FOLDER = /(?:^|\/)(?:(?:mod|lib|main|build)|(?:bin|tests|examples|benches)\/[^/]+)\.rs$/;

/**
 * A path starts at `crate`, `self`, `super`, a submodule or a crate of the workspace, and goes on through module files.
 */
export const rustResolver: ImportResolver = (project) => {
  const crates = new Map(
    project.manifests("Cargo.toml").flatMap(({ folder, content }) => {
      const names = content.matchAll(/^\[(?:package|lib)\][^[]*?^name\s*=\s*["']([^"']+)/gm);
      return Array.from(names, ([, name = ""]) => [name.replaceAll("-", "_"), join(folder, "src")] as const);
    }),
  );
  const rootIn = (folder: string) => project.first([join(folder, "lib.rs"), join(folder, "main.rs")]);
  const moduleAt = (path: string) => project.first([`${path}.rs`, join(path, "mod.rs"), ...rootIn(path)]);

  /** Follows the path while it names files. What is left names things inside the last of them. */
  function follow([first = "", ...rest]: string[], from: string): string[] {
    const own = OWNS_ITS_FOLDER.test(from) ? dirname(from) : join(dirname(from), basename(from, ".rs"));
    const child = [join(own, first), join(dirname(from), first)].find(
      (path, index) => (index === 0 || rest.length === 0) && moduleAt(path).length > 0,
    );
    const starts = new Map([
      ["crate", foldersUpFrom(dirname(from)).find((folder) => rootIn(folder).length > 0) ?? dirname(from)],
      ["self", own],
      ["super", dirname(own)],
    ]);
    let path = starts.get(first) ?? child ?? crates.get(first);
    if (path === undefined) return [];
    for (const segment of rest) {
      const next: string = join(path, segment === "super" ? ".." : segment);
      if (moduleAt(next).length === 0) break;
      path = next;
    }
    const files = moduleAt(path);
    return files.length === 0 && starts.has(first) ? [from] : files;
  }

  return ({ specifier, names }, from) => {
    const paths = names.length > 0 ? names.map((name) => `${specifier}::${name}`) : [specifier];
    return { files: paths.flatMap(expandUseTree).flatMap((path) => follow(path.match(/\w+/g) ?? [], from)) };
  };
};

/** `a::{b, c::{d as e}}` is `a::b` and `a::c::d`. */
function expandUseTree(tree: string): string[] {
  const paths: string[] = [];
  const prefixes = [""];
  for (const [, path = "", mark] of `${tree},`.matchAll(/([^{},]*)([{},])/g)) {
    const whole = prefixes.at(-1) + path.replace(/\sas\s.*/s, "");
    if (mark === "{") prefixes.push(whole);
    else if (path.trim()) paths.push(whole);
    if (mark === "}") prefixes.pop();
  }
  return paths;
}

const NAMESPACED = /\.(?:java|kts?|cs|php)$/;
export const isNamespace = ({ kind }: CodeSymbol) => /^(?:namespace|package|module)$/.test(kind);
const splitQualifiedName = (name: string) => name.split(/[.\\/]/).filter((part) => part && part !== "*");

/** Lists what a file defines outside any class or function. */
export function listTopLevel(symbols: readonly CodeSymbol[]): CodeSymbol[] {
  const spaces = new Set(symbols.filter(isNamespace).flatMap(({ name }) => [name, ...splitQualifiedName(name)]));
  return symbols.filter((symbol) => !isNamespace(symbol) && symbol.owners.every((owner) => spaces.has(owner)));
}

/**
 * Java, Kotlin, C# and PHP import by qualified name. A file is in the namespace that it declares, or that its folders
 * spell.
 */
export const namespaceResolver: ImportResolver = (project) => {
  const byPath = pathResolver(project);
  const members = project.files
    .filter((file) => NAMESPACED.test(file))
    .flatMap((file) => {
      const symbols = project.parsed(file).symbols;
      const spaces = symbols.filter(isNamespace);
      const names = listTopLevel(symbols).map(({ name }) => name);
      const declared = spaces.map(({ owners, name }) => [...owners, name].flatMap(splitQualifiedName).join("."));
      const spelled = splitQualifiedName(dirname(file)).map((_, start, folders) => folders.slice(start).join("."));
      return (declared.length > 0 ? declared : spelled).map((space) => ({ space, file, names }));
    });
  const bySpace = groupBy(members, ({ space }) => space);

  /** The file that defines the last name of the path, or the class that holds it. */
  function findDefiners(parts: string[], from: string): string[] {
    for (let end = parts.length - 1; end > 0; end--) {
      const neighbours = bySpace.get(parts.slice(0, end).join(".")) ?? [];
      const files = neighbours.flatMap(({ file, names }) => (names.includes(parts[end] ?? "") ? file : []));
      if (files.length > 0) return keepClosest(files, from);
    }
    return [];
  }

  return (imported, from) => {
    if (/\/|\.php$/.test(imported.specifier)) return byPath(imported, from);
    const parts = splitQualifiedName(imported.specifier);
    const named =
      imported.names.length > 0 ? imported.names.map((name) => [...parts, ...splitQualifiedName(name)]) : [parts];
    const files = named.flatMap((path) => findDefiners(path, from));
    if (files.length > 0) return { files };
    return { files: bySpace.get(parts.join("."))?.map(({ file }) => file) ?? [], isPackage: true };
  };
};

/** The folders that a language searches after the importing file's own. The default is the project's root. */
const LOAD_PATHS: Readonly<Record<string, readonly string[]>> = { ".rb": ["lib"], ".lua": [".", "lua"] };

/** Includes, requires and links: a path from the importing file, or else the end of some file's path. */
export const pathResolver: ImportResolver = (project) => (imported, from) => {
  const specifier = imported.specifier.replace(/^<|>$|[?#].*/g, "");
  if (!specifier || /^(?:\w+:|\/\/)/.test(specifier)) return { files: [] };
  const ending = extname(from);
  const stem = ending === ".lua" ? specifier.replaceAll(".", "/") : specifier;
  const spellings = [stem + ending, specifier, join(stem, `init${ending}`)];
  const starts = imported.specifier.startsWith("<") ? [] : [dirname(from), ...(LOAD_PATHS[ending] ?? ["."])];
  const near = starts.flatMap((folder) => spellings.map((path) => join(folder, path)));
  const exact = project.first(near.filter((path) => path !== from));
  if (exact.length > 0) return { files: exact };
  // What a variable stands for is unknown, so only the path after it counts.
  const tails = spellings.map((path) => path.replace(/^.*\$[^/]*\/|^[./]*\//, ""));
  return { files: keepClosest(tails.flatMap(project.endingWith), from), isByNameAlone: true };
};

/** A module's source is a folder. */
export const terraformResolver: ImportResolver = (project) => (imported, from) => {
  const files = project.inFolder(join(dirname(from), imported.specifier, "."));
  return { files: files.filter((file) => file.endsWith(".tf")), isPackage: true };
};

/** A module is a folder under Sources, as the package manager lays it out. */
export const swiftResolver: ImportResolver = (project) => {
  const modules = groupBy(project.files, (file) => /(?:^|\/)Sources\/([^/]+)\/.*\.swift$/.exec(file)?.[1]);
  return ({ specifier }) => ({ files: modules.get(specifier.split(".")[0]) ?? [], isPackage: true });
};
