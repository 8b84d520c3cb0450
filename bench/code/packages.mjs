// The published packages that the code benchmarks read. Run this file to fetch and list them.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const CACHE = join(tmpdir(), "pith-bench-packages");

const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
const archiveIn = (folder) => readdirSync(folder).find((file) => /\.(?:tgz|whl|jar)$/.test(file));

function unzip(work, archive) {
  run(work, "unzip", "-q", archive, "-d", "unpacked");
  return join(work, "unpacked");
}

// Each client fetches into `work`, and returns the package's root. Only `sdist` may run any of the package's code.
function npm(work, id, version) {
  run(work, "npm", "pack", "--ignore-scripts", `${id}@${version}`);
  run(work, "tar", "xzf", archiveIn(work));
  return join(work, "package");
}

function pip(work, id, version) {
  run(work, "python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", `${id}==${version}`);
  return unzip(work, archiveIn(work));
}

/** A source distribution, since a wheel has no tests. */
function sdist(work, id, version) {
  run(work, "python3", "-m", "pip", "download", "--no-deps", "--no-binary", id, `${id}==${version}`);
  run(work, "tar", "xzf", readdirSync(work)[0]);
  return join(work, `${id}-${version}`);
}

function go(work, id, version) {
  const { Zip } = JSON.parse(run(work, "go", "mod", "download", "-json", `${id}@${version}`));
  return join(unzip(work, Zip), `${id}@${version}`);
}

function cargo(work, id, version) {
  const manifest = `[package]\nname = "fetch"\n[lib]\npath = "lib.rs"\n[dependencies]\n${id} = "=${version}"\n`;
  writeFileSync(join(work, "Cargo.toml"), manifest);
  const crates = JSON.parse(run(work, "cargo", "metadata", "--format-version=1")).packages;
  cpSync(dirname(crates.find(({ name }) => name === id).manifest_path), join(work, "crate"), { recursive: true });
  return join(work, "crate");
}

function maven(work, id, version) {
  const copy = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";
  run(work, "mvn", "-q", "-B", copy, `-Dartifact=${id}:${version}:jar:sources`, "-DoutputDirectory=.");
  return unzip(work, archiveIn(work));
}

/** Name, language, client, the registry's name for it, version, and the folder to keep. */
const PINNED = [
  ["rxjs", "typescript", npm, "rxjs", "7.8.1", "src"],
  ["prosemirror-view", "typescript", npm, "prosemirror-view", "1.37.1", "src"],
  ["effect", "typescript", npm, "effect", "3.10.0", "src"],
  ["eslint", "javascript", npm, "eslint", "8.57.1", "lib"],
  ["webpack", "javascript", npm, "webpack", "5.97.1", "lib"],
  ["django", "python", pip, "Django", "4.2.16", "."],
  ["rich", "python", pip, "rich", "13.9.4", "."],
  ["cobra", "go", go, "github.com/spf13/cobra", "v1.8.1", "."],
  ["x-net", "go", go, "golang.org/x/net", "v0.33.0", "."],
  ["tokio", "rust", cargo, "tokio", "1.42.0", "."],
  ["regex-automata", "rust", cargo, "regex-automata", "0.4.9", "."],
  ["commons-lang", "java", maven, "org.apache.commons:commons-lang3", "3.17.0", "."],
  ["guava", "java", maven, "com.google.guava:guava", "33.4.0-jre", "."],
  ["lua", "c", cargo, "lua-src", "547.0.0", "lua-5.4.7"],
  ["libgit2", "c", cargo, "libgit2-sys", "0.17.0", "libgit2/src"],
  ["leveldb", "cpp", npm, "classic-level", "1.4.1", "deps/leveldb"],
  ["re2", "cpp", npm, "re2", "1.21.4", "vendor/re2"],
  ["react-native-windows", "csharp", npm, "react-native-windows", "0.57.2", "ReactWindows"],
];

/** For reports only: nothing is tuned on these. */
const UNSEEN = [
  ["mobx", "typescript", npm, "mobx", "6.13.5", "src"],
  ["mongoose", "javascript", npm, "mongoose", "8.9.2", "lib"],
  ["fastify", "javascript", npm, "fastify", "5.2.0", "lib"],
  ["undici", "javascript", npm, "undici", "7.2.0", "lib"],
  ["sympy", "python", pip, "sympy", "1.13.3", "sympy/core"],
  ["gin", "go", go, "github.com/gin-gonic/gin", "v1.10.0", "."],
  ["syn", "rust", cargo, "syn", "2.0.90", "src"],
  ["jackson-core", "java", maven, "com.fasterxml.jackson.core:jackson-core", "2.18.2", "."],
  ["curl", "c", cargo, "curl-sys", "0.4.78", "curl/lib"],
  ["protobuf", "cpp", cargo, "protobuf-src", "1.1.0", "protobuf/src/google/protobuf/util"],
  ["code-push", "csharp", npm, "react-native-code-push", "8.3.1", "windows-legacy"],
];

