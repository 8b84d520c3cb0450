// Files are ranked from the index alone. Only the best are read, and their symbols ranked.

import { bestFirst } from "../../text/lists";
import { isGenerated, isTestFile } from "../file-kinds";
import type { CodeIndex } from "../index/index";
import type { CodeSymbol } from "../parse/symbol";
import { bm25, rarities } from "./bm25";
import { type AskCandidate, liftUsed } from "./order";
import type { AskQuestion } from "./terms";

const FILES_READ = 40;
/** Beside 1 for the words in a file's or a symbol's text. */
const WEIGHT = { path: 0.5, name: 0.8, owners: 0.3, file: 0.5 };
/** Of tests and generated files. */
const LOW_STANDING = 0.6;

/** The best first. `textOf` gives nothing for a file that can no longer be read. */
export function rank(
  question: AskQuestion,
  index: CodeIndex,
  textOf: (file: string) => string | undefined,
): AskCandidate[] {
  const { files } = index;
  const contents = files.map((file) => question.tally(index.words(file)));
  const weights = rarities(contents);
  const scoresOf = (texts: string[], by = weights) =>
    bm25(
      texts.map((text) => question.tallyText(text)),
      by,
    );
  const [byContent, byPath] = [bm25(contents, weights), scoresOf(files.map((file) => file.replace(/\.\w+$/, "")))];
  const scored = files.map((file, at) => ({
    file,
    score: (byContent[at] ?? 0) + WEIGHT.path * (byPath[at] ?? 0),
    standing: isGenerated(file) || (isTestFile(file) && !question.mentions("test")) ? LOW_STANDING : 1,
  }));
  const found = bestFirst(scored, ({ score, standing }) => score * standing)
    .slice(0, FILES_READ)
    .flatMap((home) => {
      const text = textOf(home.file);
      const { symbols } = index.parsed(home.file);
      return text === undefined ? [] : withOwnTexts(symbols, text).map((each) => ({ ...each, home }));
    });

  const bodies = found.map(({ ownText }) => question.tallyText(ownText));
  // A word that every file has may still mark out one symbol, and the best files all have the rare ones.
  const blended = rarities(bodies).map((weight, term) => (weight + (weights[term] ?? 0)) / 2);
  const byBody = bm25(bodies, blended);
  const byName = scoresOf(
    found.map(({ symbol }) => symbol.name),
    blended,
  );
  const byOwners = scoresOf(
    found.map(({ symbol }) => symbol.owners.join(" ")),
    blended,
  );
  const candidates = found.map(({ home, symbol, ownText }, at) => {
    const own = (byBody[at] ?? 0) + WEIGHT.name * (byName[at] ?? 0) + WEIGHT.owners * (byOwners[at] ?? 0);
    return { ...home, symbol, ownText, score: (own + WEIGHT.file * home.score) * home.standing };
  });
  return liftUsed(candidates);
}

/** A script with no symbols is one whole. */
function withOwnTexts(symbols: readonly CodeSymbol[], text: string) {
  const all = symbols.length > 0 ? symbols : [wholeFile(text)];
  return all.map((symbol, at) => {
    let [from, ownText] = [symbol.span[0], ""];
    for (let next = at + 1, inner = all[next]; inner && inner.depth > symbol.depth; inner = all[++next]) {
      ownText += `${text.slice(from, inner.span[0])} `;
      from = Math.max(from, inner.span[1]);
    }
    return { symbol, ownText: ownText + text.slice(from, symbol.span[1]) };
  });
}

function wholeFile(text: string): CodeSymbol {
  const lines = { firstLine: 1, nameLine: 1, lastLine: text.trimEnd().split("\n").length };
  return { name: "", kind: "file", owners: [], depth: 0, ...lines, span: [0, text.length], signature: [0, 0] };
}
