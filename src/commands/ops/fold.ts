// `pith fold`: lists the folds that were made, and shows the record that the model was given.

import * as v from "valibot";
import { foldFiles, readSavedFold } from "../../store/folds";
import { readLedger } from "../../store/ledger-reader";
import { listStores } from "../../store/location";
import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { compareText, distinctBy } from "../../text/lists";
import { alignColumns, joinLines, pluralize } from "../../text/words";
import { defineOperation, field, type OperationGroup, text, wholeNumber } from "./operation";

export interface FoldListResult {
  /** The newest first. */
  readonly folds: readonly {
    readonly index: string;
    readonly time: string;
    readonly project: string;
    readonly host?: string;
    readonly turns: number;
    readonly savedTokens: number;
  }[];
}

export interface FoldShowResult {
  readonly index: string;
  /** What the model got as a tool's result, and what it got in the user's role. */
  readonly record: string;
  readonly requests: string;
}

/** The folds that are still stored. */
function storedFolds(context: Context): FoldListResult["folds"] {
  const stores = listStores(context);
  const stored = new Set(foldFiles(stores).map(({ index }) => index));
  const lines = stores.flatMap((store) => [...readLedger(store)]).sort((a, b) => compareText(b.time, a.time));
  const folds = lines.flatMap((line) => (line.kind === "fold" && stored.has(line.index) ? line : []));
  return distinctBy(folds, ({ index }) => index).map(({ index, time, project, host, turns, savedTokens }) => ({
    index,
    time,
    project,
    host,
    turns,
    savedTokens,
  }));
}

export const foldList = defineOperation({
  name: "fold list",
  summary: "List the stored folds, the newest first",
  example: "pith fold list --limit 5",
  input: v.strictObject({
    limit: field(v.optional(wholeNumber(1), 30), "Show at most this many (default 30)", { value: "N" }),
  }),
  run: ({ limit }, context): FoldListResult => ({ folds: storedFolds(context).slice(0, limit) }),
  print({ folds }) {
    const rows = folds.map(({ index, time, host = "proxy", turns, savedTokens, project }) => [
      index,
      `${time.slice(0, 16).replace("T", " ")} UTC`,
      host,
      pluralize(turns, "turn"),
      `${pluralize(savedTokens, "token")} fewer`,
      project,
    ]);
    return rows.length > 0
      ? joinLines(alignColumns(rows))
      : "no fold is stored; pith doctor says where the fold is active\n";
  },
});

export const foldShow = defineOperation({
  name: "fold show",
  summary: "Show a fold's record, as the model was given it",
  details: "pith get on the same handle lists the folded turns, and its --grep searches their outputs.",
  example: "pith fold show 8d8335db68",
  positionals: ["handle"],
  input: v.strictObject({ handle: field(text, "The fold's handle (default: the newest fold)") }),
  run({ handle }, context): FoldShowResult {
    const index = handle?.toLowerCase() ?? storedFolds(context)[0]?.index;
    const file = foldFiles(listStores(context)).find((each) => each.index === index);
    if (!file) throw new PithError("not-found", `no fold${handle ? ` ${handle}` : ""} is stored; see pith fold list`);
    const { record, requests } = readSavedFold(file).fold;
    return { index: file.index, record, requests };
  },
  print: ({ record, requests }) => `${record}\n\n${requests}\n`,
});

export const foldCommand: OperationGroup = {
  name: "fold",
  summary: "See what pith folded in your conversations",
  operations: [foldList, foldShow],
};
