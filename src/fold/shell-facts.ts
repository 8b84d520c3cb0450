// What a shell line did, as far as its words tell: whether it only looked, ran a check or had an effect, and which
// files it printed or may have changed. A program that is not known here is taken to have changed anything.

import { type SimpleCommand, simpleCommands } from "../text/shell";

export interface CommandFacts {
  /** A `check` builds, tests or lints. An `effect` is anything that is not known to be one of the other two. */
  readonly role: "look" | "check" | "effect";
  /** The checks that it ran, without what it did with their output. It may have had effects too. */
  readonly check?: string;
  /** The files that it may have changed, or `all`. */
  readonly changes: readonly string[] | "all";
  /** Its whole output is these files' text, one after another. */
  readonly prints: readonly PrintedFile[];
  /** The folder that it changed to last. */
  readonly folder?: string;
}

export interface PrintedFile {
  readonly path: string;
  readonly firstLine: number;
  /** Absent if it was printed to its end. */
  readonly lastLine?: number;
}

/** Makes a pattern for a command that begins with one of these words. A dot in a word stands for a space. */
const oneOf = (names: string) => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})(?: |$)`);

/** Commands that only look. */
const LOOKS = oneOf(`
  cat head tail nl less ls tree pwd cd pushd popd echo printf true false : test \\[ wc sort uniq cut tr column paste
  grep egrep rg ag fd find sed awk jq yq diff cmp comm stat file du df which type whoami id uname date ps pgrep lsof
  basename dirname realpath readlink xxd od hexdump strings sha256sum shasum md5sum seq sleep set read printenv
  hostname nproc free uptime
  git.(?:status|diff|log|show|blame|grep|ls-files|ls-tree|ls-remote|rev-parse|rev-list|cat-file|describe|shortlog)
  git.(?:merge-base|for-each-ref|show-ref|check-ignore|stash.(?:list|show)|worktree.list|config.--(?:get|list))
  git.(?:branch|tag).(?:-l|--list|--contains|--merged|--points-at) git.remote.(?:get-url|show)
  git.(?:branch(?:.-[arv]+|.--show-current)*|tag(?:.--sort=\\S+)?|remote(?:.-v)?|reflog(?:.show|.-\\d+)*)$
  gh.\\w+.(?:view|list|diff|checks|status|watch) gh.search go.(?:doc|env|list|version) npm.(?:ls|view)
  docker.(?:ps|logs|images|inspect) kubectl.(?:get|describe|logs) pith.(?:get|read|outline|find|ask|map|graph|fold)`);
/** Verbs with which any program only looks, as in `helm list`. */
const LOOKING_WORD =
  /^\S+ (?:status|list|ls|show|view|logs?|help|search|info|capture(?:-pane)?)(?: |$)|^\S+ version$| --(?:help|version)$/;
/** A request that sends nothing, and so only looks. */
const PLAIN_REQUEST =
  /^(?:curl(?!.* (?:-[a-zA-Z]*[XdFToO]|--(?:request|data|json|form|upload|output|remote-name)))|gh api(?!.* (?:-[XfF]|--(?:method|field|raw-field|input)))) /;
/** Flags with which a program that looks or checks writes instead. */
const WRITES =
  /^(?:sed|yq|awk) (?:.* )?(?:-[a-zA-Z]*i|--in-place)|^sort (?:.* )?-o|^find .* -(?:delete|exec|ok|fprint)|^fd (?:.* )?(?:-[xX]|--exec)|^awk .*(?:>\s*"|system\()| --(?:fix|write|update\w*|apply)\b|[:-]fix\b|^(?:jest|vitest|npm|pnpm|yarn|bun) (?:.* )?-u\b/;
/** Tasks that check and also do more, such as `build:deploy` and `make test install`. */
const DOES_MORE =
  /(?:^\S+[:_-]|^(?:make|just|task|mvn|gradlew?) (?:.* )?)(?:deploy|publish|release|install|push|format|fmt|clean|gen)/;
const RUNNER = /^(?:(?:npm|pnpm|yarn|bun|deno|mise|uv|poetry|bundle|turbo)(?: (?:run|exec|x))?|bunx|python3? -m) /;
const CHECKS = oneOf(`
  (?:(?:make|just|task|go|cargo|mvn|gradlew?|dotnet|swift|mix).)?(?:test|lint|build|check|typecheck|vet|clippy|verify)[\\w:-]*
  pytest jest vitest mocha tsc eslint mypy pyright ruff.check biome.(?:check|lint|ci) golangci-lint.run rspec ctest
  phpunit unittest node.--test gofmt.-[ld] prettier.--check shellcheck`);
/** Effects that leave the project's files alone. */
const SPARES_FILES = oneOf(`
  git.(?:add|commit|push|fetch|tag|branch|remote|config|init|worktree|checkout.-b.\\S+$|switch.-c.\\S+$)
  gh.(?!pr.(?:checkout|merge)|repo.(?:sync|clone)|\\w+.download)\\w+ mkdir mktemp kill pkill chmod`);
/** Effects that change only the files that they name. */
const CHANGES_NAMED = oneOf("rm mv cp touch tee ln sed perl.-\\w*i\\w* gofmt goimports prettier black rustfmt");
const SUBSTITUTION = /\$\(([^()]*)|`([^`]*)`/g;
const LINE_RANGE = /^(\d+),(\d+|\$)p$/;

/** Reads a shell line, with what its substitutions run. */
export function commandFacts(line: string): CommandFacts {
  const commands = simpleCommands(line).filter(({ program, writes }) => program !== "" || writes);
  const words = commands.flatMap(({ args, assignments }) => [...args, ...assignments]);
  // What follows `<<` in a word is a here-document's text, as in a commit message.
  const inner = words.flatMap((word) => [...(word.split("<<", 1)[0] ?? "").matchAll(SUBSTITUTION)]);
  const all = [...commands, ...inner.flatMap(([, plain, quoted]) => simpleCommands(plain ?? quoted ?? ""))];
  const roles = all.map(classifyCommand);
  const changed = all.map((command, at) => (roles[at] === "effect" ? changedBy(command) : []));
  // Names are sure only if the line spells them, and if no `cd` but the first can have changed what they mean.
  const movesLater = commands.some(({ program }, at) => at > 0 && /^(?:cd|pushd|popd)$/.test(program));
  const areNamesSure = !movesLater && !line.includes("xargs");
  const isAnyChanged =
    changed.includes("all") || (!areNamesSure && changed.flat().some((path) => !path.startsWith("/")));
  return {
    role: roles.includes("effect") ? "effect" : roles.includes("check") ? "check" : "look",
    check: all.flatMap((command, at) => (roles[at] === "check" ? spellCommand(command) : [])).join(" && ") || undefined,
    changes: isAnyChanged ? "all" : changed.flat(),
    prints: printedFiles(commands),
    folder: commands.findLast(({ program }) => program === "cd")?.args[0],
  };
}

/** The command's words, without the options that git takes before its verb. */
function spellCommand({ program, args }: SimpleCommand): string {
  const text = [program, ...args.slice(0, 40).map((arg) => arg.slice(0, 200))].join(" ");
  return program === "git" ? text.replace(/^git(?: -[Cc] \S+| --no-pager)+/, "git") : text;
}

function classifyCommand(command: SimpleCommand): CommandFacts["role"] {
  const text = spellCommand(command);
  if (command.writes || WRITES.test(text)) return "effect";
  if (/^gh run view .*--log-failed/.test(text)) return "check";
  if (command.program === "" || LOOKS.test(text)) return "look";
  // To `rm` or `mkdir`, such a word is a name.
  const takesNames = CHANGES_NAMED.test(text) || SPARES_FILES.test(text);
  if (!takesNames && (LOOKING_WORD.test(text) || PLAIN_REQUEST.test(text))) return "look";
  const task = text.replace(RUNNER, "");
  return CHECKS.test(task) && !DOES_MORE.test(task) ? "check" : "effect";
}

/** The files that one command may have changed: those that it names, where that is sure, or else `all`. */
function changedBy(command: SimpleCommand): readonly string[] | "all" {
  const { args, writes = [] } = command;
  const text = spellCommand(command);
  if (writes.some(isVague)) return "all";
  if (classifyCommand({ ...command, writes: undefined }) !== "effect" || SPARES_FILES.test(text)) return writes;
  const named = args.filter((arg) => !arg.startsWith("-"));
  // Unless a flag holds it, the first word of sed and perl is a script.
  const files = /^(?:sed|perl) (?!.*--expression=)/.test(text) ? named.slice(1) : named;
  return CHANGES_NAMED.test(text) && files.length > 0 && !files.some(isVague) ? [...writes, ...files] : "all";
}

const isVague = (path: string) => /[*?$`{~]/.test(path);

/** Reads `cat a.ts`, `sed -n 10,40p a.ts && sed -n 1,9p b.ts`, `head -n 20 a.ts` and `nl -ba a.ts | sed -n 10,40p`. */
function printedFiles(commands: readonly SimpleCommand[]): PrintedFile[] {
  const printed: PrintedFile[] = [];
  let piped: string | undefined;
  for (const command of commands) {
    const { program, args, isVisible, writes } = command;
    if (program === "cd" && command === commands[0]) continue;
    const words = args.filter((arg) => !/^-(?:n|ba)$/.test(arg));
    const range = printedRange(program, words[0] ?? "");
    const paths = program === "cat" || program === "nl" ? words : [piped ?? [], ...words.slice(1)].flat();
    const [path] = paths;
    if (!range || writes || path === undefined || paths.length > 1 || /^-/.test(path) || isVague(path)) return [];
    if (isVisible) printed.push({ path, ...range });
    else if (range.lastLine !== undefined || range.firstLine > 1) return [];
    piped = isVisible ? undefined : path;
  }
  return printed;
}

function printedRange(program: string, first: string): Omit<PrintedFile, "path"> | undefined {
  if (program === "cat" || program === "nl") return { firstLine: 1 };
  if (program === "head" && /^-?\d+$/.test(first)) return { firstLine: 1, lastLine: Math.abs(Number(first)) };
  const [, from, to] = (program === "sed" && LINE_RANGE.exec(first)) || [];
  return from ? { firstLine: Number(from), lastLine: to === "$" ? undefined : Number(to) } : undefined;
}
