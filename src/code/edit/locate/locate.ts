// Turns one edit into the splices that it means. Its place is a symbol, an anchor's lines or the whole file, and `old`
// narrows any of them to quoted text (see quoted.ts).

import { clip } from "../../../text/clip";
import { PithError } from "../../../text/errors";
import { nearestNames } from "../../../text/nearest";
import type { LineRange } from "../../../text/ranges";
import { toLineRanges } from "../../excerpt";
import { findLiterals, literalAt } from "../../parse/literals";
import { type CodeSymbol, qualifiedName, type Span } from "../../parse/symbol";
import { findSymbols } from "../../target";
import { applySplices, type Splice } from "../change";
import { leadingSpace, linesToSpan, spanToLines, widenToLines } from "../lines";
import { type EditStep, isInsertion } from "../request";
import { keepWhatWasRead } from "../seen/moved";
import { checkSymbolIsCurrent } from "../seen/stale-symbol";
import type { TrackedFile } from "../seen/tracked-file";
import { isAlreadyMade } from "./match-text";
import { joinNotes, type LocatedEdit, locateQuoted, MADE_ALREADY, spliceLines } from "./quoted";
import { holdStringsInPlace, indentLike, promiseStrings, releaseStrings } from "./reindent";
import { type EditSurroundings, examineSurroundings, findDroppedAnnotations } from "./surroundings";

/** `lines` are those that the step's anchor names, if it has one. */
export async function locateEdit(file: TrackedFile, step: EditStep, lines?: LineRange): Promise<LocatedEdit> {
  if (step.symbol) return locateSymbol(file, step, step.symbol);
  const { text } = file;
  const span: Span = lines ? linesToSpan(text, lines) : [0, text.length];
  if (step.old) return locateQuoted(file, step, step.old, widenToLines(text, span));
  checkNotRepeated(file, step, lines && span);
  return { splices: [spliceLines(step, text, span, step.text)] };
}

async function locateSymbol(file: TrackedFile, step: EditStep, name: string): Promise<LocatedEdit> {
  const { source, text } = file;
  const { symbols } = await file.parse(source.text);
  const symbol = await chooseSymbol(file, symbols, name);
  const linesAsRead = await checkSymbolIsCurrent(file, step, symbol);
  const { span } = symbol;
  const lines = widenToLines(text, span);
  const around = await examineSurroundings(source.path, text, symbol, symbols);
  if (step.old) return locateQuoted(file, step, step.old, around?.sharesLine ? span : lines);

  checkNotRepeated(file, step, span);
  const refuse = (cause: string) => file.refuse(toLineRanges(symbol), `${cause}; use at or old`);
  if (!around) throw refuse(`${name} shares a line with other text`);
  const obstacle = findObstacle(step, name, around);
  if (obstacle) throw refuse(obstacle);

  // A method that was sent from the margin gets the indent of the one that it replaces.
  const indent = leadingSpace(text.slice(...lines));
  const sent = spliceLines(step, text, span, step.text);
  const held = indent ? await holdStringsInPlace(source.path, text, sent) : step.text;
  const added = releaseStrings(indentLike(held, indent));

  if (linesAsRead) {
    const splice = promiseStrings(spliceLines(step, text, linesToSpan(text, linesAsRead), added), step.text);
    return { splices: [{ ...splice, unnamed: around.twins }], note: "kept the lines added above it since it was read" };
  }
  const splice = spliceLines(step, text, span, added);
  if (isInsertion(step)) return { splices: [promiseStrings(splice, step.text)] };

  const { trailingComment } = around;
  const comment = trailingComment && (await keepsComment(file, splice, trailingComment)) ? trailingComment : "";
  const withComment = (code: string) => code.trimEnd() + comment + code.slice(code.trimEnd().length);
  const whole = { ...splice, text: withComment(splice.text), unnamed: around.twins };
  return {
    splices: [promiseStrings(whole, withComment(step.text))],
    note: joinNotes([describeDroppedHead(text, symbol, around, added), comment && "kept the comment at its end"]),
  };
}

