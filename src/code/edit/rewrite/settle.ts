// Decides what becomes of each match of a rewrite in one file: it is replaced, with the brackets that it needs, or it
// is skipped with a reason.

import type { Node } from "web-tree-sitter";
import { clip } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { redact } from "../../../text/redact";
import { detectLanguage } from "../../parse/languages";
import { collectLiterals, findLiterals, literalAt } from "../../parse/literals";
import { withTree } from "../../parse/parse";
import type { Source } from "../../source";
import type { ReindentedPart, Splice } from "../change";
import { verifySplices } from "../verify";
import type { RewriteMatch, TextRange } from "./ast-grep";
import {
  type FilledTemplate,
  fillTemplate,
  type SourceLayout,
  STRING_BREAK,
  spliceReplacements,
  type TemplateMark,
  WHOLE_MATCH,
} from "./fill";
import { canBeDeleted, holdsTogether, isChain, plainlyHoldsTogether, trimComments } from "./grouping";

interface FileRewrite {
  readonly replacements: readonly FilledTemplate[];
  /** With the reason for each. */
  readonly skipped: ReadonlyMap<RewriteMatch, string>;
}

interface Rule {
  /** With a name for every variable. */
  readonly pattern: string;
  readonly template: string;
}

const MISREAD = "the replacement would not parse as written there";

/**
 * Replaces the matches, in rounds. Each fills the template, parses the result, and brackets or skips what fell apart.
 * `double($A)` to `$A * 2` first makes `a + b * 2` of `double(a + b)`, and the next round `(a + b) * 2`.
 */
export async function replaceMatches(source: Source, found: readonly RewriteMatch[], rule: Rule): Promise<FileRewrite> {
  const { path, text } = source;
  const { matches, layout, hasError, parsed, statements, needed } = await examineMatches(source, found);
  const lossy = new Map<RewriteMatch, string>();
  for (const match of matches) {
    const leftover = findUncapturedCode(text, match, rule.pattern);
    if (leftover) lossy.set(match, `it would lose \`${clip(redact(leftover).replace(/\s+/g, " "), 60)}\``);
    else if (!rule.template.trim() && needed.has(match)) lossy.set(match, "the code around it needs it");
  }
  const template = await withStringBreaks(rule.template, source);
  // Whether the first round's result has a syntax error that the file did not have.
  let bringsError: boolean | undefined;

  /**
   * Lists the marks that do not hold together. Those of a match that is not `readable` are judged by their text alone.
   */
  async function looseIn(replacements: readonly FilledTemplate[], readable: ReadonlySet<RewriteMatch>) {
    const after = spliceReplacements({ start: 0, end: text.length }, replacements, (from, to) => text.slice(from, to));
    // Swift's grammar reads `2 * a.b()` as `(2 * a).b()`, so it cannot judge such a chain.
    const isSafeChain = ({ start, end }: TemplateMark) =>
      detectLanguage(path) === "swift" && isChain(after.text.slice(start, end));
    const loose = (root?: Node) => {
      bringsError ??= root?.hasError && !hasError;
      return after.marks
        .filter((mark) => !isSafeChain(mark))
        .filter((mark) =>
          root && readable.has(mark.match)
            ? !holdsTogether(root, after.text, { ...mark, isExpression: !statements.has(mark.origin) })
            : !plainlyHoldsTogether(after.text, mark),
        );
    };
    return (await withTree(path, after.text, ({ rootNode }) => loose(rootNode))) ?? loose();
  }

  async function settleWith(readable: ReadonlySet<RewriteMatch>): Promise<FileRewrite> {
    const skipped = new Map(lossy);
    const brackets = new Map(matches.map((match) => [match, new Set<number>()]));
    for (;;) {
      const kept = matches.filter((match) => !skipped.has(match));
      const replacements = fillTemplate(kept, { text, template, layout, brackets });
      const loose = groupBy(await looseIn(replacements, readable), ({ match }) => match);
      const untried = (match: RewriteMatch) =>
        readable.has(match) ? chooseSlotsToBracket(loose.get(match) ?? [], brackets.get(match)) : [];
      // A capture that breaks the syntax upsets its neighbours too, so no whole is judged while one can be mended.
      const hasLooseCapture = (match: RewriteMatch) => untried(match).some((slot) => slot !== WHOLE_MATCH);
      const urgent = replacements.filter(({ marks }) =>
        marks.some(({ match, slot }) => slot === WHOLE_MATCH && hasLooseCapture(match)),
      );
      // Nested matches upset each other too. So a round brackets the outermost of each nest, or else skips the
      // innermost.
      for (const { marks } of urgent.length > 0 ? urgent : replacements) {
        const nest = marks.flatMap(({ match, slot }) => (slot === WHOLE_MATCH && loose.has(match) ? match : []));
        const mendable = nest.findLast((match) => untried(match).length > 0);
        if (mendable) brackets.set(mendable, withSlots(untried(mendable), brackets.get(mendable)));
        else if (nest[0]) skipped.set(nest[0], MISREAD);
      }
      if (loose.size > 0) continue;
      const faults = await verifySplices(path, text, replacements.map(toSplice));
      if (faults.length === 0) return { replacements, skipped };
      for (const { splice, message } of faults)
        skipped.set(replacements[splice]?.marks.at(-1)?.match as RewriteMatch, message);
    }
  }

  const settled = await settleWith(parsed);
  // If the grammar rejects the template everywhere, it may be the grammar's fault. That is left to the syntax check,
  // which the caller can overrule with --force.
  return bringsError && settled.replacements.length === 0 ? settleWith(new Set()) : settled;
}

