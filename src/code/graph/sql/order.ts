import { basename } from "node:path";
import { compareText } from "../../../text/lists";

const UNDOES = /(?:^|[/._-])(?:down|undo|revert|rollback|downgrade)s?(?:\.sql$|\/)|(?:^|\/)U\d[^/]*__/i;
const MIGRATES = /migrat|(?:^|\/)(?:V?\d|R__)/i;

/** The files that build a schema, in the order in which they run: whole schemas, then migrations by their numbers. */
export function inOrderOfRunning(files: readonly string[]): string[] {
  return files
    .filter((file) => !UNDOES.test(file))
    .map((file) => ({ file, key: `${MIGRATES.test(file) ? 1 : 0}${sortable(file)}` }))
    .sort((a, b) => compareText(a.key, b.key))
    .map(({ file }) => file);
}

/** Flyway runs `V1__` before `V1.1__` and `V1_2__`, whatever their folders, and `R__` last. */
function sortable(file: string): string {
  const [, version] = /^(V[\d._]+?|R)__/.exec(basename(file)) ?? [];
  const name = version ? `~${version.replace("R", "W").replaceAll("_", ".")} ` : file;
  return name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
}
