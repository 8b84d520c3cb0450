// From one edit to the splices that it means.

import { distance } from "fastest-levenshtein";
import type { Context } from "../../../system/context";
import { clip } from "../../../text/clip";
import { PithError } from "../../../text/errors";
import { bestFirst, sumBy } from "../../../text/lists";
import { nearestNames } from "../../../text/nearest";
import { lineAt } from "../../../text/offsets";
import type { LineRange } from "../../../text/ranges";
import { pluralize } from "../../../text/words";
import { splitLines, toLineRanges } from "../../excerpt";
import { detectLanguage } from "../../parse/languages";
import { findLiterals, literalAt } from "../../parse/literals";
import { type CodeSymbol, qualifiedName, type Span } from "../../parse/symbol";
import type { Source } from "../../source";
import { findSymbols } from "../../target";
import { endWithNewline, leadingSpace, linesToSpan, spanToLines, widenToLines } from "../lines";
import { MOST_PLACES_SHOWN, refuseWithLines } from "../receipt";
import type { EditStep } from "../request";
import { wasApplied } from "../seen/history";
import { checkLookAlike, checkQuoted, checkSymbol, earlierText, heirsOf, parsedAs } from "../seen/moved";
import { applySplices, type Splice } from "../verify";
import { findQuotedText, findRealDifference, isAlreadyMade, type ScannedFile } from "./match-text";
import { fitLoosely, holdStrings, indentLike, listFilledLines, mapIndents, reindent, releaseStrings } from "./reindent";
import { examineSurroundings, findDroppedAnnotations } from "./surroundings";

export interface LocatedEdit {
  readonly splices: readonly Splice[];
  /** What was not done to the letter. */
  readonly note?: string;
}

const REPEATED = "this edit is made already; to make it twice, name its place by this anchor";

/** `text` is the source's, with a final newline. `lines` are those that the step's anchor names. */
export async function locateEdit(
  step: EditStep,
  source: Source,
  text: string,
  lines: LineRange | undefined,
  context: Context,
): Promise<LocatedEdit> {
  const { symbol, symbols = [] } = step.symbol ? await symbolIn(source, step.symbol, context) : {};
  const own = symbol && (await checkSymbol(step, symbol, source, context));
  const span: Span = symbol?.span ?? (lines ? linesToSpan(text, lines) : [0, text.length]);
  const [start, end] = widenToLines(text, span);
  const around = symbol && (await examineSurroundings(source.path, text, symbol, symbols));
  if (step.old) return byText(step, step.old, source, text, around?.sharesLine ? span : [start, end], context);
  if (wasApplied(step, source, context) && isAlreadyMade(text, symbol || lines ? span : undefined, step))
    throw refuseWithLines(source, [spanToLines(text, onLines(step, text, span, "").span)], REPEATED, context);
  if (!symbol) return { splices: [onLines(step, text, span, step.text)] };

  const isInsertion = step.action === "before" || step.action === "after";
  const refusal = (cause: string) => refuseWithLines(source, toLineRanges(symbol), `${cause}; use at or old`, context);
  // A read shows whole lines, so the new text may or may not repeat the neighbours.
  if (!around || (isInsertion ? !around.hasRoom[step.action] : around.sharesLine))
    throw refusal(`${step.symbol} shares a line with other text`);
  if (around.overruns && step.action !== "before") throw refusal(`the grammar cannot tell where ${step.symbol} ends`);
  if (around.endsDeclaration && !isInsertion && !step.text.trim())
    throw refusal(`${step.symbol} ends the declaration above it`);
  if (around.macro && (step.action === "before" || !step.text.trim()))
    throw refusal(`${around.macro} may belong to ${step.symbol}`);
  const indent = leadingSpace(text.slice(start, end));
  const held = indent ? await heldInPlace(source.path, text, onLines(step, text, span, step.text)) : step.text;
  const added = releaseStrings(indentLike(held, indent));
  if (own) {
    const splices = [
      { ...fitted(onLines(step, text, linesToSpan(text, own), added), step.text), unnamed: around.twins },
    ];
    return { splices, note: "kept the lines added above it since it was read" };
  }
  const splice = onLines(step, text, span, added);
  if (isInsertion) return { splices: [fitted(splice, step.text)] };
  const dropped = findDroppedAnnotations(around.annotations, added).map((each) => clip(each.replace(/\s+/g, " "), 80));
  const remark = around.remark && (await keptRemark(source.path, text, splice, around.remark));
  const dropsHead = symbol.signature[0] > span[0] && (added.trim()[0] ?? text[span[0]]) !== text[span[0]];
  const headNote = dropsHead ? "also replaced the doc comment or decorators" : undefined;
  const notes = [
    dropped.length > 0 ? `also removed ${dropped.join(", ")}` : headNote,
    remark && "kept the comment at its end",
  ];
  const ended = (lines: string) => (remark ? lines.trimEnd() + remark + lines.slice(lines.trimEnd().length) : lines);
  const whole = fitted({ ...splice, text: ended(splice.text), unnamed: around.twins }, ended(step.text));
  return { splices: [whole], note: notes.filter(Boolean).join(", ") || undefined };
}

