// ast-grep only matches, and only in copies: it reads nothing but UTF-8, and would obey a project's sgconfig.yml.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import type { Env } from "../../../system/env";
import { dependencyFile } from "../../../system/package";
import { attempt, errorCode, PithError } from "../../../text/errors";
import { groupBy } from "../../../text/lists";
import type { Source } from "../../source";
import { type AstGrepMatch, inText, type RewriteMatch } from "./match";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
/** Outside a function, these grammars take a call for a conversion or a declaration. */
const FUNCTION_HEADS: Record<string, string> = { ".go": "func f()", ".c": "void f()", ".h": "void f()" };
const TAKES_ANY_TEXT = ["Markdown", "Yaml", "Html", "Bash"];
const CALL = /^[\w$.]+\(.*\)$/s;

/** The matches of each source that has any. */
export function matchesOf(pattern: string, sources: readonly Source[], env: Env): Map<Source, RewriteMatch[]> {
  const folder = mkdtempSync(join(tmpdir(), "pith-rewrite-"));
  try {
    writeFileSync(join(folder, "sgconfig.yml"), "ruleDirs: []\n");
    const headOf = ({ path }: Source) =>
      (CALL.test(pattern.trim()) && FUNCTION_HEADS[extname(path).toLowerCase()]) || "";
    const matches = new Map<Source, RewriteMatch[]>();
    const searches = [
      ...groupBy(
        sources.filter(({ text }) => text),
        headOf,
      ),
    ].map(([head, group], number) => {
      mkdirSync(join(folder, `${number}`));
      for (const [index, { path, text }] of group.entries()) {
        writeFileSync(join(folder, `${number}`, `${index}${extname(path).toLowerCase()}`), text);
      }
      const query = head ? [`--pattern=${head}{${pattern};}`, "--selector=call_expression"] : [`--pattern=${pattern}`];
      const search = (flag: string) => run([...query, flag, `${number}`], folder, env);
      const { found, remarks } = search("--inspect=entity");
      for (const [file, inFile] of groupBy(found, ({ file }) => file)) {
        const source = group[Number.parseInt(basename(file), 10)] as Source;
        matches.set(source, inText(inFile, source.text));
      }
      return () => faultsIn(remarks, (language) => search(`--lang=${language}`).remarks);
    });
    const faults = matches.size > 0 ? [] : searches.flatMap((faultsOfGroup) => faultsOfGroup());
    if (faults.length > 0 && faults.every(Boolean)) {
      const advice = "write one whole expression, statement or definition";
      throw new PithError("usage", `the pattern does not parse in any of the files' languages; ${advice}`);
    }
    return matches;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Whether the pattern is at fault, for each language. ast-grep tells that only when it is given the language. */
function faultsIn(remarks: string, remarksAs: (language: string) => string): boolean[] {
  const languages = [...new Set(remarks.match(/(?<=language=)\w+/g))].filter((name) => !TAKES_ANY_TEXT.includes(name));
  const faults = languages.map((language) => remarksAs(language).includes("ERROR node"));
  return remarks.includes("skipped=error") ? [true, ...faults] : faults;
}

function run(args: readonly string[], cwd: string, env: Env): { found: AstGrepMatch[]; remarks: string } {
  const all = ["run", "--json=stream", "--no-ignore=parent", "--no-ignore=vcs", ...args];
  for (const program of programs()) {
    const done = spawnSync(program, all, { cwd, env, encoding: "utf8", maxBuffer: MAX_OUTPUT_BYTES });
    if (errorCode(done.error) === "ENOBUFS") throw new PithError("refused", "too many matches; name fewer files");
    if (done.error) continue;
    // 1 is no match, and 8 a bad pattern.
    if (![0, 1, 8].includes(done.status ?? -1)) {
      const cause =
        done.signal ??
        done.stderr
          .trim()
          .split("\n")
          .findLast((line) => /^error/i.test(line));
      throw new PithError("refused", `${program} failed (${cause ?? done.status}); try another version of ast-grep`);
    }
    return { found: done.stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : [])), remarks: done.stderr };
  }
  const advice = "put ast-grep on the PATH, or install pith again with its optional dependencies";
  throw new PithError("not-found", `rewrite needs ast-grep, which was not found; ${advice}`);
}

/** Some package managers install the builds for both C libraries, of which only one starts. */
function programs(): string[] {
  const { platform, arch } = process;
  const file = platform === "win32" ? "ast-grep.exe" : "ast-grep";
  const packaged = ["", "-gnu", "-musl", "-msvc"].map((abi) => `@ast-grep/cli-${platform}-${arch}${abi}/${file}`);
  return [...packaged.flatMap((name) => attempt(() => dependencyFile(name)) ?? []), "ast-grep"];
}
