import { bestFirst, groupBy, type NonEmpty } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { folderFacts } from "../listing/folders";

export interface StatusChange {
  /** Empty in a short status. */
  readonly section: string;
  /** The words or letters that git puts before the path. */
  readonly state: string;
  readonly path: string;
  readonly line: number;
}

const CONFLICT = /^Unmerged|^(?:U.?|.U|AA|DD)$/;
const UNTRACKED = /^(?:Untracked|Ignored|\?\?|!!)/;
const FEW = 30;

const isConflict = ({ section, state }: StatusChange) => CONFLICT.test(section || state);

/** Conflicts, then changes, then untracked files. */
export function changeFacts(changes: readonly StatusChange[]): Fact[] {
  const ordered = bestFirst(changes, (change) =>
    isConflict(change) ? 2 : UNTRACKED.test(change.section || change.state) ? 0 : 1,
  );
  return [...groupBy(ordered, ({ section }) => section)].flatMap(([section, own]) => {
    const heading = countFact(section, own);
    return [heading, ...[...groupBy(own, ({ state }) => state).values()].flatMap((same) => stateFacts(same, heading))];
  });
}

function countFact(title: string, own: NonEmpty<StatusChange>): Fact {
  const text = `${title} ${pluralize(own.length, "path")}`.replace(/^ (?=\d)/, "");
  return { lines: [own[0].line, own[0].line], wordings: [{ text, rank: Rank.summary, shows: 0 }] };
}

/** A few paths get git's own lines. Many are named by folder. */
function stateFacts(same: NonEmpty<StatusChange>, under: Fact): Fact[] {
  const [{ state }] = same;
  const rank = isConflict(same[0]) ? Rank.failure : Rank.notable;
  if (same.length <= FEW) {
    return same.map(({ path, line }) => ({
      lines: [line, line],
      under,
      priority: -2,
      wordings: [{ text: `${state || " "} ${path}`, rank, shows: 1 }],
    }));
  }
  const folders = folderFacts(
    same.map((change) => ({ ...change, note: "" })),
    rank,
    under,
  );
  return state ? [countFact(state, same), ...folders] : folders;
}
