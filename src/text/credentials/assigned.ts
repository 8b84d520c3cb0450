// Tells whether text gives a value to a name that sounds secret, as in `DB_PASSWORD=hunter2`.
// Such a value has no form of its own, so this is too loose to mask by. It only keeps output from being shared.

import { stripEscapes } from "../escapes";

const QUOTE = String.raw`(?:\\*["'\x60])?`;
const NAME = String.raw`(?<![\w.-])([\w.-]{1,100})`;
/** It only looks ahead, since a value may hold the next assignment: `url=/login?token=abc`. */
const VALUE = String.raw`(?=(${QUOTE})(?:(?<=["'\x60]) {1,8}(?![,;}\]]))?((?:\\(?![\\nrt]))?[^\s"'\x60\\]{1,200}))`;

/** Each captures the name, the value's opening quote, and the value's first word. */
const ASSIGNMENTS = [
  // NAME=x, "name": "x", name => 'x', ENV["NAME"] = "x", name: str = "x"
  String.raw`${NAME}${QUOTE}\]?(?:: \w+ (?==))?[ \t]*(?:=>|[:?]=|=(?!=)|:(?!:))[ \t]*`,
  // "name": and then the value on the next line
  String.raw`"([\w.-]{1,100})":[ \t\r]*\n\s{0,80}(?="[^"\n]*"(?!:))`,
  // --name x, and a Dockerfile's ENV NAME x
  String.raw`(?:(?<!\S)--|\bENV )([\w-]{1,100}) +(?!-)`,
  // A row of a table: | DB_NAME | x |
  String.raw`(?<![\w./-])(\w{1,50}_\w{1,50})(?:\t| +(?:\||│|\xe2\x94\x82) )[ \t]*`,
  // Two aligned columns, as Vault and PowerShell print them
  String.raw`(?<![^\n])([\w.-]{1,100}) {2,}(?=\S+ *(?![^\r\n]))`,
  // YAML with the value on the next line
  String.raw`${NAME}:\r?\n {1,80}(?=[^\s:]+\r?(?![^\n]))`,
  // A property list
  String.raw`<key>([\w.-]{1,100})</key>\s{0,80}<string>`,
  // .netrc
  String.raw`\b(?:machine \S+|default)\s+login \S+\s+(password) +`,
  // <name>x</name>
  String.raw`<([\w.-]{1,100})>(?=[^<\n]{1,200}</)`,
  // define("NAME", "x")
  String.raw`\(["']([\w.-]{1,100})["'], *(?=["'])`,
  // Kubernetes, ECS and .NET: `name: NAME`, and then `value: x`
  String.raw`\b(?:name|key)${QUOTE} ?[:=] ?${QUOTE}([\w.-]{1,100})${QUOTE},?\s{1,80}${QUOTE}value${QUOTE} ?[:=] ?`,
].map((start) => new RegExp(start + VALUE, "gi"));
/** The names of a table's columns, what parts them, and after any rule its first row. */
const TABLE_HEAD =
  /^([ |]{0,80}"?[\w.-]{1,100}"? {0,200}([,|\t])[\w .,|\t"-]{1,2000})\r?\n(?=(?:[-+|=: ]{1,4000}\r?\n)?(.{1,4000}))/gm;

const HINT = /pass|pw|secret|token|key|credential|auth/i;
/** These see a name in snake case. */
const SECRET_NAME =
  /(?:pass(?:word|wd|phrase)|secret|token|credentials?|[a-z\d]_(?:pass|pwd?|auth)|(?:api|access|private|signing|encryption|master|license|account|app|auth)_?key)\d*(?:_|$)/;
/** Secret only with a value that is no number and no path, since `pass` also counts tests, and `PWD` is a folder. */
const DOUBTFUL_NAME = /^(?:db|pg|smtp)?(?:pass|pwd)$/;
const COUNT_OR_PATH = /^(?:\d+\W*$|[/~\\]|[a-z]:)/i;
/** A variable of the environment, as in `STRIPE_KEY=`. In code and data, most keys are those of a table. */
const KEY_VARIABLE = /^[A-Z\d_]+_KEY=$/;
const ABOUT_A_SECRET =
  /_(?:file|stdin|path|dir|ur[il]|endpoint|name|ref|arn|id|type|count|length|limit|ttl|expiry|expires|at|error|exception|tests?|spec)$/;
/** `token.ts:12` is a place in a file. */
const FILE_NAME = /\.[a-z]{1,4}$/;
/** Such as `****`, `${TOKEN}`, `$TOKEN`, `<hidden>` and `null`. */
const NO_VALUE =
  /^(?:[*.,;(){}[\]]+$|\$[{(]|\$[A-Z_]+$|\{\{|<[a-z/]|\[(?:redacted|masked|filtered|hidden)|(?:true|false|null|nil|none|undefined)\W*$)/i;
/** Without quotes, a type or an expression is source code that a tool has quoted. */
const CODE = /^(?:(?:[sS]tring|str|number|boolean|await|new)\W*$|[a-zA-Z_][\w.]*\(|(?:this|self|process|os)\.)/;

export function assignsSecret(coloured: string): boolean {
  const text = stripEscapes(coloured);
  if (!HINT.test(text)) return false;
  for (const pattern of ASSIGNMENTS) {
    for (const [start, name = "", quote, value = ""] of text.matchAll(pattern)) {
      if (!HINT.test(name) || NO_VALUE.test(value)) continue;
      const mayBeSecret =
        KEY_VARIABLE.test(start) || (DOUBTFUL_NAME.test(name.toLowerCase()) && /=|"|^[a-z]+: $/.test(start));
      if (!soundsSecret(name) && !(mayBeSecret && !COUNT_OR_PATH.test(value))) continue;
      if (start.endsWith(":") && !quote && FILE_NAME.test(name) && /^\d/.test(value)) continue;
      // `NAME=value` is how an environment is printed, and there any characters may be the value.
      if (quote || start === `${name.toUpperCase()}=` || !CODE.test(value)) return true;
    }
  }
  return hasSecretColumn(text);
}

function hasSecretColumn(text: string): boolean {
  for (const [, head = "", divider = "", row = ""] of text.matchAll(TABLE_HEAD)) {
    if (!HINT.test(head)) continue;
    const cellsOf = (line: string) => line.split(divider).map((cell) => cell.replace(/"/g, "").trim());
    const [names, values] = [cellsOf(head), cellsOf(row)];
    // A line of a log or a test runner has the same dividers, but numbers or phrases between them.
    if (names.length !== values.length || !names.every((name) => /^(?:[a-z_][\w.-]*)?$/i.test(name))) continue;
    if (values.some((value, at) => value && !NO_VALUE.test(value) && soundsSecret(names[at] ?? ""))) return true;
  }
  return false;
}

function soundsSecret(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
  return SECRET_NAME.test(words) && !ABOUT_A_SECRET.test(words);
}
