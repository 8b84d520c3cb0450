import { posix } from "node:path";
import { groupBy } from "../../../text/lists";
import { closest, type Resolver } from "./project";

const { dirname, extname, join } = posix;
const LOAD_PATHS: Readonly<Record<string, readonly string[]>> = { ".rb": ["lib"], ".lua": [".", "lua"] };

/** Includes, requires and links: a path from the importing file, or else the end of some file's path. */
export const paths: Resolver = (project) => (imported, from) => {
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
  return { files: closest(tails.flatMap(project.endingWith), from), isByNameAlone: true };
};

export const terraform: Resolver = (project) => (imported, from) => {
  const files = project.inFolder(join(dirname(from), imported.specifier, "."));
  return { files: files.filter((file) => file.endsWith(".tf")), isPackage: true };
};

/** A module is a folder under Sources, as the package manager lays it out. */
export const swift: Resolver = (project) => {
  const modules = groupBy(project.files, (file) => /(?:^|\/)Sources\/([^/]+)\/.*\.swift$/.exec(file)?.[1]);
  return ({ specifier }) => ({ files: modules.get(specifier.split(".")[0]) ?? [], isPackage: true });
};