/** Whether the step's result stood at no match of `old` in the last reading, so that someone has made it since. */
function wasMadeSinceRead(step: EditStep, old: string, source: Source, context: Context): boolean {
  const earlier = earlierText(source, context) ?? "";
  const { spans } = findQuotedText(earlier, old);
  return (
    /\w/.test(step.text.replace(old, "")) &&
    spans.length > 0 &&
    !spans.some((span) => isAlreadyMade(earlier, span, step))
  );
}

/** The comment after a symbol is not part of it, and stays unless the new text repeats it or ends with another. */
async function keptRemark(path: string, text: string, splice: Splice, remark: string): Promise<string | undefined> {
  const added = splice.text.trimEnd();
  if (!added || added.includes(remark.trim())) return undefined;
  const literals = await findLiterals(path, applySplices(text, [splice]).after);
  const { kind } = literalAt(literals, splice.span[0] + added.length - 1) ?? {};
  // Nothing may follow the word that closes a heredoc, or the last line of a YAML block.
  const isOpen = kind === "string" ? /\w$/.test(added) : kind === "scalar" && added.includes("\n");
  return kind === "comment" || isOpen ? undefined : remark;
}

/** The splice's text with its strings held. They are sought where it will stand, since it may begin inside one. */
async function heldInPlace(path: string, text: string, { span, text: added }: Splice): Promise<string> {
  if (!added.trimEnd().includes("\n")) return added;
  return holdStrings(added, span[0], await findLiterals(path, text.slice(0, span[0]) + added + text.slice(span[1])));
}

/** Asks `verify` to hold text that was indented to the strings of what the step sent. */
function fitted(splice: Splice, sent: string): Splice {
  if (splice.text === endWithNewline(sent) || !splice.text.trim().includes("\n")) return splice;
  // Blank lines at the start may have been left to the file.
  const lead = /^\s*\n/;
  const given = (lead.exec(splice.text)?.[0] ?? "") + sent.replace(lead, "");
  return { ...splice, parts: [{ span: [0, splice.text.length], given }] };
}

function onLines({ action }: EditStep, text: string, span: Span, added: string): Splice {
  const [start, end] = widenToLines(text, span);
  return { span: [action === "after" ? end : start, action === "before" ? start : end], text: endWithNewline(added) };
}

async function symbolIn(source: Source, name: string, context: Context) {
  const symbolsOf = async (text: string) => (await parsedAs(source, text, context)).symbols;
  const symbols = await symbolsOf(source.text);
  let named: readonly CodeSymbol[] = findSymbols(symbols, name);
  const earlier = earlierText(source, context);
  const [was, twin] = earlier ? findSymbols(await symbolsOf(earlier), name) : [];
  if (earlier && was && !twin) {
    const reading = { earlier, target: spanToLines(earlier, was.span) };
    named = heirsOf(reading, named, ({ span }) => spanToLines(source.text, span), source, context);
  }
  const [symbol, ...others] = named;
  if (symbol && others.length === 0) return { symbol, symbols };
  if (symbol) {
    const cause = `${others.length + 1} symbols are named ${name}; add its owner, or use at`;
    throw refuseWithLines(source, [symbol, ...others].flatMap(toLineRanges), cause, context);
  }
  const near = nearestNames(name, [...new Set(symbols.flatMap((each) => [each.name, qualifiedName(each)]))]);
  const next = near.length > 0 ? `did you mean ${near.join(" or ")}?` : "pith outline lists the file's symbols";
  throw new PithError("not-found", `no symbol ${name}; ${next}`);
}

