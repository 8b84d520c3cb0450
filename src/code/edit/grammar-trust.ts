// How far a grammar's verdict can be trusted: the valid code that each is known to reject, and the faults that are sure.

import type { Node } from "web-tree-sitter";
import { collectLiterals } from "../parse/literals";

type Gap = readonly [valid: RegExp, standIn: string];

const SCRIPT: readonly Gap[] = [
  // A bare & in JSX. Everywhere else, | is as valid as &.
  [/&/g, "|"],
  [/(?<=\bfrom ?["'][^"'\n]{0,200}["'])\s+(?:with|assert) ?\{[^}]*\}/g, ""],
  [/\bimport\.(?:defer|source)\(/g, "import("],
  [/\bimport (?:defer|source) (?!from\b)/g, "import "],
  [/\baccessor (?=[\w#])/g, ""],
  [/\bfor \((?:await )?using (?!of\b)/g, "for (const "],
  [/\busing(?=\s*[=.,;)])/g, "name"],
];

const TYPESCRIPT: readonly Gap[] = [
  ...SCRIPT,
  [/\bimport\((["'])[^"'\n]*\1\)/g, "m"],
  // sql<Row[]>`...`
  [/(?<=\w)<[^`=()]{1,400}>(?=`)/g, ""],
  [/(?<=\babstract )override /g, ""],
  [/\bexport type \*/g, "export *"],
  [/\bdefault abstract class\b/g, "default class"],
  // Keywords as the names of members and parameters.
  [/\b(?<!case )(?:abstract|static|in|any|symbol|string|number|object|boolean)(?=\??:|\) ?=>)/g, "name"],
];

/** Each is replaced by code of the same form that the grammar knows. */
const GAPS: Readonly<Record<string, readonly Gap[]>> = {
  javascript: SCRIPT,
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  python: [
    // def first[T = int](...)
    [/(?<=\b(?:def|class|type) \w{1,80})\[[\s\S]{0,1000}?\](?=\s*[(:=])/g, ""],
    [/(?<=\{)\*\*(?=[^{}\n]* for )/g, ""],
    // Inside brackets, a line may go on further out than its statement began.
    [/(?=\r?\n)(?<=\([^()#]{0,400}(?:[-+*/%|&.]|\b(?:and|or|in|is|not)))/g, "\\"],
    [/^lazy (?=import|from)/gm, ""],
  ],
  go: [
    [/\b(?:new|make)\((?![[*]|(?:map|chan|func|struct|interface)\b|<-)/g, "f("],
    [/(?<=^func \([^()\n]{1,200}\) \w{1,80})\[[^\n]*?\](?=\()/gm, ""],
    [/(?<=\b(?:const|var|type) \([^()\n]{0,200}[^\s;(]) ?\)/g, ";)"],
  ],
  php: [
    [/(?<=\b(?:public|protected|private))\(set\)|\(void\)|\bfinal (?=public|protected)/g, ""],
    [/(?<=\b(?:public|protected)) (?:protected|private)\b/g, ""],
    [/\bclone(?=\()/g, "f"],
    [/<\?=/g, "<?php echo "],
    [/(?<=\\\{[^{}]{1,1000}),(?=\s*\})/g, ""],
  ],
  ruby: [[/(?<=-> ?\([^()\n]{0,200});/g, ","]],
  lua: [
    [/\bglobal ?(?:<const>)? ?\*/g, ""],
    [/\bglobal (?=[\w<])/g, "local "],
    [/(?<=\.\.\.) ?\w+(?=\))/g, ""],
  ],
  rust: [
    [/\bunsafe (?=extern\b|static\b)|\bsafe (?=fn|static)/g, ""],
    [/\b(?:try|str)!/g, "m!"],
    [/~/g, "!"],
    [/#\[\w+(?:\([^\]\n]*\))?\]/g, ""],
    [/\bfor<[' \w,]+> (?=\||move\b)|(?<=\bdyn )'\w+ \+ |(?<=\bimpl(?:<[^\n]{0,200}>)? )const |\[const\] /g, ""],
    [/(?<=[<,] ?)-(?=\d)/g, ""],
    [/, \.\.(?= ?\} =[^>])/g, ""],
    [/\btrait \w+(?:<[^=;{\n]*>)? = /g, "type T = dyn "],
    [/<[^\n;{}]{1,200} as [^\n;{}]{1,200}>(?=::\w+ \{)/g, "T"],
    [/(?<=\bstruct \w{1,80}(?:<[^;{(\n]{0,200}>)?) where [^;{\n]*;/g, ";"],
  ],
  java: [
    [/\bimport module (?=\w)/g, "import "],
    [/\b(?:super|this)\(/g, "f("],
    [/@\w+ ?(?=\.\.\.)|(?<=\bcase )final /g, ""],
    [/(?<=\b(?:instanceof|case) )(?:\w+\.)+(?=\w+\()/g, ""],
    [/(?<=\bcase )(?:[\w.]+ _, )+/g, ""],
  ],
  hcl: [
    [/(?<=\w)::(?=\w)/g, "_"],
    [/\b\d+e[+-]?\d+\b/gi, "1"],
  ],
  // A list or a map that is closed at the margin.
  yaml: [[/^ *(?=[\]}],?\s*$)/gm, " ".repeat(80)]],
};

/** Macros, dialects and fast-growing syntax make these grammars reject much valid code. */
const UNSURE = new Set(["bash", "c", "cpp", "csharp", "css", "html", "kotlin", "swift"]);
const DATA = new Set(["json", "toml", "yaml"]);
/** A tag outside quotes, as Jinja's or Maven's `@version@`. GitHub's `${{ }}` and a quoted tag are plain data. */
const TEMPLATE =
  /^(?:[^"'#\n]|"[^"\n]*"|'[^'\n]*'){0,200}?(?:(?<!\$)\{\{(?!\s*")|\{%|<%|(?<=[:=] )@[\w.-]+@|(?<=[[,] ?)\$\{\w)/m;
/** Helm fills in its tags first, so they may hold quotes within quotes: `"{{ include "name" . }}"`. */
const GO_TEMPLATE = /(?<!\$)\{\{-? *(?:[.$]\w|(?:include|template|tpl|printf|default|required) )/;
const FLOW = /^\s*(?:\/\/|\/?\*+) *@flow\b/m;

const BRACKETS = [
  [/\(/g, /\)/g],
  [/\[/g, /\]/g],
  [/\{/g, /\}/g],
] as const;
const command = (words: string) =>
  new RegExp(
    `(?<=(?:^|[;&|(){!]|\\b(?:then|do|else|time|if|elif|while|until))[ \\t]{0,80})(?:${words})(?![\\w=-])`,
    "gm",
  );
/** A shell's `)` also ends a pattern of `case`, so its keywords are counted instead. */
const SHELL_PAIRS = [
  [command("if"), command("fi")],
  [command("do"), command("done")],
  [command("case"), command("esac")],
  [/\{/g, /\}/g],
] as const;
/** `x = ;`, `f(a + )`, `f(a,, b)` */
const DANGLING = /(?:[^=!<>[]=|\w [-+/%|])[ \t]*[;)]|,[ \t]*,/g;

/** Valid code that would count as one of those faults. */
const ODDITIES: readonly Gap[] = [
  // The preprocessor keeps one branch, and each may open the same bracket.
  [/^[ \t]*# *if 0\b[\s\S]*?^[ \t]*# *(?:else|endif)\b/gm, ""],
  [/^[ \t]*# *(?:else|elif)\b[\s\S]*?^[ \t]*# *endif\b/gm, ""],
  // A macro takes any tokens: `OP(a, +=)`, `M(a,,b)`.
  [/\b[A-Z][A-Z\d_]*\([^(){}[\]"]*\)/g, "s"],
  // `operator=`, C#'s `int[,,]` and `Map<,,>`, a name in backticks, and Swift's `#/regex/#`.
  [/\boperator ?[-+*/%|&^]?=|[[<],+[\]>]|`[^`\n]*`|#\/.*?\/#/g, "s"],
];
/** The pattern in `${a%%[{]*}` is no code. */
const SHELL_ODDITIES: readonly Gap[] = [[/\$\{[^}$"\n]*\}/g, "s"]];

export function replaceGrammarGaps(text: string, language: string): string {
  // A stand-in keeps the line breaks of what it replaces, so that the lines keep their numbers.
  const breaks = (found: string) => found.replace(/[^\n]/g, "").replaceAll("\n", language === "python" ? "\\\n" : "\n");
  return (GAPS[language] ?? []).reduce(
    (rest, [valid, standIn]) => rest.replace(valid, (found) => standIn + breaks(found)),
    text,
  );
}

const isTemplate = (text: string, language: string) =>
  DATA.has(language) && (TEMPLATE.test(text) || (language === "yaml" && GO_TEMPLATE.test(text)));

/** Whether an error that the grammar finds in this text may well be its own. */
export function isGrammarUnreliable(text: string, language: string): boolean {
  return UNSURE.has(language) || isTemplate(text, language) || (language === "javascript" && FLOW.test(text));
}

/** How many faults the text has that no macro or dialect explains: unmatched brackets and quotes, lost operands and `;`. */
export function countSureFaults(root: Node, text: string, language: string): number {
  if (language === "html" || DATA.has(language)) return 0;
  let [code, passed] = ["", 0];
  for (const { span, kind } of collectLiterals(root, text)) {
    code += text.slice(passed, span[0]) + (kind === "comment" ? " " : "s");
    passed = span[1];
  }
  code = (code + text.slice(passed)).replace(/\\./g, "s");
  for (const [valid, standIn] of language === "bash" ? SHELL_ODDITIES : ODDITIES) code = code.replace(valid, standIn);
  const count = (pattern: RegExp) => code.match(pattern)?.length ?? 0;
  const pairs = language === "bash" ? SHELL_PAIRS : BRACKETS;
  const unmatched = pairs.reduce((sum, [open, close]) => sum + Math.abs(count(open) - count(close)), count(/"/g) % 2);
  return (
    unmatched + (language === "bash" || language === "css" ? 0 : count(DANGLING) + countLostSemicolons(root, text))
  );
}

/** Only at the end of a line that has no macro. */
function countLostSemicolons(node: Node, text: string): number {
  if (!node.hasError) return 0;
  if (!node.isMissing) return node.children.reduce((sum, child) => sum + countLostSemicolons(child, text), 0);
  const statement = node.parent?.text ?? "";
  const endsLine = /^[ \t]*(?:\r?\n|\/\/|\})/.test(text.slice(node.endIndex, node.endIndex + 80));
  const isPlain = /^return\b|=|^[\w.>-]+\(/.test(statement) && !/^\w*(?:[A-Z]{2}|__|each)/.test(statement);
  return node.type === ";" && endsLine && isPlain && !/^\s*\{/.test(text.slice(node.endIndex, node.endIndex + 80))
    ? 1
    : 0;
}