/** For renames: the compiler or the project's own tests can check each. */
const CHECKABLE = [
  ...[...PINNED, ...UNSEEN].filter(([name]) => ["rxjs", "mobx", "cobra", "gin"].includes(name)),
  ["query-core", "typescript", npm, "@tanstack/query-core", "5.62.7", "src"],
  ["prosemirror-model", "typescript", npm, "prosemirror-model", "1.24.1", "src"],
  ["click", "python", sdist, "click", "8.1.8", "."],
  ["jinja2", "python", sdist, "jinja2", "3.1.5", "."],
  ["marshmallow", "python", sdist, "marshmallow", "3.23.2", "."],
  ["sqlparse", "python", sdist, "sqlparse", "0.5.3", "."],
  ["chi", "go", go, "github.com/go-chi/chi/v5", "v5.2.3", "."],
  ["logrus", "go", go, "github.com/sirupsen/logrus", "v1.9.3", "."],
  ["immer", "typescript", npm, "immer", "10.1.1", "src"],
  ["table-core", "typescript", npm, "@tanstack/table-core", "8.20.5", "src"],
  ["tomlkit", "python", sdist, "tomlkit", "0.13.2", "."],
  ["h11", "python", sdist, "h11", "0.14.0", "."],
  ["bbolt", "go", go, "go.etcd.io/bbolt", "v1.3.11", "."],
  ["urfave-cli", "go", go, "github.com/urfave/cli/v2", "v2.27.5", "."],
  ["redux", "typescript", npm, "redux", "5.0.1", "src"],
  ["zod", "typescript", npm, "zod", "3.25.76", "src/v3"],
  ["mistune", "python", sdist, "mistune", "3.0.2", "."],
  ["parso", "python", sdist, "parso", "0.8.4", "."],
  ["pflag", "go", go, "github.com/spf13/pflag", "v1.0.6", "."],
  ["goldmark", "go", go, "github.com/yuin/goldmark", "v1.7.8", "."],
  ["trpc", "typescript", npm, "@trpc/server", "10.45.2", "src"],
  ["prosemirror-transform", "typescript", npm, "prosemirror-transform", "1.10.2", "src"],
  ["cachetools", "python", sdist, "cachetools", "5.5.0", "."],
  ["pycparser", "python", sdist, "pycparser", "2.22", "."],
  ["websocket", "go", go, "github.com/gorilla/websocket", "v1.5.3", "."],
  ["toml", "go", go, "github.com/BurntSushi/toml", "v1.4.0", "."],
  ["virtual-core", "typescript", npm, "@tanstack/virtual-core", "3.11.2", "src"],
  ["prosemirror-state", "typescript", npm, "prosemirror-state", "1.4.3", "src"],
  ["markdown", "python", sdist, "markdown", "3.7", "."],
  ["voluptuous", "python", sdist, "voluptuous", "0.15.2", "."],
  ["mux", "go", go, "github.com/gorilla/mux", "v1.8.1", "."],
  ["jwt", "go", go, "github.com/golang-jwt/jwt/v5", "v5.2.1", "."],
];

function fetched([name, language, client, id, version, kept]) {
  const folder = join(CACHE, `${name}-${version}`);
  if (existsSync(folder)) return { name, language, folder };
  mkdirSync(CACHE, { recursive: true });
  const work = mkdtempSync(join(CACHE, ".fetching-"));
  try {
    renameSync(join(client(work, id, version), kept), folder);
  } catch (error) {
    // Another run may have put the same package there first.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  return { name, language, folder };
}

function chosen(list, wanted) {
  const isWanted = ([name, language]) => wanted.length === 0 || wanted.includes(name) || wanted.includes(language);
  return list.filter(isWanted).map(fetched);
}

/** `{ name, language, folder }` of all, or of the given names or languages. Copy a folder to change it. */
export const packages = (...wanted) => chosen(PINNED, wanted);
export const unseenPackages = (...wanted) => chosen(UNSEEN, wanted);
export const checkablePackages = (...wanted) => chosen(CHECKABLE, wanted);
export const otherVersion = (name, version) => fetched(PINNED.find((row) => row[0] === name).with(4, version));

if (process.argv[1] === fileURLToPath(import.meta.url)) console.table(packages(...process.argv.slice(2)));