/** Picks the slots of one match to bracket next. Captures come first, since the whole often holds once they do. */
function chooseSlotsToBracket(loose: readonly TemplateMark[], bracketed?: ReadonlySet<number>): number[] {
  const slots = loose.filter(({ slot, isList }) => !isList && !bracketed?.has(slot)).map(({ slot }) => slot);
  return slots.some((slot) => slot !== WHOLE_MATCH) ? slots.filter((slot) => slot !== WHOLE_MATCH) : slots;
}

/**
 * Adds slots to those that are bracketed. Brackets around the whole may make the others needless, so those start over.
 */
const withSlots = (slots: readonly number[], bracketed: Iterable<number> = []) =>
  new Set(slots.includes(WHOLE_MATCH) ? slots : [...bracketed, ...slots]);

function toSplice({ start, end, text, marks }: FilledTemplate): Splice {
  const parts = marks.flatMap(({ start, end, given, isBracketed }): ReindentedPart[] =>
    given?.includes("\n") ? [{ span: isBracketed ? [start + 1, end - 1] : [start, end], given }] : [],
  );
  return { span: [start, end], text, parts, isSelfContained: true };
}

/**
 * Asks the file's own tree for its layout, the matches that the grammar reads well, and those that cannot be deleted.
 */
async function examineMatches({ path, text }: Source, found: readonly RewriteMatch[]) {
  const captures = found.flatMap((match) => [...match.captures.values()]);
  const surveyed = await withTree(path, text, ({ rootNode: root }, language) => {
    const matches = found.map((match) => withoutLastComments(root, text, match));
    const literals = collectLiterals(root, text);
    const code = new Map<TextRange, TextRange>(captures.map((span) => [span, trimComments(root, text, span)]));
    const layout = {
      isInString: (offset: number) => literalAt(literals, offset)?.kind === "string",
      codeIn: (span: TextRange) => code.get(span) ?? span,
    };
    const parsed = new Set(matches.filter((match) => holdsTogether(root, text, match)));
    const isStatement = ({ start, end }: TextRange) =>
      /statement|declaration/.test(root.descendantForIndex(start, end)?.type ?? "");
    const statements = new Set<TextRange>([...matches, ...captures].filter(isStatement));
    const needed = new Set(matches.filter((match) => !canBeDeleted(root, match, language)));
    return { matches, layout, hasError: root.hasError, parsed, statements, needed };
  });
  // Without a grammar, any line may be part of a string, so none is re-indented.
  const layout: SourceLayout = { isInString: () => true, codeIn: (span) => span };
  const none = new Set<RewriteMatch>();
  return (
    surveyed ?? {
      matches: found,
      layout,
      hasError: false,
      parsed: none,
      statements: new Set<TextRange>(),
      needed: none,
    }
  );
}

