import { distinctBy, groupBy, type NonEmpty } from "../../../text/lists";
import { isLibraryPath } from "../../recognise/library";
import { parseLocation } from "../../recognise/location";
import type { Diagnostic } from "./parse";

/** Problems that a view words as one. Each variant holds those that say exactly the same. */
export interface DiagnosticGroup {
  readonly variants: NonEmpty<NonEmpty<Diagnostic>>;
  readonly problems: readonly Diagnostic[];
  /** How many groups of the same kind come before this one. */
  readonly turn: number;
}

/** How many different messages of one kind are each worded in full. Past that, only a dominant one is. */
const IN_FULL = { error: 12, other: 3 };
const TELLING_NOTE = /\b(?:[Ee]xpected(?! due)|found|[Gg]ot)\b|^(?:symbol|required):|^(?:have|want) \(|\[[a-z-]+\]$/;
const QUOTED = /"[^"]{0,200}"|(?<!\w)'[^']{0,200}'|`[^`']{0,200}[`']|‘[^’]{0,200}’/.source;
const VALUE = `${QUOTED}|\\b\\d+\\b|(?<=: )\\S+$`;
/** Some tools, such as go vet, put no quotes around a name from the code. */
const BARE_NAME = /[a-z][A-Z]|\w[._][A-Za-z]/;

/** The notes without which two problems with one message could not be told apart. */
export function distinguishingNotes({ notes, message, rule }: Diagnostic): string[] {
  const isBare = message === rule || message.endsWith("):");
  return isBare
    ? notes.slice(0, message === rule ? 1 : 2)
    : notes.filter((note) => TELLING_NOTE.test(note)).slice(0, 2);
}

export function fullMessage(problem: Diagnostic): string {
  return [problem.message, ...distinguishingNotes(problem)].join(" ");
}

export function groupDiagnostics(problems: readonly Diagnostic[]): DiagnosticGroup[] {
  const values = new RegExp(VALUE, "g");
  const kindOf = ({ severity, rule, message }: Diagnostic) => {
    if (rule && severity !== "error") return `${severity} ${rule}`;
    const kind = message.replace(values, "*");
    return rule ? kind : kind.replace(/\S+/g, (word) => (BARE_NAME.test(word) ? "*" : word));
  };
  const turns = new Map<string, number>();
  return [...groupBy(problems, kindOf)].flatMap(([kind, alike]) => {
    const variants = [...groupBy(alike, fullMessage).values()];
    const { severity, rule = kind } = alike[0];
    const isCrowded = variants.length > IN_FULL[severity === "error" ? "error" : "other"];
    const isFolded = ({ length }: readonly Diagnostic[]) => isCrowded && (length < 5 || length < alike.length / 2);
    return [...groupBy(variants, (variant) => isFolded(variant) || variant).values()].map((some) => {
      const turn = turns.get(rule) ?? 0;
      turns.set(rule, turn + 1);
      return { variants: some, problems: some.flat(), turn };
    });
  });
}

/** A compiler tells the way into a template once, however many errors it then finds there. */
export function withSharedOrigins(problems: readonly Diagnostic[]): Diagnostic[] {
  let previous: Diagnostic | undefined;
  return problems.map((problem) => {
    const { place = "", origin } = problem;
    const isSequel =
      !origin && isLibraryPath(place) && parseLocation(place)?.path === parseLocation(previous?.place)?.path;
    previous = isSequel ? { ...problem, origin: previous?.origin } : problem;
    return previous;
  });
}

/** Maven prints each error twice, and a header's warning comes once for each file that includes it. */
export function withoutRepeats(problems: readonly Diagnostic[]): Diagnostic[] {
  const hasColumn = ({ place = "" }: Diagnostic) => /\d[:,]\d+\W?$/.test(place);
  // Without a column, only the caret tells two problems in one line apart.
  const spotOf = (one: Diagnostic) => `${one.place} ${hasColumn(one) ? "" : one.source.join()}`;
  const keyOf = (one: Diagnostic) =>
    parseLocation(one.place) ? `${spotOf(one)} ${one.origin?.place} ${fullMessage(one)}` : one;
  return distinctBy(problems, keyOf);
}

/** Where a problem differs from the model of its group. A quotation counts as one word. */
export function describeDifference(problem: Diagnostic, model: Diagnostic): string {
  const wordsOf = (one: Diagnostic) => fullMessage(one).match(new RegExp(`${QUOTED}|\\S+`, "g")) ?? [];
  const known = new Set(wordsOf(model));
  const words = wordsOf(problem);
  const isNew = (word: string) => !known.has(word);
  const news = words.filter(isNew);
  return (news.length <= 2 ? news : words.slice(words.findIndex(isNew), words.findLastIndex(isNew) + 1)).join(" ");
}