/** `old` is sought in the lines of `place`, and must touch it. */
async function byText(
  step: EditStep,
  old: string,
  source: Source,
  text: string,
  place: Span,
  context: Context,
): Promise<LocatedEdit> {
  const [from, to] = widenToLines(text, place);
  const { spans, despite } = findQuotedText(text.slice(from, to), old);
  const alike = spans
    .map(([start, end]): Span => [from + start, from + end])
    .filter(([start, end]) => start < place[1] && place[0] < end);
  const file = despite && alike.length > 0 ? await scan(source, text) : undefined;
  const matches = alike.filter((span) => !file || !findRealDifference(file, span, old));
  const found = step.at || step.symbol || step.all ? matches : meant(matches, old, source, text, context);
  const refusal = (cause: string, places: readonly Span[]) =>
    refuseWithLines(
      source,
      places.slice(0, MOST_PLACES_SHOWN).map((span) => spanToLines(text, span)),
      cause,
      context,
    );
  if (file && alike[0] && matches.length === 0)
    throw refusal(`old is not there: ${findRealDifference(file, alike[0], old)}`, alike);
  const holdResult = found.filter((span) => isAlreadyMade(text, span, step));
  const isRepeated = () => wasApplied(step, source, context) || wasMadeSinceRead(step, old, source, context);
  const made = holdResult.length > 0 && (file || isRepeated()) ? holdResult : [];
  if (made.length > 0 && (!step.all || made.length === found.length))
    throw refusal(file ? "old is not there, and the new text is there already" : REPEATED, made);
  if (found.length === 0) {
    const near = likeliest(text.slice(from, to), old, lineAt(text, from));
    throw refuseWithLines(
      source,
      near,
      `old is not there; ${near.length > 0 ? "the nearest text" : "read the file again"}`,
      context,
    );
  }
  if (found.length > 1 && !step.all) throw refusal(`old is there ${found.length} times; add at, symbol or all`, found);
  if (found[0] && despite && !step.at && !step.symbol) checkLookAlike(old, found[0], source, text, context);
  if (found[0] && !step.at && !step.symbol && !step.all) await checkQuoted(old, found[0], source, text, context);

  // One parse serves all the matches that begin alike: in code, in a string or in a comment.
  const held = new Map<string, Promise<string>>();
  const hold = (splice: Splice) => {
    const key = `${literalAt(file?.literals ?? [], splice.span[0] - 1)?.kind}:${splice.text}`;
    const holding = held.get(key) ?? heldInPlace(source.path, text, splice);
    held.set(key, holding);
    return holding;
  };
  const splices: Splice[] = [];
  let passed = 0;
  for (const span of found) {
    if (span[0] < passed || made.includes(span)) continue;
    passed = span[1];
    const isInsertion = step.action === "before" || step.action === "after";
    const literal = isInsertion ? onLines(step, text, span, step.text) : { span, text: step.text };
    const splice = file ? await loosely(step, old, hold, file, span, literal) : literal;
    if (!splice) throw refusal("old is there, but nested otherwise", [span]);
    splices.push(splice);
  }
  const notes = [
    found.length < matches.length && "matched where it was read, not in a later copy",
    despite && `matched despite ${despite}`,
    step.all && `matched ${pluralize(splices.length, "place")}`,
  ];
  return { splices, note: notes.filter(Boolean).join(", ") || undefined };
}

const scans = new WeakMap<Source, ScannedFile>();

async function scan(source: Source, text: string): Promise<ScannedFile> {
  const { path } = source;
  const file = scans.get(source) ?? {
    text,
    language: detectLanguage(path, text),
    literals: await findLiterals(path, text),
  };
  scans.set(source, file);
  return file;
}

/** `literal` is the splice as it was sent, for a match at `span` that is laid out otherwise than `old`. */
async function loosely(
  step: EditStep,
  old: string,
  hold: (splice: Splice) => Promise<string>,
  file: ScannedFile,
  span: Span,
  literal: Splice,
) {
  const { text, literals } = file;
  const [start, end] = widenToLines(text, span);
  const heldOld = await hold({ span, text: old });
  const held = await hold(literal);
  const lines = holdStrings(text.slice(start, end), start, literals);
  const indents = mapIndents(lines, heldOld, listFilledLines(held).slice(step.action === "new" ? 1 : 0));
  if (!indents) return undefined;
  const isInsertion = step.action === "before" || step.action === "after";
  const isInString = literalAt(literals, literal.span[0] - 1)?.kind === "string";
  const splice = isInsertion
    ? { ...literal, text: isInString ? held : reindent(held, indents) }
    : fitLoosely(text, span, heldOld, held, indents);
  return fitted({ span: splice.span, text: releaseStrings(splice.text), isSelfContained: !isInsertion }, step.text);
}

/** An `old` that did not stand once in the last reading was taken from a later one. */
function meant(matches: readonly Span[], old: string, source: Source, text: string, context: Context) {
  const earlier = earlierText(source, context) ?? "";
  const { spans, despite } = findQuotedText(earlier, old);
  const [was, twin] = spans;
  if (!was || twin || (despite && !findQuotedText(text, old).despite)) return matches;
  return heirsOf(
    { earlier, target: spanToLines(earlier, was) },
    matches,
    (span) => spanToLines(text, span),
    source,
    context,
  );
}

/** The lines most like `old`, judged by its longest ones. */
function likeliest(text: string, old: string, firstLine: number): LineRange[] {
  const [lines = [], wanted = []] = [text, old].map((each) =>
    splitLines(each).map((line) => line.trim().slice(0, 200)),
  );
  const probes = bestFirst([...wanted.entries()], ([, line]) => line.length).slice(0, 4);
  const likeness = (a: string, b = "") => Math.max(0, a.length - distance(a, b));
  const scores = lines.map((_, start) => sumBy(probes, ([step, line]) => likeness(line, lines[start + step])));
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  const first = firstLine + scores.indexOf(best);
  return best * 3 > sumBy(probes, ([, line]) => line.length) ? [{ first, last: first + wanted.length - 1 }] : [];
}