/** Takes off a comment after a statement, which some grammars count as part of it. One that is captured stays in. */
function withoutLastComments(root: Node, text: string, match: RewriteMatch): RewriteMatch {
  const code = trimComments(root, text, match);
  if (code.start === code.end || !text.slice(code.end, match.end).trim()) return match;
  return { ...match, end: Math.max(code.end, ...Array.from(match.captures.values(), ({ end }) => end)) };
}

/** Marks the line breaks in the template's own strings, after which no indentation may be added. */
async function withStringBreaks(template: string, { path, text }: Source): Promise<string> {
  if (!template.includes("\n")) return template;
  const head = detectLanguage(path, text) === "php" ? "<?php " : "";
  const literals = await findLiterals(path, `${head}${template.replaceAll("$", "_")}\n`);
  return template.replace(/\r?\n/g, (all, at) =>
    literalAt(literals, head.length + at)?.kind === "string" ? STRING_BREAK : all,
  );
}

const TOKEN = /[\p{L}\p{N}_]+|\S/gu;
const NAMED = /\${1,3}([A-Z_][A-Z\d_]*)/g;
/**
 * Matches `$_` and `$$$`. A string with more in it than one variable is plain text, and is matched first so that it
 * stays.
 */
const NAMELESS =
  /(["'])(?!\$+[A-Z\d_]*\1)(?:\\.|(?!\1).)*\1(?!\w)|(?<![\w$])(\${1,3}(?=_)|\${3})(?:_[A-Z\d_]*)?(?![\w$])/g;
/** Stands for a capture, whose own text cannot be left over. */
const TAKEN = "\0";
/** Matches the text before a comma that has meaning: one makes a hole in `[a, , b]`, and a tuple in `x[a,]`. */
const BEFORE_TELLING_COMMA = /(?:[[,]|[\w\0)\]]\[\0+)\s*$/;

/** Gives each `$_` and `$$$` a name, since ast-grep says what a variable took only if it has one. */
export function nameAllVariables(pattern: string): string {
  return pattern.replace(NAMELESS, (all, _quote, dollars, at) => (dollars ? `${dollars}NAMELESS_${at}` : all));
}

/**
 * Finds code of a match that is in neither the pattern nor a capture, and that a replacement would therefore drop.
 * ast-grep lets `if ($A) $B` match an `if` that also has an `else`. The result runs from the first such token to the
 * last. Commas and semicolons mostly count as layout.
 */
function findUncapturedCode(text: string, match: RewriteMatch, pattern: string): string | undefined {
  const seen = new Set<string>();
  // Of a variable that is used twice, only one place is known.
  const expected = pattern.replace(NAMED, (variable, name) => {
    const span = match.captures.get(name);
    if (!span) return variable.startsWith("$$$") ? " " : variable;
    const isRepeat = seen.has(name);
    seen.add(name);
    return isRepeat ? ` ${text.slice(span.start, span.end)} ` : " ";
  });
  const unused = new Map<string, number>();
  for (const token of expected.match(TOKEN) ?? []) unused.set(token, (unused.get(token) ?? 0) + 1);

  const code = text.slice(match.start, match.end);
  let outside = code;
  for (const { start, end } of match.captures.values())
    outside = outside.slice(0, start - match.start) + TAKEN.repeat(end - start) + outside.slice(end - match.start);
  const left = [...outside.matchAll(TOKEN)].filter(({ 0: token, index }) => {
    if (token === TAKEN) return false;
    const count = unused.get(token) ?? 0;
    unused.set(token, count - 1);
    return count <= 0 && token !== ";" && (token !== "," || BEFORE_TELLING_COMMA.test(outside.slice(0, index)));
  });
  const [first, last] = [left[0], left.at(-1)];
  return first && last && code.slice(first.index, last.index + last[0].length);
}
