import { clip } from "../../../text/clip";
import { type Fact, Rank } from "../../fact";
import { pointOf } from "../../recognise/location";
import { type Group, groupsOf, statementOf } from "./groups";
import { ownPlace, type Problem } from "./problem";
import { type DiagnosticDepth, wordGroup } from "./wordings";

/** No budget has room for more. */
const MAX_GROUPS = 200;
/** A group of at most this many problems is rare, and worded in full. */
const RARE = 3;
/** With more groups than this, quoted source costs more than it tells. */
const FEW_GROUPS = 6;

export function problemFacts(problems: readonly Problem[], failed: boolean): Fact[] {
  const isFailure = ({ severity }: Problem) => severity === "error" || (failed && !severity);
  const weight = ({ variants: [[model]] }: Group) => (model.severity === "error" ? 0 : model.severity ? 2 : 1);
  const groups = groupsOf(problems)
    .sort((a, b) => weight(a) - weight(b) || a.turn - b.turn)
    .slice(0, MAX_GROUPS);
  const worst = groups.filter((group) => weight(group) === weight(groups[0] ?? group));

  return groups
    .map((group, priority) => {
      const [[model]] = group.variants;
      const { length: count } = group.problems;
      const quotes = worst.length <= FEW_GROUPS && worst.includes(group) && count <= RARE;
      const wordings = depthsOf(group, isFailure(model), quotes)
        .map((depth) => wordGroup(group, depth))
        .filter(({ text }, index, all) => text !== all[index - 1]?.text);
      const fact: Fact = {
        wordings,
        priority,
        lines: [model.first, group.problems.reduce((last, problem) => Math.max(last, problem.last), 0)],
        ...(count > 1 && { label: { count } }),
        ...(isFailure(model) && {
          failures: [...new Set(group.problems.map(nameOf))],
          pointsAt: pointOf(ownPlace(model)),
        }),
      };
      return { fact, weight: weight(group) };
    })
    .sort((a, b) => a.weight - b.weight || a.fact.lines[0] - b.fact.lines[0])
    .map(({ fact }) => fact);
}

function depthsOf({ variants, problems }: Group, isFailure: boolean, quotes: boolean): DiagnosticDepth[] {
  const isError = variants[0][0].severity === "error";
  const brief = { rank: isFailure ? Rank.failure : Rank.notable, width: 240, places: 3, notes: 0, source: 0 };
  const notes = isError ? 4 : problems.length <= RARE ? 2 : 0;
  const places = isError ? 20 : Math.min(12, Math.max(5, variants.length));
  const full = { rank: Rank.detail, width: 400, places, notes, source: 0 };
  const fullest = { ...full, places: isError ? 150 : places, source: quotes ? 5 : 0 };
  return [brief, full, fullest, { ...fullest, rank: Rank.extra, places: Math.max(fullest.places, 25) }];
}

function nameOf(problem: Problem): string {
  const path = pointOf(ownPlace(problem))?.path;
  return clip(`${path ? `${path}: ` : ""}${statementOf(problem)}`, 200);
}
