import { RecordFields, type Value } from "../../records/value";

const LITERAL = /^(?:null|true|false|-?\d+(?:\.\d+)?)$/;
const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[[\]{},:]|[^\s[\]{},:](?:[^\s[\]{},:]|:(?=[^\s[\]{},])| +(?=[^\s[\]{},:#]))*/g;
const PUNCTUATION = /^[[\]{},:]$/;
const MAX_DEPTH = 20;

export const unquoted = (text: string) => text.replace(/^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?: +#.*)?$/, "$1$2");

const scalarOf = (text: string) => (LITERAL.test(text) ? text : `"${unquoted(text)}"`);

/** A value on one line. Brackets that are no plain list or map, as in a template, keep their spelling. */
export function inlineValue(text: string): Value {
  if (text === "") return "null";
  if (!/^[[{]/.test(text)) return scalarOf(text);
  const tokens = [...(text.match(TOKEN) ?? [])].reverse();
  const value = readFlow(tokens, 0);
  return value !== undefined && (tokens.at(-1) ?? "#").startsWith("#") ? value : scalarOf(text);
}

/** Takes one value off the end of `tokens`. */
function readFlow(tokens: string[], depth: number): Value | undefined {
  const token = tokens.pop();
  if (token === undefined || depth > MAX_DEPTH) return undefined;
  if (token !== "[" && token !== "{") return PUNCTUATION.test(token) ? undefined : scalarOf(token);
  const closer = token === "[" ? "]" : "}";
  const [keys, values]: [string[], Value[]] = [[], []];
  while (tokens.at(-1) !== closer) {
    if (token === "{") {
      const key = tokens.pop() ?? ",";
      if (PUNCTUATION.test(key) || tokens.pop() !== ":") return undefined;
      keys.push(unquoted(key));
    }
    const value = readFlow(tokens, depth + 1);
    if (value === undefined || (tokens.at(-1) !== closer && tokens.pop() !== ",")) return undefined;
    values.push(value);
  }
  tokens.pop();
  return token === "[" ? values : new RecordFields(keys, values);
}
