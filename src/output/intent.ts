// Reads from a command's words how its output should be treated: `cat notes.md` wants all of it, and `npm test` a view.

import { parseWithTimeLimit } from "../system/time-limit";
import { attempt } from "../text/errors";
import { type SimpleCommand, simpleCommands } from "../text/shell";

/** What a command's words say about how its output should be treated. */
export interface Intent {
  /** Names the command in the ledger. It holds no argument, since any of them may be a secret. */
  readonly label: string;
  /** The command was run in order to read all that it prints. */
  readonly isAskedFor: boolean;
  /** The shapes of which it wants every hunk or hit, though they may be laid out shorter. */
  readonly askedShapes: readonly string[];
  /** It prints only text that people wrote, such as source or help, in which the word "error" reports none. */
  readonly printsFiles: boolean;
  /** Why pith must leave the output alone, if it must. */
  readonly bypass?: "off" | "excluded";
}

const READERS = new Set("cat head tail nl bat less more".split(" "));
const SEARCHES = new Set("grep egrep fgrep rg ag ack".split(" "));
/** Commands that print too little to say what a line is for, as in `cd app && echo start && make`. */
const SILENT = new Set(["", ..."cd echo printf pwd set true wc source .".split(" ")]);
/** Programs whose first argument names what they do, and is no secret. */
const HAS_SUBCOMMANDS = new Set(
  "git gh npm pnpm yarn bun deno cargo go pip uv poetry docker kubectl helm terraform mvn gradle dotnet apt apt-get pith".split(
    " ",
  ),
);
/** Such as `build.log`, `data.json` and `syslog.1`. */
const NOT_WRITTEN_BY_HAND = /\.(?:log|out|err|output|txt|json|jsonl|ndjson|csv|tsv|lock|diff|patch|\d+)$/i;

/** `command` is a shell line, or a program's words. `exclude` holds the starts of commands that pith must leave alone. */
export function inferIntent(command: string | readonly string[], exclude: readonly string[]): Intent {
  const commands = attempt(() => parseWithTimeLimit(command, () => simpleCommands(command))) ?? [];
  const printing = commands.filter(({ program, isVisible }) => isVisible && !SILENT.has(program));
  const isOff = commands.some(({ assignments }) => assignments.some((text) => /^PITH=["']?off["']?$/i.test(text)));
  const isExcluded = commands.some((each) => exclude.some((entry) => startsWithWords(each, entry)));
  return {
    label: makeLabel(commands.find(({ program }) => !SILENT.has(program)) ?? commands[0]),
    isAskedFor: printing.some((each) => readsText(each) || asksForHelp(each)),
    askedShapes: [...new Set(printing.flatMap(findAskedShape))],
    printsFiles: printing.length > 0 && printing.every((each) => asksForHelp(each) || printsWrittenFile(each)),
    bypass: isOff ? "off" : isExcluded ? "excluded" : undefined,
  };
}

/** Whether the command is run to read a text: `cat a`, `sed -n 1,9p a`, `git show HEAD:a`, `grep -C 3 x a`, or pith itself. */
function readsText(command: SimpleCommand): boolean {
  const { program, args } = command;
  const has = (pattern: RegExp) => args.some((arg) => pattern.test(arg));
  if (program === "sed") return has(/^(?:-[a-zA-Z]*n[a-zA-Z]*|--quiet|--silent)$/);
  if (program === "find") return args.some((arg, at) => /^-exec(?:dir)?$/.test(arg) && READERS.has(args[at + 1] ?? ""));
  if (program === "awk") return has(/\bNR\s*[<>=]/);
  if (program === "git" && findSubcommand(command) === "show") return has(/^[^-\s]*[^-\s]\S*:\S|^:\S/);
  if (isSearch(command)) return has(/^(?:-[a-zA-Z]*[ABC]\d*|-\d+|--(?:after-|before-)?context\b.*)$/);
  if (program === "pith" || program === "pith.js") return true;
  return READERS.has(program) || (program === "node" && has(/(?:^|\/)pith\.js$/));
}

function findAskedShape(command: SimpleCommand): string[] {
  if (isSearch(command)) return ["search"];
  return isDiff(command) ? ["diff"] : [];
}

function asksForHelp({ program, args }: SimpleCommand): boolean {
  return program === "man" || args.includes("--help") || (args[0] === "help" && HAS_SUBCOMMANDS.has(program));
}

function isSearch(command: SimpleCommand): boolean {
  return SEARCHES.has(command.program) || (command.program === "git" && findSubcommand(command) === "grep");
}

/** Such as `diff a b`, `git show`, `git log -p` and `gh pr diff`. */
function isDiff(command: SimpleCommand): boolean {
  const { program, args } = command;
  const subcommand = program === "git" ? findSubcommand(command) : undefined;
  const isPatchLog = subcommand === "log" && args.some((arg) => arg === "-p" || arg === "--patch");
  return [program, subcommand, ...args.slice(0, 2)].includes("diff") || subcommand === "show" || isPatchLog;
}

function printsWrittenFile(command: SimpleCommand): boolean {
  const files = command.args.filter((arg) => /\.\w+$/.test(arg));
  return readsText(command) && !isSearch(command) && files.some((file) => !NOT_WRITTEN_BY_HAND.test(file));
}

/** The first word that is neither a flag nor the value of `-C` or `-c`: `log` in `git -C app log`. */
function findSubcommand({ args }: SimpleCommand): string | undefined {
  return args.find((arg, index) => !arg.startsWith("-") && !/^-[Cc]$/.test(args[index - 1] ?? ""));
}

function startsWithWords({ program, args }: SimpleCommand, entry: string): boolean {
  const [name = "", ...words] = entry.trim().split(/\s+/);
  return name !== "" && name.split("/").at(-1) === program && words.every((word, index) => args[index] === word);
}

/** Such as `make` or `git status`. */
function makeLabel(command: SimpleCommand | undefined): string {
  if (!command) return "";
  const [word = ""] = command.args;
  return HAS_SUBCOMMANDS.has(command.program) && /^[a-z]{1,12}$/.test(word)
    ? `${command.program} ${word}`
    : command.program;
}
