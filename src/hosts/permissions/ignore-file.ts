// Applies a file in the form of `.gitignore`, with which some hosts let a user hide files from the model.

import { basename, dirname } from "node:path";
import { folderHolds, isFolder } from "../../system/paths";
import { readUserFile, userFileText } from "../../system/text-files";
import { skipIfBroken } from "../settings-file";
import { escapeGlob, matchesGlob } from "./wildcard";

/**
 * Reads the files, and makes a function that gives the line that hides a path, as in `"*.pem" in .geminiignore`.
 * Patterns count from `project`, and a later one outranks an earlier one, across `files` too. As in git, a `!` line
 * cannot bring back a file inside a hidden folder.
 */
export function readIgnoreFiles(project: string, files: readonly string[]): (path: string) => string | undefined {
  const patterns = files.flatMap((file) => {
    const lines = userFileText(skipIfBroken(() => readUserFile(file)) ?? Buffer.of()).split("\n");
    const written = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith("#"));
    return written.map((line) => {
      const name = line.replace(/^!|\/$/g, "");
      // `a/**` is what lies inside `a`, and not `a` itself.
      const glob = `${escapeGlob(project)}/${name.includes("/") ? name.replace(/\/\*\*$/, "/*/**") : `**/${name}`}`;
      return { line, glob, source: `${JSON.stringify(line)} in ${basename(file)}` };
    });
  });
  const lineFor = (path: string) => {
    const last = patterns.findLast(
      ({ line, glob }) => matchesGlob(glob, path) && (!line.endsWith("/") || isFolder(path)),
    );
    return last?.line.startsWith("!") ? undefined : last?.source;
  };
  const hiddenFolders = new Map<string, string | undefined>([[project, undefined]]);
  const findHidingLine = (path: string): string | undefined => {
    const folder = dirname(path);
    if (!hiddenFolders.has(folder)) hiddenFolders.set(folder, findHidingLine(folder));
    return hiddenFolders.get(folder) ?? lineFor(path);
  };
  return (path) =>
    patterns.length > 0 && path !== project && folderHolds(project, path) ? findHidingLine(path) : undefined;
}
