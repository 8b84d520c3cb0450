import { bestFirst, groupBy, type NonEmpty } from "../../../text/lists";
import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { folderFacts } from "../../file-lists";
import { type Claim, caveatFacts, type Stream, toRanges } from "../../shape";
import type { Line } from "../../stream";

const SECTION =
  /^(?:Changes to be committed|Changes not staged for commit|Unmerged paths|Untracked files|Ignored files):$/;
const HINT = /^ {2}\(.*(?:git |submodules).*\)$/;
const BRANCH =
  /^(?:On branch |HEAD detached |Not currently on |Your branch |and have \d|You (?:have unmerged|are currently) |All conflicts fixed|No commits yet|(?:interactive )?rebase in progress|no(?:thing| changes) added to commit|## \S+(?: \[.*\])?$)/;
const SHORT = /^([MTADRCU][ MTADU] | [MTADRCm?] |\?\? |!! |[MTADU]\t|[RC]\d{3}\t)("[^"]+"|\S+)((?: -> |\t)\S.*)?$/;
const MIN_SHORT_RUN = 10;

export function claimStatus(lines: readonly Line[], stream: Stream): Claim | undefined {
  const { changes, layout } = readLong(lines);
  const all = [...changes, ...readShort(lines)];
  if (all.length === 0) return undefined;
  const branch = lines.filter(({ text }) => BRANCH.test(text));
  const told = branch.map(
    ({ number, text }): Fact => ({ lines: [number, number], wordings: [{ text, rank: Rank.summary, shows: 1 }] }),
  );
  const numbers = [...all.map(({ line }) => line), ...layout, ...branch.map(({ number }) => number)];
  return {
    lines: toRanges(numbers.sort((a, b) => a - b)),
    facts: [...told, ...caveatFacts(stream), ...changeFacts(all)],
    ownerOf: (line) => changes.find((change) => change.line === line)?.section.slice(0, -1),
  };
}

/** In another language, a section is known by the hint below its heading. */
function readLong(lines: readonly Line[]): { changes: StatusChange[]; layout: number[] } {
  const changes: StatusChange[] = [];
  const layout: number[] = [];
  let section: string | undefined;
  lines.forEach(({ number, text }, index) => {
    if (section && text.startsWith("\t")) {
      const [, state = "", path = text.slice(1)] =
        (!/^(?:Untracked|Ignored)/.test(section) && /^\t([^:/]{1,30}:) +(.+)/.exec(text)) || [];
      changes.push({ section, state, path, line: number });
    } else if (HINT.test(text)) layout.push(number);
    else {
      if (text === "" && section) layout.push(number);
      section =
        SECTION.test(text) ||
        (text.endsWith(":") && HINT.test(lines[index + 1]?.text ?? "") && !/^(?:Last|Next) /.test(text))
          ? text
          : undefined;
      if (section) layout.push(number);
    }
  });
  return { changes, layout };
}

function readShort(lines: readonly Line[]): StatusChange[] {
  const runs: StatusChange[][] = [[]];
  for (const { number, text } of lines) {
    const [, state, path = "", target = ""] = SHORT.exec(text) ?? [];
    if (state)
      runs.at(-1)?.push({
        section: "",
        state: state.slice(0, state.endsWith("\t") ? 1 : 2),
        path: path + target.replace("\t", " -> "),
        line: number,
      });
    else if (runs.at(-1)?.length) runs.push([]);
  }
  return runs
    .filter(
      (run) => run.length >= MIN_SHORT_RUN && run.filter(({ path }) => /[./]\D/.test(path)).length > run.length / 2,
    )
    .flat();
}

interface StatusChange {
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
function changeFacts(changes: readonly StatusChange[]): Fact[] {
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
