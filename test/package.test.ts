import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./support/sandbox";

const read = (file: string) => readFileSync(join(ROOT, file), "utf8");

test("nothing that a user installs has an install script", () => {
  const packages: Record<string, { dev?: true; hasInstallScript?: true }> = JSON.parse(
    read("package-lock.json"),
  ).packages;
  const installed = Object.entries(packages).filter(([, { dev }]) => !dev);
  expect(installed.map(([path]) => path)).toContain("node_modules/valibot");
  expect(installed.filter(([, { hasInstallScript }]) => hasInstallScript)).toEqual([]);
  expect(Object.keys(JSON.parse(read("package.json")).scripts).filter((name) => /install$/.test(name))).toEqual([]);
});

test("the notices hold what is bundled, what that depends on, and every grammar", () => {
  const notices = read("dist/THIRD-PARTY-NOTICES.txt");
  const titles = Array.from(notices.matchAll(/^={80}\n(.+?)(?: \d.*)?$/gm), ([, title]) => title);
  const grammars = readdirSync(join(ROOT, "languages")).map((name) => `The grammar of ${name}`);
  const packages = [
    "jq-wasm",
    "js-pixel-fonts",
    "web-tree-sitter",
    "@jitl/quickjs-wasmfile-release-sync",
    "agent-base",
  ];
  expect(titles).toEqual(expect.arrayContaining([...packages, ...grammars]));
  expect(titles).not.toContain("vitest");
});

test("every notice has the terms of its licence under its title", () => {
  const [, ...notices] = read("dist/THIRD-PARTY-NOTICES.txt").split(/^={80}\n/m);
  const grant = /permission is hereby granted|permission to use|redistribution and use|apache license|public domain/i;
  expect(notices.length).toBeGreaterThan(readdirSync(join(ROOT, "languages")).length);
  expect(notices.filter((notice) => !grant.test(notice)).map((notice) => notice.split("\n")[0])).toEqual([]);
  const grammars = notices.filter((notice) => /^The grammar of.*Permission is hereby/s.test(notice));
  expect(grammars).not.toEqual([]);
  expect(grammars.filter((notice) => !/^The grammar of .+\n\nCopyright .+\n\n/.test(notice))).toEqual([]);
});

test("the notices hold what packages compile or bundle into themselves", () => {
  const notices = read("dist/THIRD-PARTY-NOTICES.txt");
  const licences = readdirSync(join(ROOT, "scripts/licences"));
  expect(licences).toContain("jq.txt");
  expect(licences.filter((file) => !notices.includes(read(`scripts/licences/${file}`).trim()))).toEqual([]);
  const parts = ["Oniguruma", "ICU", "musl", "Emscripten"];
  expect(parts.filter((part) => !new RegExp(`^={80}\\n${part}\\b`, "m").test(notices))).toEqual([]);
  const jq = JSON.parse(read("package.json")).devDependencies["jq-wasm"].split("-jq-")[1];
  expect(notices).toContain(`jq ${jq}, inside jq-wasm`);

  const folder = "node_modules/@modelcontextprotocol/server/dist";
  const files = readdirSync(join(ROOT, folder)).filter((file) => file.endsWith(".mjs"));
  // Names with a scope are its validator for edge runtimes, which pith does not bundle.
  const inlined = files.flatMap((file) => read(`${folder}/${file}`).match(/(?<=#region \S+\/\.pnpm\/)[\w-]+/g) ?? []);
  expect(inlined).toContain("ajv");
  expect(inlined.filter((name) => !new RegExp(`^${name}( [\\d.]+)?, inside`, "m").test(notices))).toEqual([]);
});
