// Splits SQL of any dialect into statements of tokens. A full parser knows one dialect, and rejects a whole file for
// one statement of another.

export interface SqlToken {
  /** As written. For parentheses, with all that they hold. */
  readonly text: string;
  readonly start: number;
  /** What is inside a pair of parentheses. */
  readonly inner?: readonly SqlToken[];
}

/** Comments, and the commands of a client such as `\connect`. */
const SKIPPED = [
  /--.*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/,
  /^[ \t]*[#\\].*|(?<=\s)# .*/,
  // The rows of a dump are not SQL.
  /^COPY .* FROM stdin\b[\s\S]*?(?:^\\\.$|(?![\s\S]))/,
  // A DO block often wraps a change to a table, so its body is read.
  /\bDO\s+\$\w*\$|(?<=\bEND\b[\s;]{0,40})\$\w*\$/,
];
const stringPattern = (hasEscapes: boolean) => (hasEscapes ? /'(?:[^'\\]+|\\[\s\S]|'')*'?/ : /'(?:[^']+|'')*'?/);
const QUOTED =
  /\bE'(?:[^'\\]+|\\[\s\S]|'')*'?|\$(?<tag>\w*)\$[\s\S]*?(?:\$\k<tag>\$|(?![\s\S]))|"(?:[^"\n]|"")*"|`[^`\n]*`|\[[\p{L}_][^\]\n]{0,128}\]/u;
const PLAIN = /[\p{L}\p{N}_][\p{L}\p{N}_$]*|\S/u;
/** Only MySQL lets a backslash escape a quote. */
const MYSQL = /\bENGINE\s*=|\bAUTO_INCREMENT\b/i;
/** Where goose, dbmate, sql-migrate, MyBatis and Play start the part that undoes a migration. */
const UNDOING =
  /^[ \t]*(?:--|#)[ \t-]*(?:\+(?:goose|migrate) Down|migrate:down|\/\/@UNDO|!Downs|Down(?: Migration)?[ \t]*$)/im;

/**
 * Yields each statement's tokens, with what is in parentheses nested. A statement ends at `;`, or at SQL Server's `GO`.
 */
export function* splitSqlStatements(source: string): Generator<SqlToken[]> {
  const text = source.slice(0, UNDOING.exec(source)?.index);
  const skipped = SKIPPED.map((pattern) => pattern.source).join("|");
  const kept = [QUOTED, stringPattern(MYSQL.test(text)), PLAIN].map((pattern) => pattern.source).join("|");
  let tokens: SqlToken[] = [];
  const open: { start: number; outer: SqlToken[] }[] = [];
  for (const { 0: word, 1: isSkipped, index } of text.matchAll(new RegExp(`(${skipped})|${kept}`, "gimu"))) {
    if (isSkipped) continue;
    if (word === ";" || (/^go$/i.test(word) && text[index - 1] === "\n" && open.length === 0)) {
      yield open[0]?.outer ?? tokens;
      tokens = [];
      open.length = 0;
    } else if (word === "(") {
      open.push({ start: index, outer: tokens });
      tokens = [];
    } else if (word === ")") {
      const { start, outer } = open.pop() ?? { start: index, outer: [] };
      outer.push({ text: text.slice(start, index + 1), start, inner: tokens });
      tokens = outer;
    } else tokens.push({ text: word, start: index });
  }
  yield open[0]?.outer ?? tokens;
}

const toKeyword = (token: SqlToken | undefined) => (token && !token.inner ? token.text.toUpperCase() : "");

/** Reads tokens from left to right. */
export class SqlCursor {
  #at = 0;

  constructor(private readonly tokens: readonly SqlToken[]) {}

  get next(): SqlToken | undefined {
    return this.tokens[this.#at];
  }

  /** Steps over the first of these phrases that comes next, and returns it. */
  take(...phrases: string[]): string | undefined {
    const phrase = phrases.find((each) =>
      each.split(" ").every((word, n) => word === toKeyword(this.tokens[this.#at + n])),
    );
    this.#at += phrase?.split(" ").length ?? 0;
    return phrase;
  }

  /** Steps on until one of these phrases has been taken. */
  seek(...phrases: string[]): string | undefined {
    for (; this.next; this.#at++) {
      const phrase = this.take(...phrases);
      if (phrase) return phrase;
    }
    return undefined;
  }

  /** A name without its quotes, and without the default schema. */
  name(): string {
    const parts = [];
    do parts.push(this.tokens[this.#at++]?.text.replace(/^["`['](.*).$/, "$1") ?? "");
    while (this.take("."));
    return parts.join(".").replace(/^(?:public|dbo|main)\./i, "");
  }

  /** The items of the next parentheses, if they come next. */
  group(): SqlCursor[] {
    const inner = this.next?.inner;
    if (inner) this.#at++;
    return inner ? new SqlCursor(inner).items() : [];
  }

  /** The rest, split at its commas. Where a semicolon is missing, it ends before the next statement. */
  items(): SqlCursor[] {
    const items: SqlToken[][] = [[]];
    for (let at = this.#at, token = this.next; token; token = this.tokens[++at]) {
      if (toKeyword(this.tokens[at + 1]) === "TABLE" && /^(?:CREATE|ALTER|DROP|RENAME)$/.test(toKeyword(token))) break;
      if (token.text === ",") items.push([]);
      else items.at(-1)?.push(token);
    }
    return items.filter((item) => item.length > 0).map((item) => new SqlCursor(item));
  }

  /** The text up to the first word that matches. */
  until(end: RegExp): string {
    let text = "";
    for (; this.next && !end.test(toKeyword(this.next)); this.#at++) {
      text += (text && /^[\w"]/.test(this.next.text) && !text.endsWith(".") ? " " : "") + this.next.text;
    }
    return text.replace(/\s+/g, " ");
  }
}
