import type { Groups } from "../../packs/pack";
import type { Line } from "../../stream";

/** A line that belongs to a problem, and the place that it names. */
export interface Remark {
  readonly text: string;
  readonly place?: string;
}

export interface Problem {
  readonly first: number;
  last: number;
  /** All that the first line says, but for the place. */
  readonly message: string;
  /** Many linters state none. */
  readonly severity: "error" | "warning" | undefined;
  readonly rule: string | undefined;
  place: string | undefined;
  /** The user's own line, behind a problem that is reported in a template or a library. */
  origin: Remark | undefined;
  readonly notes: string[];
  readonly source: string[];
}

const STATED_SEVERITY =
  /^(?:[A-Z]+\d+ \(|\[)?((?:fatal |syntax )?error|\w*warn(?:ing)?|info|style|hint|note|✖|⚠|undefined reference)/i;
/** GCC's words in its commonest translations. */
const TRANSLATED_SEVERITY =
  /^(?:(?<error>(?:schwerwiegender )?Fehler|erreur(?: fatale)?|errore?|erro|ошибка|错误|エラー)|attention|avertissement|attenzione|aviso|предупреждение|警告)\s?[:：]/;
const RULE_FIRST = /^(?:\w+[ [])?([A-Z]{1,5}\d{3,5})\b/;
const RULE_LAST = /(?:\[([\w=+,./-]{3,80})\]|\(([a-z][\w-]{3,60})\))$|\b([A-Z]\w{1,30}\/[A-Z]\w+): /;

export function problemOf({ number, text }: Line, groups: Groups, place: string | undefined): Problem {
  const said = squeezed(groups.message ?? text.replace(groups.place ?? "", "").replace(/^[\s:]+/, ""));
  const message = [...[groups.severity, groups.rule].filter((word) => word && !said.includes(word)), said].join(" ");
  const severity = groups.severity ?? STATED_SEVERITY.exec(message)?.[1] ?? translatedSeverity(message);
  const last = RULE_LAST.exec(message);
  return {
    first: number,
    last: number,
    message,
    severity: severity ? (/^[ef✖]|err|crit|invalid|undefined/i.test(severity) ? "error" : "warning") : undefined,
    rule: groups.rule ?? RULE_FIRST.exec(message)?.[1] ?? last?.slice(1).find(Boolean),
    place,
    origin: undefined,
    notes: [],
    source: [],
  };
}

function translatedSeverity(message: string): string | undefined {
  const match = TRANSLATED_SEVERITY.exec(message);
  return match ? (match.groups?.error ? "error" : "warning") : undefined;
}

/** Without the padding that lines up columns. */
export function squeezed(text: string): string {
  return text.trim().replace(/\s{2,}/g, " ");
}

/** Where the user would go to mend a problem. */
export function ownPlace({ origin, place }: Problem): string | undefined {
  return origin?.place ?? place;
}
