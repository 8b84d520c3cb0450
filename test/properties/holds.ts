import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createContext, Script } from "node:vm";
import fc from "fast-check";
import { expect } from "vitest";
import { PithError } from "../../src/text/errors";

/** `npm run fuzz` sets these. Without them, each property gets the same few inputs every time. */
export const SECONDS = Number(process.env.FUZZ_SECONDS ?? 0);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const HANG_MS = SECONDS ? 10_000 : 50_000;
const LEAST_ACCEPTED = 0.1;

const context = createContext({});
const call = new Script("check()");

export async function holds<T>(inputs: fc.Arbitrary<T>, check: (input: T) => unknown, numRuns = 100) {
  const property = fc.asyncProperty(inputs, async (input) => {
    context.check = () => check(input);
    const before = process.cpuUsage();
    // Only `vm` can interrupt a loop or a regular expression.
    await call.runInContext(context, { timeout: HANG_MS });
    if (SECONDS) expect(process.cpuUsage(before).user / 1000, "ms of CPU").toBeLessThan(HANG_MS);
  });
  if (!SECONDS) return fc.assert(property, { seed: SEED, numRuns });
  const run = await fc.check(property, { seed: SEED, numRuns: 1e9, interruptAfterTimeLimit: SECONDS * 1000 });
  process.stdout.write(`${run.numRuns} inputs: ${expect.getState().currentTestName}\n`);
  if (!run.counterexample) return;
  const file = join(mkdtempSync(join(tmpdir(), "pith-fuzz-")), "input.json");
  writeFileSync(file, JSON.stringify(run.counterexample[0]));
  throw Object.assign(run.errorInstance, { message: `${run.errorInstance.message}\nThe input is in ${file}` });
}

/**
 * For a check that returns whether the code accepted its input. A share of the inputs must be accepted,
 * since code that refuses everything would keep any promise about what it accepts.
 */
export async function holdsWhenAccepted<T>(
  inputs: fc.Arbitrary<T>,
  check: (input: T) => boolean | Promise<boolean>,
  numRuns = 100,
) {
  let accepted = 0;
  const counting = async (input: T) => {
    if (await check(input)) accepted++;
  };
  await holds(inputs, counting, numRuns);
  if (!SECONDS) expect(accepted, "inputs accepted").toBeGreaterThanOrEqual(numRuns * LEAST_ACCEPTED);
}

/** The result, or nothing after a refusal. Any other error is a finding. */
export function unlessRefused<T>(work: () => T, refusal: new (...parts: never[]) => Error = PithError): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof refusal)) throw error;
    expect(error.message).toMatch(/^[^\n]+$/);
    return undefined;
  }
}

export function expectFinite(figures: unknown) {
  JSON.stringify(figures, (key, value) => {
    if (typeof value === "number") expect(Number.isFinite(value), key).toBe(true);
    return value;
  });
}
