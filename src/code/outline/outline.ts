import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { sumBy } from "../../text/lists";
import { CHARACTERS_PER_TOKEN } from "../../text/page";
import { shellQuote } from "../../text/words";
import { costOf } from "../excerpt";
import type { CodeSymbol } from "../parse/symbol";
import { budgetOf, nextCommand, notesWithin, type ParsedOpenFile, someOf } from "../read/file";
import { costAt, gather, headOf } from "./gather";
import { type OutlineRow, rowsOf, signatureOf } from "./rows";

export interface OutlineInput {
  readonly paths: readonly string[];
  readonly from?: string;
  readonly budget?: number;
}

export interface OutlinedSymbol extends Pick<CodeSymbol, "name" | "kind" | "owners" | "firstLine" | "lastLine"> {
  readonly signature: string;
}

export interface OutlineResult {
  readonly text: string;
  readonly files: readonly {
    readonly file: string;
    readonly language: string;
    /** The file has a syntax error, so symbols may be missing. */
    readonly isPartial: boolean;
    readonly symbols: readonly OutlinedSymbol[];
  }[];
  /** Files that were named, and have no outline. */
  readonly problems: readonly string[];
  /** The command that shows the next page. */
  readonly next?: string;
}

/** Unless a budget is given, signatures appear only where the outline stays this small a part of its source. */
const SIGNED_SHARE = 0.06;
const ALWAYS_AFFORDABLE = 600;

export async function outline(input: OutlineInput, context: Context): Promise<OutlineResult> {
  const commandFrom = (from: string) =>
    nextCommand("outline", input.paths, [`--from ${shellQuote(from)}`], input.budget);
  const room = budgetOf(input, context) - costOf(`[rest: ${commandFrom("folder/".repeat(10))}]`);
  const { outlined, problems, skipped } = await gather(input.paths, input.from, room, context);
  if (outlined.length === 0)
    throw new PithError(
      "not-found",
      someOf(problems, "; ") || "no source files there; name a file, or a folder that has some",
    );

  const share = Math.max(
    ALWAYS_AFFORDABLE,
    SIGNED_SHARE * sumBy(outlined, ({ file }) => file.text.length / CHARACTERS_PER_TOKEN),
  );
  const affordable = Math.min(room, input.budget ?? share);
  const depth = [Infinity, 1].find((each) => costAt(outlined, each, affordable) <= affordable) ?? 0;

  let text = notesWithin(
    problems.map((problem) => `[pith] ${problem}\n`),
    room / 2,
  );
  if (skipped.length > 0) text += `[pith] skipped as minified, huge or unreadable: ${someOf(skipped)}\n`;
  let left = room - costOf(text);
  const files: OutlineResult["files"][number][] = [];
  for (const { file, symbols } of outlined) {
    const rows = [...rowsOf(file.text, symbols, depth)];
    const shown: OutlineRow[] = [];
    left -= costOf(headOf(file));
    for (const row of rows) {
      left -= costOf(row.text);
      if (left < 0 && files.length + shown.length > 0) break;
      shown.push(row);
    }
    const isLeftOut = left < 0 && shown.length === 0 && files.length > 0;
    if (!isLeftOut) {
      text += headOf(file) + shown.map((row) => row.text).join("");
      files.push(factsOf(file, shown));
    }
    if (!isLeftOut && shown.length === rows.length) continue;
    const position = file.parsed.symbols.indexOf(rows[shown.length]?.symbols[0] as CodeSymbol);
    const next = commandFrom(position > 0 ? `${file.name}:${position + 1}` : file.name);
    return { text: `${text}[rest: ${next}]\n`, files, problems, next };
  }
  return { text, files, problems };
}

function factsOf({ name: file, text, parsed }: ParsedOpenFile, rows: readonly OutlineRow[]) {
  const symbols = rows
    .flatMap((row) => row.symbols)
    .map((symbol) => {
      const { name, kind, owners, firstLine, lastLine } = symbol;
      return { name, kind, owners, firstLine, lastLine, signature: signatureOf(text, symbol) };
    });
  return { file, language: parsed.language, isPartial: parsed.isPartial, symbols };
}
