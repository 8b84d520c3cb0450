import { groupBy, type NonEmpty } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { commonest, describeNames, extensionOf, folderOf, sharedFolder, someOf } from "./names";

/** A file that some output mentions. */
export interface FolderMention {
  readonly path: string;
  readonly line: number;
  /** What follows its name, such as ` +3 -1`. */
  readonly note: string;
}

/** Past this many files, a line for each would leave no room for what is in them. */
export const MANY_FILES = 60;
/** Up to this many, all names go before any depth. */
const ALL_NAMED = 200;
const MAX_FOLDERS = 40;
const MAX_DEPTH = 8;
const MAX_NAMES = 400;

/** Names many files in little room: one line for each folder, which grows from a count to every name. */
export function folderFacts(mentions: readonly FolderMention[], rank: Rank, under?: Fact): Fact[] {
  const folders = [...byFolder(mentions)].sort((a, b) => b[1].length - a[1].length);
  return folders.slice(0, MAX_NAMES).map(([folder, files]) => {
    const named = files.map(({ path, note }) => ({
      name: path.slice(folder.length),
      label: path.slice(folder.length) + note,
    }));
    const head = `${folder || "./"} (${pluralize(files.length, "file")}): `;
    const labels = named.map(({ label }) => label);
    const kinds = commonest(
      files.map(({ path }) => extensionOf(path) || "other"),
      4,
    );
    const whole = files.length === 1 ? files[0].path + files[0].note : head + someOf(labels, MAX_NAMES);
    const hasRoom = files[0].note !== "" && mentions.length <= ALL_NAMED;
    const steps = files.length <= 3 ? [whole] : [head + kinds, hasRoom ? whole : head + describeNames(named, 4)];
    const fuller =
      files.length <= 3 || hasRoom ? [] : [head + describeNames(named, 40), ...(files[0].note ? [whole] : [])];
    return {
      lines: [files[0].line, files.at(-1)?.line ?? files[0].line],
      under,
      priority: -1,
      wordings: [
        ...steps.map((text) => ({ text, rank, shows: 0 })),
        ...fuller.map((text) => ({ text, rank: Math.max(rank, Rank.detail) as Rank, shows: 0 })),
      ],
    };
  });
}

/** By the deepest level that has few enough folders. */
function byFolder(mentions: readonly FolderMention[]): Map<string, NonEmpty<FolderMention>> {
  const shared = sharedFolder(mentions.map(({ path }) => path));
  let folders = groupBy(mentions, ({ path }) => folderOf(path));
  for (let depth = MAX_DEPTH; depth >= 0 && folders.size > MAX_FOLDERS; depth--) {
    const levels = new RegExp(`^(?:[^/]*/(?!$)){0,${depth}}`);
    folders = groupBy(mentions, ({ path }) => shared + levels.exec(path.slice(shared.length))?.[0]);
  }
  return folders;
}
