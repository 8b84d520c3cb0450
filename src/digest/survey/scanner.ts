// The one loop that touches every byte. It allocates nothing, and decodes nothing.

// Kinds of byte. Those of a word are bits, so that a word can record which it holds.
const HEX_LETTER = 1;
const LETTER = 2;
const DIGIT = 4;
/** Joins the parts of an address, a time or a version. */
const JOINER = 8;
const COLON = 9;
const MARK = 10;
const SPACE = 11;
const ESCAPE = 12;
const RETURN = 13;
const END = 14;

const KINDS = new Uint8Array(256).fill(MARK, 0, 128).fill(LETTER, 128);
KINDS.fill(LETTER, 65, 91).fill(LETTER, 97, 123).fill(HEX_LETTER, 65, 71).fill(HEX_LETTER, 97, 103).fill(DIGIT, 48, 58);
for (const joiner of ".-_+%") KINDS[joiner.charCodeAt(0)] = JOINER;
Object.assign(KINDS, { 9: SPACE, 10: END, 13: RETURN, 27: ESCAPE, 32: SPACE, 58: COLON });

const MINUS = 45;
const POINT = 46;
const PERCENT = 37;
const PRIME = 16777619;
const VARIABLE = 0x9e3779b9 | 0;
const SHORTEST_HASH = 7;
const EXACT_DIGITS = 15;
const LONGEST_UNIT = 3;
export const MAX_VARIABLES = 48;

const kindAt = (bytes: Buffer, index: number) => KINDS[bytes[index] as number] as number;

/** Reduces a line to its form, in which every word that holds a digit is a variable. The fields describe the last line. */
export class Scanner {
  form = 0;
  /** Where the line's last redraw starts. */
  visibleStart = 0;
  variables = 0;
  readonly starts = new Int32Array(MAX_VARIABLES);
  readonly ends = new Int32Array(MAX_VARIABLES);
  readonly hashes = new Int32Array(MAX_VARIABLES);
  /** `NaN` for a variable that is not a number. */
  readonly numbers = new Float64Array(MAX_VARIABLES);

  /** With a vocabulary, every word outside it is a variable too. */
  constructor(private readonly vocabulary?: ReadonlySet<number>) {}

  /** Scans from `start` to the next newline, which must exist, and returns its index. */
  scan(bytes: Buffer, start: number): number {
    const { vocabulary } = this;
    let form = 0;
    let index = start;
    this.visibleStart = start;
    this.variables = 0;
    for (;;) {
      let byte = bytes[index] as number;
      let kind = KINDS[byte] as number;
      if (kind <= DIGIT) {
        const from = index;
        let seen = 0;
        let word = 0;
        do {
          seen |= kind;
          word = Math.imul(word ^ byte, PRIME);
          byte = bytes[++index] as number;
          kind = KINDS[byte] as number;
        } while (kind <= DIGIT);
        const isConstant = seen < DIGIT && (seen !== HEX_LETTER || index - from < SHORTEST_HASH);
        if (isConstant && (vocabulary === undefined || vocabulary.has(word))) {
          form = Math.imul(form ^ word, PRIME) ^ (form >>> 15);
          continue;
        }
        while (!isConstant && (kind <= DIGIT || (kind <= COLON && joins(bytes, index, kind)))) {
          word = Math.imul(word ^ byte, PRIME);
          byte = bytes[++index] as number;
          kind = KINDS[byte] as number;
        }
        form = Math.imul(form ^ this.addVariable(bytes, from, index, word), PRIME);
      } else if (kind <= MARK) {
        if (byte !== MINUS || !isSign(bytes, index)) form = Math.imul(form ^ byte, PRIME);
        index++;
      } else if (kind === SPACE) {
        form = Math.imul(form ^ SPACE, PRIME);
        while (kindAt(bytes, ++index) === SPACE);
      } else if (kind === END) {
        this.form = form;
        return index;
      } else if (kind === ESCAPE) {
        index = skipEscape(bytes, index);
      } else if (isRedrawn(bytes, ++index)) {
        form = 0;
        this.visibleStart = index;
        this.variables = 0;
      }
    }
  }

  /** Returns what the variable adds to the form: a number's unit belongs there, so that `2s` is never compared with `90ms`. */
  private addVariable(bytes: Buffer, from: number, to: number, word: number): number {
    let value = 0;
    let scale = 0;
    let index = from;
    for (; index < to; index++) {
      const byte = bytes[index] as number;
      if (byte >= 48 && byte <= 57) {
        value = value * 10 + (byte - 48);
        scale *= 10;
      } else if (byte === POINT && scale === 0) scale = 1;
      else break;
    }
    const unit = index === to ? 0 : unitOf(bytes, index, to);
    const isNumber = index > from && index - from <= EXACT_DIGITS && unit >= 0;
    const slot = this.variables;
    if (slot < MAX_VARIABLES) {
      const isNegative = from > 0 && bytes[from - 1] === MINUS && isSign(bytes, from - 1);
      this.starts[slot] = isNegative ? from - 1 : from;
      this.ends[slot] = to;
      this.hashes[slot] = isNegative ? ~word : word;
      this.numbers[slot] = isNumber ? (isNegative ? -value : value) / (scale || 1) : Number.NaN;
      this.variables = slot + 1;
    }
    return isNumber ? VARIABLE + unit : VARIABLE;
  }
}

function joins(bytes: Buffer, index: number, kind: number): boolean {
  const next = kindAt(bytes, index + 1);
  return kind === COLON ? next === DIGIT : next <= DIGIT || bytes[index] === PERCENT;
}

function isSign(bytes: Buffer, index: number): boolean {
  return kindAt(bytes, index + 1) === DIGIT && (index === 0 || kindAt(bytes, index - 1) > DIGIT);
}

/** A code for the unit, or -1. Hex letters alone are more likely the end of an identifier. */
function unitOf(bytes: Buffer, from: number, to: number): number {
  if (to - from > LONGEST_UNIT) return -1;
  let code = 0;
  let isUnit = false;
  for (let index = from; index < to; index++) {
    const kind = kindAt(bytes, index);
    if (kind > LETTER && bytes[index] !== PERCENT) return -1;
    isUnit ||= kind !== HEX_LETTER;
    code = (code << 8) | (bytes[index] as number);
  }
  return isUnit ? code : -1;
}

function skipEscape(bytes: Buffer, from: number): number {
  if (bytes[from + 1] !== 91) return from + 1;
  let index = from + 2;
  while ((bytes[index] as number) >= 32 && (bytes[index] as number) < 64) index++;
  return kindAt(bytes, index) === END ? index : index + 1;
}

/** Whether more text follows a carriage return on the same line, and so overwrites it. */
function isRedrawn(bytes: Buffer, from: number): boolean {
  for (let index = from; ; ) {
    const kind = kindAt(bytes, index);
    if (kind === ESCAPE) index = skipEscape(bytes, index);
    else if (kind === SPACE) index++;
    else return kind !== END && kind !== RETURN;
  }
}
