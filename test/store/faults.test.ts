import { expect, test } from "vitest";
import { recordFaults } from "../../src/store/faults";
import { attempt, failOpen, takeFaults } from "../../src/text/errors";
import { takeLoggedFaults } from "../support/faults";
import { sandbox } from "../support/sandbox";

const fail = (message) => () => {
  throw new Error(message);
};

test("doctor shows the latest fault, masked, and the report does not count it", () => {
  const { env, cwd, pith } = sandbox();
  const token = `ghp_${"a1B2".repeat(9)}`;
  expect(pith(["doctor"]).stdout).not.toContain("faults");
  failOpen("a hook", fail("first"));
  failOpen("the digest", fail(`cannot read ${token}`));
  recordFaults({ env, cwd });

  const { stdout, status } = pith(["doctor"]);
  expect(stdout).toMatch(
    /note +faults +2 faults in 7 days; the latest, on [\d-]+ in the digest: cannot read \[redacted/,
  );
  expect([status, stdout.includes(token)]).toEqual([0, false]);
  expect(pith(["report"]).stdout).toBe(sandbox().pith(["report"]).stdout);
});

test("PITH_DEBUG gets the stack of each fault, and tells a programming error from the rest", () => {
  const { env, cwd } = sandbox();
  failOpen("a hook", fail("no such event"));
  attempt(() => undefined.length);
  recordFaults({ env, cwd });
  expect(takeLoggedFaults()).toEqual([
    expect.stringMatching(/^pith: fault in a hook: Error: no such event\n +at .*faults\.test/),
    expect.stringMatching(/^pith: programming error in .*TypeError/),
  ]);
});

test("a missing file or a bad address is no fault", () => {
  attempt(() => new URL("no address"));
  attempt(() => JSON.parse("{"));
  expect(takeFaults()).toEqual([]);
});
