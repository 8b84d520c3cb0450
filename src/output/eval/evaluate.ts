// `pith eval`: scores a folder of recorded cases, and sums the scores by family.

import { resolve } from "node:path";
import type { Context } from "../../system/context";
import { isFolder } from "../../system/paths";
import { attempt, errorMessage, PithError } from "../../text/errors";
import { compareText, groupBy, sumBy } from "../../text/lists";
import { openDigester } from "../digester" with { load: "lazy" };
import { caseFolders, checkCase, readLabels, readStreams } from "./cases";
import { type CaseScore, caseId, Scorer } from "./score";

export interface ScoreTotals {
  readonly cases: number;
  readonly facts: number;
  readonly shown: number;
  readonly tokens: number;
  readonly rawTokens: number;
}

export interface EvalResult {
  readonly all: ScoreTotals;
  readonly families: Readonly<Record<string, ScoreTotals>>;
  readonly cases: readonly CaseScore[];
  /** Cases that could not be scored, each with its place and cause. */
  readonly badCases: readonly string[];
  /** Faults in the settings and the packs. */
  readonly problems: readonly string[];
}

/** Scores the cases in `dir` whose `FAMILY/CASE` matches `only`. With `show`, their views are kept. */
export function evaluate(request: { dir: string; only?: string; show?: boolean }, context: Context): EvalResult {
  const { dir, only = "", show } = request;
  const wanted = attempt(() => new RegExp(only));
  if (!wanted) throw new PithError("usage", `--only must be a JavaScript regular expression, not ${only}`);
  const top = resolve(context.cwd, dir);
  if (!isFolder(top)) {
    throw new PithError("not-found", `${dir} is not a folder; name one that holds cases`);
  }
  const folders = caseFolders(top);
  if (folders.length === 0) {
    throw new PithError("not-found", `${dir} holds no case: a case is a folder with case.json and stdout or stderr`);
  }

  const scorer = new Scorer(context, openDigester(context.env, context.cwd), show);
  const cases: CaseScore[] = [];
  const badCases: string[] = [];
  for (const folder of folders) {
    const id = caseId(top, folder);
    let family = "";
    const isWanted = () => wanted.test(`${family}/${id}`) || wanted.test(id);
    try {
      checkCase(folder, context);
      const labels = readLabels(folder);
      family = labels.family;
      if (isWanted()) cases.push(scorer.score(id, { labels, streams: readStreams(folder) }));
    } catch (error) {
      if (isWanted()) badCases.push(errorMessage(error));
    }
  }
  if (cases.length + badCases.length === 0)
    throw new PithError("not-found", `no FAMILY/CASE in ${dir} matches ${only}`);

  for (const problem of scorer.problems) context.warn(problem);
  const byFamily = [...groupBy(cases, ({ family }) => family)].sort(([a], [b]) => compareText(a, b));
  const families = Object.fromEntries(byFamily.map(([family, scores]) => [family, sumScores(scores)]));
  return { all: sumScores(cases), families, cases, badCases, problems: scorer.problems };
}

function sumScores(scores: readonly CaseScore[]): ScoreTotals {
  const sum = (pick: (score: CaseScore) => number) => sumBy(scores, (score) => pick(score));
  return {
    cases: scores.length,
    facts: sum(({ facts }) => facts),
    shown: sum(({ facts, missing }) => facts - missing.length),
    tokens: sum(({ tokens }) => tokens),
    rawTokens: sum(({ rawTokens }) => rawTokens),
  };
}