/** Picks the one symbol that a name means. If it has gained a namesake since it was read, the original is meant. */
async function chooseSymbol(file: TrackedFile, symbols: readonly CodeSymbol[], name: string): Promise<CodeSymbol> {
  let named: readonly CodeSymbol[] = findSymbols(symbols, name);
  const earlier = file.earlierText;
  const [was, twin] = earlier ? findSymbols((await file.parse(earlier)).symbols, name) : [];
  if (earlier && was && !twin) {
    const read = { text: earlier, lines: spanToLines(earlier, was.span) };
    named = keepWhatWasRead(file, read, named, ({ span }) => spanToLines(file.source.text, span));
  }

  const [symbol] = named;
  if (symbol && named.length === 1) return symbol;
  if (symbol) {
    const cause = `${named.length} symbols are named ${name}; add its owner, or use at`;
    throw file.refuse(named.flatMap(toLineRanges), cause);
  }
  const near = nearestNames(name, [...new Set(symbols.flatMap((each) => [each.name, qualifiedName(each)]))]);
  const next = near.length > 0 ? `did you mean ${near.join(" or ")}?` : "pith outline lists the file's symbols";
  throw new PithError("not-found", `no symbol ${name}; ${next}`);
}

/** Refuses an edit that a host has sent twice, and that would add the same import twice, say. No `span` is the file. */
function checkNotRepeated(file: TrackedFile, step: EditStep, span: Span | undefined): void {
  const { text } = file;
  if (!file.wasApplied(step) || !isAlreadyMade(text, span, step)) return;
  const place = spliceLines(step, text, span ?? [0, text.length], "").span;
  throw file.refuse([spanToLines(text, place)], MADE_ALREADY);
}

/** Says why the symbol's whole lines cannot be replaced, or have lines put beside them, without harm to other code. */
function findObstacle(step: EditStep, name: string, around: EditSurroundings): string | undefined {
  const { action } = step;
  const isBlank = !step.text.trim();
  // `const a = 1; const b = 2;`: a read shows the whole line, so a new text for `a` may or may not repeat `b`.
  const isCrowded = action === "before" || action === "after" ? !around.hasRoom[action] : around.sharesLine;
  if (isCrowded) return `${name} shares a line with other text`;
  // After a lost `}`, the grammar may take the next function for a part of this one.
  if (around.overruns && action !== "before") return `the grammar cannot tell where ${name} ends`;
  // `const a = 1,\n  b = 2;`: deleting the line of `b` would take the `;` with it.
  if (around.endsDeclaration && !isInsertion(step) && isBlank) return `${name} ends the declaration above it`;
  // `MY_ATTRIBUTE\nint f();`: the macro would pass to whatever comes to stand below it.
  if (around.macro && (action === "before" || isBlank)) return `${around.macro} may belong to ${name}`;
  return undefined;
}

/** A symbol includes its doc comment and decorators. This tells the author, who may not know, that some have gone. */
function describeDroppedHead(text: string, { span, signature }: CodeSymbol, around: EditSurroundings, added: string) {
  const dropped = findDroppedAnnotations(around.annotations, added).map((each) => clip(each.replace(/\s+/g, " "), 80));
  if (dropped.length > 0) return `also removed ${dropped.join(", ")}`;
  const hadHead = signature[0] > span[0];
  const startsOtherwise = (added.trim()[0] ?? text[span[0]]) !== text[span[0]];
  return hadHead && startsOtherwise ? "also replaced the doc comment or decorators" : undefined;
}

/**
 * Whether the comment in `LIMIT = 5  # seconds` stays when `LIMIT` is replaced. It is no part of the symbol, so it
 * does, unless the new text repeats it or ends with another.
 */
async function keepsComment({ source, text }: TrackedFile, splice: Splice, comment: string): Promise<boolean> {
  const added = splice.text.trimEnd();
  if (!added || added.includes(comment.trim())) return false;
  const literals = await findLiterals(source.path, applySplices(text, [splice]).after);
  const kind = literalAt(literals, splice.span[0] + added.length - 1)?.kind;
  // Nothing may follow the word that closes a heredoc, or the last line of a YAML block.
  if (kind === "string") return !/\w$/.test(added);
  if (kind === "scalar") return !added.includes("\n");
  return kind !== "comment";
}
