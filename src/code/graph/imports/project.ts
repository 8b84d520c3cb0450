// What an import resolver is, and what it may know of the project.

import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import { foldersUpFrom } from "../../../system/paths";
import { attempt } from "../../../text/errors";
import { groupBy } from "../../../text/lists";
import { memoize } from "../../../text/memoize";
import type { CodeIndex } from "../../index/index";
import type { Import } from "../../parse/symbol";
import { decodeSource } from "../../source";

export interface Resolution {
  /** None if it comes from outside the project. */
  readonly files: readonly string[];
  /** No rule of the language led here, only a likeness of names. */
  readonly isByNameAlone?: boolean;
  /** The files make up a package, of which the importer may use only some. */
  readonly isPackage?: boolean;
}

/** Prepares for one project, and returns a function that finds the files that an import in the file `from` means. */
export type ImportResolver = (project: ImportProject) => (imported: Import, from: string) => Resolution;
export type ImportProject = ReturnType<typeof openImportProject>;

const { basename, dirname, join } = posix;

/** Gives resolvers their view of the project. It has only the files that the caller may read, manifests included. */
export function openImportProject(index: CodeIndex) {
  const known = new Set(index.listed);
  const byFolder = groupBy(index.listed, dirname);
  const byName = groupBy(index.listed, (file) => basename(file));
  const folders = [...new Set([...byFolder.keys()].flatMap((folder) => foldersUpFrom(folder)))];
  const text = memoize((file: string) =>
    known.has(file) ? attempt(() => decodeSource(readFileSync(join(index.root, file))).text) : undefined,
  );
  return {
    files: index.files,
    folders,
    parsed: (file: string) => index.parsed(file),
    /** The first of these paths that is a file of the project, as a list. */
    first: (paths: readonly string[]) => paths.filter((path) => known.has(path)).slice(0, 1),
    inFolder: (folder: string): readonly string[] => byFolder.get(folder) ?? [],
    endingWith: (path: string) => (byName.get(basename(path)) ?? []).filter((file) => `/${file}`.endsWith(`/${path}`)),
    text,
    json: memoize((file: string): unknown => attempt(() => parse(text(file) ?? "", [], { allowTrailingComma: true }))),
    /** The folders that hold a file of this name, with its text. */
    manifests: (name: string) =>
      folders.flatMap((folder) => {
        const content = text(join(folder, name));
        return content === undefined ? [] : [{ folder, content }];
      }),
  };
}

/** Of several candidates, those that share the most folders with `from`. */
export function keepClosest(files: readonly string[], from: string): string[] {
  for (const folder of foldersUpFrom(dirname(from))) {
    const inside = files.filter((file) => file.startsWith(`${folder}/`));
    if (inside.length > 0) return inside;
  }
  return [...files];
}
