import { join, relative } from "node:path";
import type { Context } from "../../system/context";
import { loadSettings } from "../../system/settings";
import { clip } from "../../text/clip";
import { attempt, errorMessage, PithError } from "../../text/errors";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import { costOf, splitLines } from "../excerpt";
import { type CodeIndex, openIndex } from "../index/index";
import { qualifiedName } from "../parse/symbol";
import { unsearchedNote } from "../scope";
import { readSource } from "../source";
import { around, closestCallers } from "./callers";
import { withMeaning } from "./meaning";
import { type AskCandidate, varied } from "./order";
import { type AskFound, type AskHit, layOut } from "./page";
import { rank } from "./rank";
import { AskQuestion, partsOf } from "./terms";

export interface AskResult {
  /** The best first. */
  readonly hits: readonly AskHit[];
  /** Whether an embedding model joined the ranking. */
  readonly usedModel: boolean;
  /** The `from` of the next page, if there is one. */
  readonly next?: number;
  readonly text: string;
}

interface AskInput {
  readonly question: string;
  readonly from?: number;
  readonly budget?: number;
}

const HITS_A_PAGE = 5;
const LEAST_TOKENS_A_HIT = 150;

export async function ask({ question, from = 1, ...input }: AskInput, context: Context): Promise<AskResult> {
  if (partsOf(question).length === 0) {
    throw new PithError("usage", "the question has no words; to search for punctuation, use pith find");
  }
  const { settings, problems } = loadSettings(context.env, context.cwd);
  for (const problem of problems) context.warn(problem);
  const budget = input.budget ?? settings.budget;
  const index = await openIndex(context);
  const textOf = (file: string) => attempt(() => readSource(join(index.root, file), context).text);
  const asked = new AskQuestion(question);
  const byWords = rank(asked, index, textOf);
  const byMeaning = settings.embeddings
    ? await withMeaning(question, byWords, settings.embeddings, context.env).catch((error) => {
        context.warn(`embeddings: ${clip(errorMessage(error).split("\n")[0] ?? "", 300)}; ranking by words alone`);
        return undefined;
      })
    : undefined;
  const ranked = varied(byMeaning ?? byWords).filter(({ score }) => score > 0);
  const usedModel = byMeaning !== undefined;
  if (ranked.length === 0) {
    const searched = pluralize(index.files.length, "source file");
    const unsearched = unsearchedNote({ index, shown: (file) => relative(context.cwd, join(index.root, file)) });
    return {
      hits: [],
      usedModel,
      text: `nothing matches in ${searched}${unsearched}; try other words, or pith find\n`,
    };
  }
  if (from > ranked.length) throw new PithError("usage", `from is past the last of ${pluralize(ranked.length, "hit")}`);

  const end = from - 1 + Math.max(1, Math.min(HITS_A_PAGE, Math.floor(budget / LEAST_TOKENS_A_HIT)));
  const found: AskFound[] = [];
  const page = ranked.slice(from - 1, end);
  const nearby = around(index, page);
  for (const candidate of page) found.push(await gather(candidate, asked, nearby, textOf, context.cwd));
  const next = end < ranked.length ? end + 1 : undefined;
  const foot = next ? `\nmore: ask again with --from ${next}\n` : "";
  const { hits, text } = layOut(found, budget - costOf(foot));
  return { hits, usedModel, next, text: text + foot };
}

async function gather(
  candidate: AskCandidate,
  question: AskQuestion,
  index: CodeIndex,
  textOf: (file: string) => string | undefined,
  cwd: string,
): Promise<AskFound> {
  const { kind, firstLine, nameLine, lastLine } = candidate.symbol;
  const pathOf = (file: string) => relative(cwd, join(index.root, file));
  const masked = (file: string) => redact(textOf(file) ?? "");
  const callers = (await closestCallers(index, candidate)).map(({ file, line, within, isByNameAlone }) => {
    const source = clip(splitLines(masked(file))[line - 1]?.trim() ?? "", 120);
    return { file: pathOf(file), line, within: within && qualifiedName(within), source, isByNameAlone };
  });
  const name = redact(qualifiedName(candidate.symbol));
  const text = masked(candidate.file);
  const bestLine = firstLine + question.bestOf(splitLines(text).slice(firstLine - 1, lastLine));
  return { file: pathOf(candidate.file), name, kind, firstLine, nameLine, bestLine, lastLine, callers, text };
}
