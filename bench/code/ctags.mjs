// Usage: node bench/code/ctags.mjs [--unseen] [--misses] [PACKAGE|LANGUAGE...]
// Of the functions, methods and types that Universal Ctags finds, the share that pith's outline has too.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { loadSource } from "../source.mjs";
import { packages, unseenPackages } from "./packages.mjs";

/** Ctags' name for each language, and its kinds that are functions, methods or types. */
const KINDS = {
  typescript: ["TypeScript", "function generator method class interface enum alias"],
  javascript: ["JavaScript", "function generator method getter setter class"],
  python: ["Python", "function member class"],
  go: ["Go", "func methodSpec struct interface type talias"],
  rust: ["Rust", "function method struct enum interface typedef"],
  java: ["Java", "method class interface enum annotation"],
  c: ["C,C++", "function struct union enum typedef"],
  cpp: ["C++", "function class struct union enum typedef"],
  csharp: ["C#", "method class interface struct enum"],
};

const { parseFile } = await loadSource(["code/parse/parse"], { asCommand: true });

function tagsIn({ language, folder }) {
  const [languages, kinds] = KINDS[language];
  const flags = [
    "--options=NONE",
    "-R",
    `--languages=${languages}`,
    "--output-format=json",
    "--fields=+n",
    "--sort=no",
  ];
  const lines = execFileSync("ctags", flags, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 30 });
  const tags = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  // Ctags invents names for what has none.
  return tags.filter(
    ({ kind, name }) => kinds.split(" ").includes(kind) && !/^(?:__anon|Anonymous[CF]|anonFunc)/.test(name),
  );
}

/** Ctags calls every object literal a class, and every `import { type X }` an alias. */
function isMistaken({ kind, path }, line) {
  if (kind === "class" && path.endsWith(".js")) return !/\b(?:class|function)\b/.test(line);
  return kind === "alias" && /^\s*import\b/.test(line);
}

const bare = (name) => name.replace(/\s/g, "").replace(/^operator|^~|^#/, "");

function isSame(tag, { kind, name, firstLine, lastLine }) {
  if (tag.line < firstLine || tag.line > lastLine) return false;
  // Ctags names a GoogleTest case for its macro, and puts an interface before a C# method that implements it.
  if (kind === "test" && tag.name.includes("TEST")) return true;
  return bare(name) === bare(tag.name) || tag.name.endsWith(`.${name}`);
}

async function measure(each, onMiss) {
  const files = new Map();
  const counts = { tags: 0, mistaken: 0, found: 0 };
  for (const tag of tagsIn(each)) {
    if (!files.has(tag.path)) {
      const text = readFileSync(join(each.folder, tag.path), "utf8");
      files.set(tag.path, { lines: text.split("\n"), ...(await parseFile(tag.path, text)) });
    }
    const { symbols = [], lines } = files.get(tag.path);
    const line = lines[tag.line - 1];
    counts.tags++;
    if (isMistaken(tag, line)) counts.mistaken++;
    else if (symbols.some((symbol) => isSame(tag, symbol))) counts.found++;
    else onMiss(`${each.name} ${tag.path}:${tag.line} ${tag.kind} ${tag.name} | ${line.trim()}`);
  }
  const partial = [...files.values()].filter(({ isPartial }) => isPartial).length;
  const percent = Number(((100 * counts.found) / (counts.tags - counts.mistaken)).toFixed(1));
  return { package: each.name, language: each.language, files: files.size, partial, ...counts, percent };
}

const options = { misses: { type: "boolean" }, unseen: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const rows = [];
for (const each of (values.unseen ? unseenPackages : packages)(...positionals)) {
  rows.push(await measure(each, values.misses ? console.log : () => {}));
}
console.table(rows);
