import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { intentOf } from "../../src/capture/intent";
import { digestStreams } from "../../src/digest/digest";
import { bufferSource } from "../../src/text/bytes";
import { ROOT } from "../support/sandbox";

// Every recorded output: the benchmark's, the shapes' own, and the fixtures of the packs.
const folders = ["bench/cases", "test/cases", "packs"]
  .filter((top) => existsSync(join(ROOT, top)))
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((path) => join(top, path)))
  .filter((path) => path.endsWith("case.json"))
  .map(dirname)
  // A pack's fixture may be a link to a case of the benchmark.
  .filter((folder) => !lstatSync(join(ROOT, folder)).isSymbolicLink());

const flat = (text) => stripVTControlCharacters(text).replace(/\s+/g, " ");
const read = (path) => (existsSync(join(ROOT, path)) ? readFileSync(join(ROOT, path), "utf8") : "");

/** What the caller of `pith run` would see. */
function shown({ argv, exit }, streams) {
  const size = flat(streams.join("")).length;
  const askedFor = size <= 30_000 ? intentOf(argv, []).askedShapes : [];
  const inputs = streams.map((text) => ({ source: bufferSource(Buffer.from(text)), address: () => "0123456789" }));
  const outcomes = digestStreams(inputs, { budget: 2500, failed: exit !== 0, askedFor });
  return flat(outcomes.map((outcome, index) => outcome.text ?? streams[index]).join(""));
}

describe.each(folders)("%s", (folder) => {
  const recording = JSON.parse(read(join(folder, "case.json")));
  const [stdout, stderr] = ["stdout", "stderr"].map((name) => read(join(folder, name)));
  const facts = recording.needles.filter(({ kind }) => kind === "must").flatMap(({ answer }) => answer);

  test.each([
    ["as recorded", [stdout, stderr]],
    ["on one stream", [stdout + stderr]],
    ["with CRLF", [stdout, stderr].map((text) => text.replaceAll("\n", "\r\n"))],
    ["in colour", [stdout, stderr].map((text) => text.replace(/[^\r\n]+/g, "\x1b[33m$&\x1b[0m"))],
  ])("keeps its facts %s", (_, streams) => {
    const view = shown(recording, streams);
    expect(facts.filter((fact) => !view.includes(flat(fact)))).toEqual([]);
  });
});
