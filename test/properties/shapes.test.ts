import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { test } from "vitest";
import { SAMPLES } from "../digest/samples";
import { ROOT } from "../support/sandbox";
import { checkedView } from "../support/views";
import { damaged } from "./damage";
import { holdsWhenAccepted } from "./holds";

const MOST_CHARACTERS = 12_000;
const recorded = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => /std(?:out|err)$/.test(name))
    .sort()
    .map((name) => readFileSync(join(ROOT, folder, name), "utf8"));
const samplesOf = (name: string) =>
  SAMPLES.filter(({ shape }) => shape === name).map(({ text }) => text("odd", "mirror"));

const requests = fc.record({
  budget: fc.constantFrom(100, 300, 1000, 2500),
  failed: fc.boolean(),
  focus: fc.constantFrom(undefined, undefined, "mirror", "error"),
});

test.each([
  ...[...new Set(SAMPLES.map(({ shape }) => shape))].map((shape) => [shape, samplesOf(shape)]),
  ...["packs", "test/cases"].map((folder) => [`recorded ${folder}`, recorded(folder)]),
])("damaged %s: the view is bounded, the same twice, and counts every line", (_, texts) => {
  const inputs = fc.tuple(damaged(texts.map((text) => text.slice(0, MOST_CHARACTERS))), requests);
  return holdsWhenAccepted(inputs, ([text, request]) => checkedView(text, request) !== undefined, 6);
});
