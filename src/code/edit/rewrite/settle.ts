// Decides what becomes of each match in a file: it is replaced, with the brackets that it needs, or skipped.

import type { Node } from "web-tree-sitter";
import { clip } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { redact } from "../../../text/redact";
import { languageOf } from "../../parse/languages";
import { findLiterals, literalAt, literalsUnder } from "../../parse/literals";
import { withTree } from "../../parse/parse";
import type { Source } from "../../source";
import { type CheckedPart, type Splice, verify } from "../verify";
import {
  type FilledTemplate,
  type Layout,
  replacementsIn,
  STRING_BREAK,
  spliced,
  type TemplateMark,
  WHOLE,
} from "./fill";
import { canGo, holdsTogether, isChain, plainlyHoldsTogether, withoutComments } from "./grouping";
import { leftoverIn } from "./leftover";
import type { ByteSpan, RewriteMatch } from "./match";

export interface Settled {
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

/** Fills the template, checks the result, and brackets or skips what fell apart, until all that is left holds. */
export async function settle(source: Source, found: readonly RewriteMatch[], rule: Rule): Promise<Settled> {
  const { path, text } = source;
  const { matches, layout, hasError, parsed, statements, needed } = await survey(source, found);
  const lossy = new Map<RewriteMatch, string>();
  for (const match of matches) {
    const leftover = leftoverIn(text, match, rule.pattern);
    if (leftover) lossy.set(match, `it would lose \`${clip(redact(leftover).replace(/\s+/g, " "), 60)}\``);
    else if (!rule.template.trim() && needed.has(match)) lossy.set(match, "the code around it needs it");
  }
  const template = await withStringBreaks(rule.template, source);
  let bringsError: boolean | undefined;

  /** The marks that do not hold. Those of a match that is not `readable` are judged by their text alone. */
  async function looseIn(replacements: readonly FilledTemplate[], readable: ReadonlySet<RewriteMatch>) {
    const after = spliced({ start: 0, end: text.length }, replacements, (from, to) => text.slice(from, to));
    // Swift's grammar reads `2 * a.b()` as `(2 * a).b()`, so it cannot judge such a chain.
    const isSafeChain = ({ start, end }: TemplateMark) =>
      languageOf(path) === "swift" && isChain(after.text.slice(start, end));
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

  async function settleWith(readable: ReadonlySet<RewriteMatch>): Promise<Settled> {
    const skipped = new Map(lossy);
    const brackets = new Map(matches.map((match) => [match, new Set<number>()]));
    for (;;) {
      const kept = matches.filter((match) => !skipped.has(match));
      const replacements = replacementsIn(kept, { text, template, layout, brackets });
      const loose = groupBy(await looseIn(replacements, readable), ({ match }) => match);
      const untried = (match: RewriteMatch) =>
        readable.has(match) ? nextSlots(loose.get(match) ?? [], brackets.get(match)) : [];
      // A capture that breaks the syntax upsets its neighbours too, so no whole is judged while one can be mended.
      const hasLooseCapture = (match: RewriteMatch) => untried(match).some((slot) => slot !== WHOLE);
      const urgent = replacements.filter(({ marks }) =>
        marks.some(({ match, slot }) => slot === WHOLE && hasLooseCapture(match)),
      );
      // So do nested matches: a round brackets the outermost of each nest, or else skips the innermost.
      for (const { marks } of urgent.length > 0 ? urgent : replacements) {
        const nest = marks.flatMap(({ match, slot }) => (slot === WHOLE && loose.has(match) ? match : []));
        const mendable = nest.findLast((match) => untried(match).length > 0);
        if (mendable) brackets.set(mendable, withSlots(untried(mendable), brackets.get(mendable)));
        else if (nest[0]) skipped.set(nest[0], MISREAD);
      }
      if (loose.size > 0) continue;
      const faults = await verify(path, text, replacements.map(spliceOf));
      if (faults.length === 0) return { replacements, skipped };
      for (const { splice, message } of faults)
        skipped.set(replacements[splice]?.marks.at(-1)?.match as RewriteMatch, message);
    }
  }

  const settled = await settleWith(parsed);
  // A template that the grammar rejects wherever it goes is for the syntax check, which the caller can overrule.
  return bringsError && settled.replacements.length === 0 ? settleWith(new Set()) : settled;
}

/** The slots of one match to bracket next. Captures come first, since the whole often holds once they do. */
function nextSlots(loose: readonly TemplateMark[], bracketed?: ReadonlySet<number>): number[] {
  const slots = loose.filter(({ slot, isList }) => !isList && !bracketed?.has(slot)).map(({ slot }) => slot);
  return slots.some((slot) => slot !== WHOLE) ? slots.filter((slot) => slot !== WHOLE) : slots;
}

/** Brackets around the whole may make those of its captures needless, so these must prove their need again. */
const withSlots = (slots: readonly number[], bracketed: Iterable<number> = []) =>
  new Set(slots.includes(WHOLE) ? slots : [...bracketed, ...slots]);

function spliceOf({ start, end, text, marks }: FilledTemplate): Splice {
  const parts = marks.flatMap(({ start, end, given, isBracketed }): CheckedPart[] =>
    given?.includes("\n") ? [{ span: isBracketed ? [start + 1, end - 1] : [start, end], given }] : [],
  );
  return { span: [start, end], text, parts, isSelfContained: true };
}

/** What the file's own tree says: its layout, the matches that the grammar reads well, and those that cannot go. */
async function survey({ path, text }: Source, found: readonly RewriteMatch[]) {
  const captures = found.flatMap((match) => [...match.captures.values()]);
  const surveyed = await withTree(path, text, ({ rootNode: root }, language) => {
    const matches = found.map((match) => withoutLastComments(root, text, match));
    const literals = literalsUnder(root, text);
    const code = new Map<ByteSpan, ByteSpan>(captures.map((span) => [span, withoutComments(root, text, span)]));
    const layout = {
      isInString: (offset: number) => literalAt(literals, offset)?.kind === "string",
      codeIn: (span: ByteSpan) => code.get(span) ?? span,
    };
    const parsed = new Set(matches.filter((match) => holdsTogether(root, text, match)));
    const isStatement = ({ start, end }: ByteSpan) =>
      /statement|declaration/.test(root.descendantForIndex(start, end)?.type ?? "");
    const statements = new Set<ByteSpan>([...matches, ...captures].filter(isStatement));
    const needed = new Set(matches.filter((match) => !canGo(root, match, language)));
    return { matches, layout, hasError: root.hasError, parsed, statements, needed };
  });
  // Without a grammar, any line may be part of a string, so none is re-indented.
  const layout: Layout = { isInString: () => true, codeIn: (span) => span };
  const none = new Set<RewriteMatch>();
  return (
    surveyed ?? { matches: found, layout, hasError: false, parsed: none, statements: new Set<ByteSpan>(), needed: none }
  );
}

/** A grammar may count the comment after a statement as part of it. That comment stays, unless it is captured. */
function withoutLastComments(root: Node, text: string, match: RewriteMatch): RewriteMatch {
  const code = withoutComments(root, text, match);
  if (code.start === code.end || !text.slice(code.end, match.end).trim()) return match;
  return { ...match, end: Math.max(code.end, ...Array.from(match.captures.values(), ({ end }) => end)) };
}

/** Marks the line breaks in the template's own strings, after which no indentation may be added. */
async function withStringBreaks(template: string, { path, text }: Source): Promise<string> {
  if (!template.includes("\n")) return template;
  const head = languageOf(path, text) === "php" ? "<?php " : "";
  const literals = await findLiterals(path, `${head}${template.replaceAll("$", "_")}\n`);
  return template.replace(/\r?\n/g, (all, at) =>
    literalAt(literals, head.length + at)?.kind === "string" ? STRING_BREAK : all,
  );
}
