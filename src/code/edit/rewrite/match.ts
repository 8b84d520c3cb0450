// The matches that ast-grep reports, as spans of a text.

/** Offsets into a source's text. */
export interface ByteSpan {
  readonly start: number;
  readonly end: number;
}

export interface Capture extends ByteSpan {
  /** It took several nodes, counting commas and comments. */
  readonly isList: boolean;
}

export interface RewriteMatch extends ByteSpan {
  /** By name, without the dollar signs. One that took nothing is absent. */
  readonly captures: ReadonlyMap<string, Capture>;
}

type Node = { range: { byteOffset: ByteSpan } };
/** A line of ast-grep's output. */
export interface AstGrepMatch extends Node {
  file: string;
  metaVariables?: { single: Record<string, Node>; multi: Record<string, Node[]> };
}

/** With offsets in characters instead of bytes, in the order of the text, and outer before inner. */
export function inText(found: readonly AstGrepMatch[], text: string): RewriteMatch[] {
  const offsets = offsetsByByte(text);
  const span = (first: ByteSpan, last = first) => ({ start: offsets[first.start] ?? 0, end: offsets[last.end] ?? 0 });
  const matches = found.map(({ range, metaVariables }) => {
    const captures = new Map<string, Capture>();
    for (const [name, taken] of Object.entries({ ...metaVariables?.single, ...metaVariables?.multi })) {
      const ranges = [taken].flat().map(({ range }) => range.byteOffset);
      if (ranges[0]) captures.set(name, { ...span(ranges[0], ranges.at(-1)), isList: ranges.length > 1 });
    }
    return { ...span(range.byteOffset), captures };
  });
  return matches.sort((a, b) => a.start - b.start || b.end - a.end);
}

function offsetsByByte(text: string): Uint32Array {
  const offsets = new Uint32Array(Buffer.byteLength(text) + 1);
  let [byte, offset] = [0, 0];
  for (const character of text) {
    byte += character < "\x80" ? 1 : Buffer.byteLength(character);
    offset += character.length;
    offsets[byte] = offset;
  }
  return offsets;
}
