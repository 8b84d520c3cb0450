import type { Env } from "../../system/env";
import { bestFirst } from "../../text/lists";
import { qualifiedName } from "../parse/symbol";
import { loadModel } from "./model";
import { type AskCandidate, byScore } from "./order";
import { partsOf } from "./terms";
import { vectorsOf } from "./vectors";

const BEST_BY_WORDS = 60;
const BEST_BY_NAME = 20;
const NAMES_READ = 1000;
const PARTS_READ = 48;
/** Of a score by words, the best is 1. Of a cosine, a good one is about 0.5. */
const MEANING_WEIGHT = 2;

/** Adds how close the likeliest candidates are in meaning to the question. Their names, quick to embed, nominate some. */
export async function withMeaning(
  question: string,
  ranked: readonly AskCandidate[],
  folder: string,
  env: Env,
): Promise<AskCandidate[]> {
  const model = await loadModel(folder);
  const asked = await model.embed(question);
  const closenessOf = async (candidates: readonly AskCandidate[], wording: (candidate: AskCandidate) => string) => {
    const vectors = await vectorsOf(candidates.map(wording), model, env);
    const cosines = vectors.map((vector) => vector.reduce((sum, value, axis) => sum + value * (asked[axis] ?? 0), 0));
    const closeness = new Map(candidates.map((candidate, at) => [candidate, cosines[at]]));
    return (candidate: AskCandidate) => Math.max(0, closeness.get(candidate) ?? 0) * candidate.standing;
  };
  const others = ranked.slice(BEST_BY_WORDS, NAMES_READ);
  const byName = await closenessOf(others, ({ symbol }) => partsOf(symbol.name).join(" "));
  const shortlist = [...ranked.slice(0, BEST_BY_WORDS), ...bestFirst(others, byName).slice(0, BEST_BY_NAME)];
  const byText = await closenessOf(shortlist, inWords);
  const best = ranked[0]?.score || 1;
  return byScore(ranked.map((each) => ({ ...each, score: each.score / best + MEANING_WEIGHT * byText(each) })));
}

/** Models of prose read names better as words, and punctuation only costs them time. */
function inWords({ file, symbol, ownText }: AskCandidate): string {
  const place = partsOf(file.replace(/^.*\/|\.\w+$/g, "")).join(" ");
  const body = [...new Set(partsOf(ownText))].slice(0, PARTS_READ).join(" ");
  return `${partsOf(qualifiedName(symbol)).join(" ")} (${place}): ${body}`;
}
