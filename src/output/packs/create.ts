// `pith pack new`: writes a guessed pack, with the output that it was guessed from as its first fixture.

import { appendFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Stream } from "../../digest/stream";
import { checkPath } from "../../hosts/permissions/guard";
import type { Env } from "../../system/env";
import { findAbove } from "../../system/paths";
import { ownFolder, trust } from "../../system/trust";
import type { ByteSource } from "../../text/bytes";
import { PithError } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import { redactedChunks } from "../../text/redact";
import { PACK_FILE, PROJECT_PACKS } from "./find";
import { guessPack, type PackGuess } from "./guess";
import { PACK_NAME, teachableShapes } from "./schema";

export interface NewPack {
  readonly name: string;
  readonly shape?: string;
  readonly exit?: number;
  readonly project?: boolean;
}

export interface PackNewResult {
  readonly name: string;
  readonly shape: string;
  /** Of the `pack.toml`. */
  readonly path: string;
  /** The folder of its first fixture. */
  readonly fixture: string;
  /** How many credentials were masked in the fixture. */
  readonly masked: number;
}

/** Writes the pack among the user's own, or in the project, where it is trusted at once. */
export function createPack(request: NewPack, source: ByteSource, env: Env, cwd: string): PackNewResult {
  const { name, shape, project } = request;
  const shapes = [...teachableShapes().keys()];
  if (!PACK_NAME.test(name)) throw new PithError("usage", "NAME may hold only letters, digits and ._+-, as in acme-ci");
  if (shape !== undefined && !shapes.includes(shape)) {
    throw new PithError("usage", `no pack can teach the shape ${shape}; ${suggestNames(shape, shapes)}`);
  }
  const folder = join(project ? findProjectPacks(cwd) : join(ownFolder(env), "packs"), name);
  if (existsSync(folder)) throw new PithError("refused", `${folder} exists; edit it, or choose another name`);
  const lines = new Stream(source).lines().map(({ text }) => text);
  if (!lines.some((line) => line.trim())) throw new PithError("refused", "that output is empty; name another handle");

  const guess = guessPack(name, lines, shape);
  const path = join(folder, PACK_FILE);
  const fixture = join(folder, "example");
  const outputFile = join(fixture, "stdout");
  const caseFile = join(fixture, "case.json");
  for (const file of [path, outputFile, caseFile]) checkPath(file, "write", { env, cwd });
  // Output is private in the store, and stays so in the user's own folder.
  mkdirSync(fixture, { recursive: true, mode: project ? undefined : 0o700 });
  let masked = 0;
  for (const { bytes, masks } of redactedChunks(source)) {
    appendFileSync(outputFile, bytes);
    masked += masks;
  }
  writeFileSync(caseFile, formatCaseFile(request, guess));
  const text = Buffer.from(formatPackFile(name, guess));
  writeFileSync(path, text);
  if (project) trust(env, path, text);
  return { name, shape: guess.shape, path, fixture, masked };
}

/** The folder for the project's packs: the one that exists, or else a new one at the project's root. */
function findProjectPacks(cwd: string): string {
  const marker = findAbove(cwd, ".pith") ?? findAbove(cwd, ".git");
  return findAbove(cwd, PROJECT_PACKS) ?? join(marker ? dirname(marker) : cwd, PROJECT_PACKS);
}

/** The `pack.toml`, with every role of its shape explained. A role without patterns is commented out. */
function formatPackFile(name: string, { shape, detect, lines }: PackGuess): string {
  const shapes = teachableShapes();
  const list = (texts: readonly string[] = []) => {
    const quoted = texts.map((text) => (text.includes("'") ? JSON.stringify(text) : `'${text}'`));
    return quoted.length > 1 ? `[\n${quoted.map((text) => `  ${text},\n`).join("")}]` : `[${quoted.join("")}]`;
  };
  const roles = Object.entries(shapes.get(shape) ?? {}).map(
    ([role, meaning]) => `\n# ${meaning}\n${lines[role]?.length ? "" : "# "}${role} = ${list(lines[role])}\n`,
  );
  return `# A first guess. Correct it, and check it with: pith pack test ${name} --show
name = "${name}"

# One of ${[...shapes.keys()].join(", ")}. Each has roles of its own.
shape = "${shape}"

# The pack applies to output that holds one of these plain texts. Choose what this tool always prints, and no other.
detect = ${list(detect)}

# JavaScript regular expressions, each tried on one line, without its colours.
[lines]
${roles.join("")}`;
}

function formatCaseFile({ name, exit }: NewPack, { shape, facts, failed }: PackGuess): string {
  const needles = facts.map(({ question, answer }) => ({ kind: "must", question, answer: [answer] }));
  const origin = "pith pack new, which guessed the facts";
  return `${JSON.stringify({ family: shape, argv: [name], exit: exit ?? Number(failed), origin, needles }, null, 2)}\n`;
}
