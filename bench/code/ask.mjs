import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder } from "../scratch.mjs";
import { loadSource } from "../source.mjs";
import { packages } from "./packages.mjs";
import { stripPackage } from "./questions.mjs";

const TUNED_ON = ["rxjs", "rich", "cobra", "lua"];
const HELD_OUT = ["prosemirror-view", "eslint", "commons-lang", "regex-automata"];

const options = { model: { type: "string" }, questions: { type: "string", default: "50" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const steps = ["terms", "ask-ranking", "embeddings"].map((name) => `code/search/${name}`);
const pith = await loadSource(["code/parse/parse", "code/index/index", ...steps]);

/** BM25 over whole files and their paths, with the same splitting, stems, abbreviations and stop words as `ask`. */
function firstFiveFiles(text, files) {
  const question = new pith.AskQuestion(text);
  const tallies = files.map(({ words }) => question.tally(words));
  const scores = pith.scoreBm25(tallies, pith.weighTerms(tallies));
  const ranked = files.map(({ file }, at) => ({ file, score: scores[at] })).sort((a, b) => b.score - a.score);
  return ranked.slice(0, 5).map(({ file }) => file);
}

function countWords([file, text]) {
  const words = new Map();
  for (const word of pith.splitIdentifiers(`${file} ${text}`)) words.set(word, (words.get(word) ?? 0) + 1);
  return { file, words };
}

async function score({ name, folder }, work) {
  const cwd = join(work, name);
  const { files, questions } = await stripPackage(pith, folder, cwd, Number(values.questions));
  const counted = [...files].map(countWords);
  const row = { files: files.size, questions: questions.length };
  const add = (column, isRight) => Object.assign(row, { [column]: (row[column] ?? 0) + Number(isRight) });
  const env = { PATH: process.env.PATH, HOME: join(work, "home") };
  const index = await pith.openIndex({ cwd, env, warn: () => {} });
  for (const { question, file, symbol } of questions) {
    add("BM25 file", firstFiveFiles(question, counted).includes(file));
    const ways = { ask: pith.rankByWords(new pith.AskQuestion(question), index, (each) => files.get(each)) };
    if (values.model) ways.model = await pith.rerankByMeaning(question, ways.ask, values.model, env);
    for (const [way, ranked] of Object.entries(ways)) {
      const inFile = pith
        .diversify(ranked)
        .slice(0, 5)
        .filter((hit) => hit.file === file);
      add(`${way} file`, inFile.length > 0);
      add(
        `${way} symbol`,
        inFile.some((hit) => `${hit.symbol.owners}.${hit.symbol.name}` === `${symbol.owners}.${symbol.name}`),
      );
    }
  }
  console.error(name, JSON.stringify(row));
  return row;
}

const work = scratchFolder();
for (const names of positionals.length > 0 ? [positionals] : [TUNED_ON, HELD_OUT]) {
  const [rows, all] = [{}, {}];
  for (const each of packages(...names)) {
    rows[each.name] = await score(each, work);
    for (const [column, count] of Object.entries(rows[each.name])) all[column] = (all[column] ?? 0) + count;
  }
  console.table({ ...rows, all });
}
