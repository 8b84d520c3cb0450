// Renames a seeded sample of real symbols with no language server, and asks each project's compiler or tests.
// Usage: node bench/edit/renames.mjs [--each N] [--seed N] [--unchecked] [PROJECT...]
// It needs Go, and Python with pytest, markupsafe, trio, pytz, simplejson and PyYAML.
// `--unchecked` only prints what each rename left.

import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../../scripts/root.mjs";
import { checkablePackages } from "../code/packages.mjs";
import { scratchEnv, scratchFolder } from "../scratch.mjs";
import { loadSource } from "../source.mjs";
import { seeded } from "./drift.mjs";

const options = {
  each: { type: "string", default: "17" },
  seed: { type: "string", default: "1" },
  unchecked: { type: "boolean" },
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const { openIndex, editFiles } = await loadSource(["code/index/index", "code/edit/edit"], { asCommand: true });
const run = (cwd, [program, ...args], env) =>
  spawnSync(program, args, { cwd, encoding: "utf8", env: { ...process.env, ...env }, maxBuffer: 2 ** 28 });

const TSCONFIG = { compilerOptions: { strict: true, noEmit: true, target: "esnext", module: "preserve", types: [] } };

const NONE_PASSED = "no test passed";

/** Each gives the faults that it finds. A project may have some before any rename. */
const CHECKS = {
  typescript: (cwd) => run(cwd, [join(root, "node_modules/.bin/tsc")]).stdout.match(/^\S+\(\d+(?=,\d+\): error)/gm),
  go: (cwd) => run(cwd, ["go", "vet", "-tests", "./..."]).stderr.match(/\S+\.go:\d+/g),
  python(cwd) {
    const flags = ["-q", "--tb=no", "-p", "no:cacheprovider", "--continue-on-collection-errors"];
    const { stdout } = run(cwd, ["python3", "-B", "-m", "pytest", ...flags], { PYTHONPATH: join(cwd, "src") });
    return [...(stdout.match(/^(?:FAILED|ERROR) \S+/gm) ?? []), ...(/\d+ passed/.test(stdout) ? [] : [NONE_PASSED])];
  },
};

/** Any kind of symbol outside the tests, but for those that the language calls by name. */
function drawSymbols(index, language) {
  const all = index.files
    .filter(
      (file) => index.parsed(file).language === language && !/(?:^|\/)(?:tests?|docs|examples)\/|_test\.go$/.test(file),
    )
    .flatMap((file) => index.parsed(file).symbols.map((symbol) => ({ file, ...symbol })))
    .filter(
      ({ name, kind }) => kind !== "test" && /^(?!__\w+__$|(?:constructor|default|new|init|main)$)\w+$/.test(name),
    );
  const random = seeded(Number(values.seed));
  return Array.from({ length: Number(values.each) }, () => all.splice(random(all.length), 1)[0]);
}

/** The other symbols that have the new name now. Overrides should be among them, and namesakes must not. */
async function listRenamedBeside(context, name, chosen) {
  const definitions = (await openIndex(context)).definitions(name);
  const isChosen = ({ file, symbol }) => file === chosen.file && `${symbol.owners}` === `${chosen.owners}`;
  return definitions.filter((each) => !isChosen(each)).map(({ file, symbol }) => `${file}#${symbol.owners.join(".")}`);
}

/** Only the first is complete: it passes, and nothing is listed. */
const OUTCOMES = ["complete", "passes, with a list", "mended by its list", "fails, with a list", "fails", "refused"];

const counts = {};
for (const { name: project, language, folder } of checkablePackages(...positionals)) {
  const cwd = join(scratchFolder(), project);
  cpSync(folder, cwd, { recursive: true });
  run(cwd, ["chmod", "-R", "u+w", "."]);
  run(cwd, ["git", "init", "-q"]);
  if (language === "typescript") writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify(TSCONFIG));
  const context = { cwd, env: scratchEnv(), warn() {} };
  const check = () => (values.unchecked ? [] : (CHECKS[language](cwd) ?? []));
  const known = new Set(check());
  if (known.has(NONE_PASSED)) throw new Error(`no test of ${project} passes here, so none could tell of a bad rename`);
  console.log(`${project}: ${known.size} faults before any rename`);
  const count = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0]));
  counts[project] = count;
  for (const chosen of drawSymbols(await openIndex(context), language)) {
    const { file, owners, name, kind } = chosen;
    const [symbol, rename] = [[...owners, name].join("."), `${name}Anew`];
    const { status, receipt, left, text } = await editFiles({ edits: [{ file, symbol, rename }] }, context);
    const faults = status === "applied" ? check().filter((fault) => !known.has(fault)) : [];
    const beside = await listRenamedBeside(context, rename, chosen);
    let outcome = status !== "applied" ? "refused" : left.length === 0 ? "complete" : "passes, with a list";
    if (faults.length > 0 && left.length === 0) outcome = "fails";
    else if (faults.length > 0) {
      // The list is surely whole if replacing the name on its lines mends the project. Otherwise it must be read.
      const saved = new Map(left.map((place) => [join(cwd, place.file), readFileSync(join(cwd, place.file), "utf8")]));
      for (const place of left) {
        const lines = readFileSync(join(cwd, place.file), "utf8").split("\n");
        lines[place.line - 1] = lines[place.line - 1].replace(new RegExp(`\\b${name}\\b`, "g"), rename);
        writeFileSync(join(cwd, place.file), lines.join("\n"));
      }
      outcome = check().every((fault) => known.has(fault)) ? "mended by its list" : "fails, with a list";
      for (const [path, content] of saved) writeFileSync(path, content);
    }
    count[outcome]++;
    if (outcome !== "complete" || beside.length > 0) {
      console.log(`${outcome}: ${kind} ${file}#${symbol}${beside.length > 0 ? `, with ${beside.join(" ")}` : ""}`);
      const said = text.split("\n").filter((line) => /^edits\[|^if |:\d+ \(/.test(line));
      for (const line of [...said.slice(0, 8), ...faults.slice(0, 3)]) console.log(`    ${line}`);
    }
    if (receipt) await editFiles({ undo: receipt }, context);
  }
}
const sumOf = (outcome) => Object.values(counts).reduce((sum, count) => sum + count[outcome], 0);
console.table({ ...counts, all: Object.fromEntries(OUTCOMES.map((outcome) => [outcome, sumOf(outcome)])) });
