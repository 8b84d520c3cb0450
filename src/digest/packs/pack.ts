// A pack as shapes see it: which packs recognise an output, and which role one of them gives a line.

/** Teaches a shape one tool's format. This is the content of a `pack.toml`. */
export interface Pack {
  readonly name: string;
  readonly shape: string;
  /** Plain texts, of which the output must hold one. A newline in them marks the start or end of a line. */
  readonly detect: readonly string[];
  /** Regular expressions for single lines, by the roles that the shape names. */
  readonly lines: Readonly<Record<string, readonly string[]>>;
}

/** The named groups of a pattern that matched. */
export type Groups = Readonly<Record<string, string | undefined>>;

const compiled = new Map<string, RegExp>();

/** The pattern that is being tried, so that whoever has to stop one that never ends can name it. */
export const matching: { pack?: Pack; role?: string } = {};

/** The packs of a shape that recognise this output. */
export function packsFor(shape: string, sample: string, packs: readonly Pack[]): Pack[] {
  return packs.filter((pack) => pack.shape === shape && pack.detect.some((text) => sample.includes(text)));
}

/** Tries a line against the patterns that a pack has for a role. */
export function matchRole(pack: Pack, role: string, text: string): Groups | undefined {
  for (const source of pack.lines[role] ?? []) {
    const pattern = compiled.get(source) ?? new RegExp(source);
    compiled.set(source, pattern);
    matching.pack = pack;
    matching.role = role;
    const match = pattern.exec(text);
    matching.pack = undefined;
    if (match) return match.groups ?? {};
  }
  return undefined;
}
