// Builders of neutral histories, and a fold whose store is a map.

import { writeFold } from "../../src/fold/record/record";
import { sha256 } from "../../src/text/hash";

export const user = (text) => ({ speaker: "user", text });
export const note = (text) => user(`<system-reminder>\n${text}\n</system-reminder>`);
export const call = (tool, input, text = "", more = {}) => ({ tool, input, result: { text, isError: false, ...more } });
export const shell = (command, text = "", more = {}) => call("Bash", { command }, text, more);
export const numbered = (text, first = 1) =>
  text
    .split("\n")
    .map((line, at) => `${first + at}\t${line}`)
    .join("\n");
export const read = (file_path, text) => call("Read", { file_path }, numbered(text));
export const edit = (file_path, old_string, new_string) =>
  call("Edit", { file_path, old_string, new_string }, "Updated.");

export const turn = (calls, more = {}) => ({ said: "", reasoningTokens: 0, calls: [calls].flat(), after: [], ...more });
export const answer = (said, ...after) => turn([], { said, after });
/** Turns that only look, each of about `tokens`. */
export const filler = (count, tokens = 10, name = "part") =>
  Array.from({ length: count }, (_, n) => turn(shell(`ls ${name}-${n}`, `${name} ${n}\n${"abc ".repeat(tokens)}`)));

export const historyOf = (turns, opening = [user("Mend the cart.")]) => ({ opening, turns });

export const SITUATION = {
  model: "claude-opus-5-6",
  prices: { cacheRead: 0.05, cacheWrite: 2, output: 5 },
  cacheHasExpired: false,
  canFetch: true,
};

/** Folds all of `turns`, and keeps three more that hold nothing. `fetch` gives what `pith get` would. */
export function fold(turns, { opening = undefined, kept = filler(3, 1, "kept"), ...outside } = {}) {
  const stored = new Map();
  const keep = (content) => {
    const text = content.data ?? content;
    stored.set(sha256(text).slice(0, 10), text);
    return sha256(text).slice(0, 10);
  };
  const nowhere = { instructionTools: [], readFile: () => undefined, findCheckout: () => undefined };
  const written = writeFold(historyOf([...turns, ...kept], opening), turns.length, { keep, ...nowhere, ...outside });
  function fetch(text) {
    const [, handle, first, last = first] = /pith get ([0-9a-f]{10})(?: (\d+)(?:-(\d+))?)?/.exec(text);
    const lines = stored.get(handle).split("\n");
    return (first ? lines.slice(first - 1, last) : lines).join("\n");
  }
  const lineWith = (words) => written.record.split("\n").find((line) => line.includes(words));
  return { ...written, fetch, lineWith };
}

/** The stretches that a record quotes as a file's present text. */
export const quotedIn = (record) =>
  [...record.matchAll(/as it now is:\n(.*?)(?=\n\n\[fold\]|$)/gs)].flatMap(([, text]) => text.split("\n[fold] …\n"));
