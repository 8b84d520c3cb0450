import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { TRANSCRIPT_FORMATS } from "../../hosts/activity";
import type { Context } from "../../system/context";
import { isFolder, realPath } from "../../system/paths";
import { attempt } from "../../text/errors";

export const usualFolders = ({ env }: Context) => TRANSCRIPT_FORMATS.flatMap((format) => format.folders(env));

/** Each file once. A folder stands for the transcripts below it, and no name at all for those of every host. */
export function findTranscripts(names: readonly string[], context: Context): string[] {
  const real = (name: string) => realPath(resolve(context.cwd, name));
  const below = (folder: string): string[] =>
    (attempt(() => readdirSync(real(folder), { withFileTypes: true })) ?? []).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() ? below(path) : path.endsWith(".jsonl") ? [path] : [];
    });
  const files = (names.length > 0 ? names : usualFolders(context).filter((name) => isFolder(real(name)))).flatMap(
    (name) => (isFolder(real(name)) ? below(name).sort() : [name]),
  );
  return [...new Map(files.map((file) => [real(file), file])).values()];
}
