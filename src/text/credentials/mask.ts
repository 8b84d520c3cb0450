// The place of a credential in a text, and the mask that stands for it.

export interface Range {
  start: number;
  end: number;
}

export interface Secret extends Range {
  readonly name: string;
}

export const PRIVATE_KEY = "private-key";

export const maskFor = (name: string) => `[redacted ${name}]`;

export function masked(text: string, secrets: readonly Secret[], from: number, to: number): string {
  let result = "";
  let position = from;
  for (const { name, start, end } of secrets) {
    result += text.slice(position, start) + maskFor(name);
    position = end;
  }
  return result + text.slice(position, to);
}
