// What parsing a file yields: its symbols and imports. Everything in src/code speaks in these terms.

/** A definition in a file. Lines are 1-based and inclusive. */
export interface CodeSymbol {
  readonly name: string;
  /** The name of the query's capture, such as `function`, `method`, `class`, `type`, `constant`, `section` or `key`. */
  readonly kind: string;
  /** The names that lead to it, outermost first: what encloses it, or the type that a method is declared for. */
  readonly owners: readonly string[];
  /** How many symbols of the file enclose it. */
  readonly depth: number;
  /** With its doc comment and decorators. */
  readonly firstLine: number;
  readonly nameLine: number;
  readonly lastLine: number;
  /** Offsets in the text, with its doc comment and decorators. */
  readonly span: Span;
  /** From its first modifier to its body. */
  readonly signature: Span;
  readonly body?: Span;
}

/** Offsets in a text. The end is exclusive. */
export type Span = readonly [start: number, end: number];

export interface Import {
  /** The module, package or file, as the source spells it. */
  readonly specifier: string;
  /** What it takes from there, where the statement says. */
  readonly names: readonly string[];
  readonly line: number;
}

export interface ParsedFile {
  readonly language: string;
  /** In the order of the text, so each follows what encloses it. */
  readonly symbols: readonly CodeSymbol[];
  readonly imports: readonly Import[];
  /** The grammar found a syntax error, so symbols may be missing. */
  readonly isPartial: boolean;
}

/** For example, `Cart.total`. */
export const qualifiedName = ({ owners, name }: Pick<CodeSymbol, "owners" | "name">) => [...owners, name].join(".");
