import { lineCounter } from "../../../text/offsets";

export type HtmlToken =
  | { readonly kind: "text"; readonly text: string; readonly line: number }
  | { readonly kind: "open"; readonly name: string; readonly attributes: string; readonly line: number }
  | { readonly kind: "close"; readonly name: string };

/** The named characters that pages commonly use. Any other keeps its spelling. */
const NAMED = new Map(
  "amp&|lt<|gt>|quot\"|apos'|nbsp |ndash–|mdash—|hellip…|lsquo‘|rsquo’|ldquo“|rdquo”|laquo«|raquo»|copy©|reg®|trade™|times×|middot·|bull•|rarr→|larr←|euro€|pound£|deg°|para¶|sect§"
    .split("|")
    .map((entry) => [entry.slice(0, -1), entry.slice(-1)]),
);

/** Tags and text in order, less comments, scripts and styles. An unfinished tag ends the page. */
export function* tokensOf(page: string): Generator<HtmlToken> {
  const markup = /<!--|<(\/?)([A-Za-z][\w:-]*)|<[!?]/g;
  const lineAt = lineCounter(page);
  let at = 0;
  while (at < page.length) {
    markup.lastIndex = at;
    const match = markup.exec(page);
    const text = page.slice(at, match?.index);
    if (text) yield { kind: "text", text: decoded(text), line: lineAt(at + Math.max(0, text.search(/\S/))) };
    if (!match) return;
    const name = match[2]?.toLowerCase();
    at = match[0] === "<!--" ? after(page, /-->/g, match.index) : tagEnd(page, markup.lastIndex);
    if (name === undefined) continue;
    if (match[1]) yield { kind: "close", name };
    else if (name === "script" || name === "style") at = after(page, new RegExp(`</${name}\\s*>`, "gi"), at);
    else yield { kind: "open", name, attributes: page.slice(markup.lastIndex, at - 1), line: lineAt(match.index) };
  }
}

export function attribute(attributes: string, name: string): string | undefined {
  for (const [, key, ...values] of attributes.matchAll(/([^\s=]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S*)))?/g)) {
    if (key?.toLowerCase() === name) return decoded(values.join(""));
  }
  return undefined;
}

function after(page: string, end: RegExp, from: number): number {
  end.lastIndex = from;
  return end.test(page) ? end.lastIndex : page.length;
}

/** A quoted value may hold a `>`. */
function tagEnd(page: string, from: number): number {
  for (let at = from; at < page.length; at++) {
    const character = page[at];
    if (character === ">") return at + 1;
    if ((character === '"' || character === "'") && page[at - 1] === "=") at = page.indexOf(character, at + 1);
    if (at < 0) break;
  }
  return page.length;
}

function decoded(text: string): string {
  return text.replace(/&(?:#(\d{1,7}|[xX][\da-fA-F]{1,6})|([a-z]{2,6}));/g, (entity, digits, name) => {
    const code = Number(`0${digits}`);
    if (name) return NAMED.get(name) ?? entity;
    const isPrintable = code >= 32 && code !== 127 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return isPrintable ? String.fromCodePoint(code) : " ";
  });
}
