export interface Range {
  start: number;
  end: number;
}

export interface Secret extends Range {
  readonly name: string;
}

export const PRIVATE_KEY = "private-key";
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour escape starts with one
const COLOUR = /\x1b\[[\d;]*[mK]/g;

export const maskFor = (name: string) => `[redacted ${name}]`;

/** Keeps every position, while the `m` of an escape no longer joins the word after it. */
export function blankColours(text: string): string {
  return text.replace(COLOUR, (colour) => "\0".repeat(colour.length));
}

export function masked(text: string, secrets: readonly Secret[], from: number, to: number): string {
  let result = "";
  let position = from;
  for (const { name, start, end } of secrets) {
    result += text.slice(position, start) + maskFor(name);
    position = end;
  }
  return result + text.slice(position, to);
}
