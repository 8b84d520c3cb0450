import { join, relative, resolve } from "node:path";
import type { Context } from "../../system/context";
import { type CodeIndex, openIndex } from "../index/index";
import { LostBlock } from "../index/layer";
import { findDefinitions, nameParts } from "../target";
import { openFile, type ParsedOpenFile, shownPath, withSymbols } from "./file";
import { nameFault, type SimilarName } from "./similar";

/** The symbols of every file that the caller may read. The index opens only once a target needs it. */
export class IndexedProject {
  #index: CodeIndex | undefined;
  /** Files that are parsed in the caller's encoding, in which the index's offsets do not hold. */
  readonly #recoded = new Map<string, ParsedOpenFile>();

  constructor(readonly context: Context) {}

  async named(name: string): Promise<SimilarName[]> {
    const candidates = await this.#definitions(() => spellingsOf(name));
    const found = new Set(
      findDefinitions(
        candidates.map(({ symbol }) => symbol),
        name,
      ),
    );
    return candidates.filter(({ symbol }) => found.has(symbol));
  }

  near(name: string): Promise<SimilarName[]> {
    const spellings = spellingsOf(name);
    const isNear = (known: string) => spellings.some((typed) => nameFault(typed, known) < Infinity);
    return this.#definitions((index) => [...index.names()].filter(isNear));
  }

  /** The source files that were not searched, each with the reason. */
  get skipped(): string[] {
    const { root = "", skipped = [] } = this.#index ?? {};
    return skipped.map(({ file, reason }) => `${shownPath(join(root, file), this.context)} (${reason})`);
  }

  /** The file of a symbol that was found here. The index has parsed it already. */
  open({ file }: SimilarName): ParsedOpenFile {
    const index = this.#index as CodeIndex;
    return (
      this.#recoded.get(file) ?? {
        ...openFile(file, this.context),
        parsed: index.parsed(relative(index.root, resolve(this.context.cwd, file))),
      }
    );
  }

  async #definitions(namesIn: (index: CodeIndex) => string[]): Promise<SimilarName[]> {
    const indexed = await this.#indexed(namesIn);
    if (!this.context.encoding) return indexed;
    const names = new Set(indexed.map(({ symbol }) => symbol.name));
    const candidates: SimilarName[] = [];
    for (const file of new Set(indexed.map((each) => each.file))) {
      const opened = this.#recoded.get(file) ?? (await withSymbols(openFile(file, this.context)));
      this.#recoded.set(file, opened);
      for (const symbol of opened.parsed.symbols) if (names.has(symbol.name)) candidates.push({ file, symbol });
    }
    return candidates;
  }

  async #indexed(namesIn: (index: CodeIndex) => string[]): Promise<SimilarName[]> {
    try {
      this.#index ??= await openIndex(this.context, { isLazy: true });
      return this.#candidates(this.#index, namesIn);
    } catch (error) {
      if (!(error instanceof LostBlock)) throw error;
      this.#index = await openIndex(this.context);
      return this.#candidates(this.#index, namesIn);
    }
  }

  #candidates(index: CodeIndex, namesIn: (index: CodeIndex) => string[]): SimilarName[] {
    return namesIn(index)
      .flatMap((name) => index.definitions(name))
      .map(({ file, symbol }) => ({ file: shownPath(join(index.root, file), this.context), symbol }));
  }
}

/** A heading or a key may have a dot in its own name, and a private member a `#`. */
function spellingsOf(name: string): string[] {
  const last = nameParts(name).at(-1) ?? name;
  return [...new Set([name, last, `#${last}`])];
}
