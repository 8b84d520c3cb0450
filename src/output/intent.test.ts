import { expect, test } from "vitest";
import { listGuardedActions } from "../hosts/permissions/actions";
import { inferIntent } from "./intent";

test.each([
  "env -u FOO cat f",
  "env -C src A=1 cat f",
  "env -S 'cat f'",
  "sudo -u bob cat f",
  "sudo -Eu bob -- cat f",
  "timeout -s KILL 5 cat f",
  "/usr/bin/time -o report stdbuf -o L cat f",
  "setsid nice -n 5 busybox cat f",
  "flock -w 5 /tmp/lock cat f",
  "flock lock -c 'cat f'",
  "taskset -c 0-3 cat f",
  "bash -c -- 'sudo --user bob cat f'",
])("views and rules both find the command in %s", (line) => {
  expect(inferIntent(line, [])).toMatchObject({ label: "cat", isAskedFor: true });
  expect(listGuardedActions(line)).toContainEqual({ words: ["cat", "f"] });
});

test("what a substitution runs counts for rules, but does not print to the caller", () => {
  expect(inferIntent("make $(cat f)", [])).toMatchObject({ label: "make", isAskedFor: false });
  expect(listGuardedActions("make $(cat f)")).toContainEqual({ words: ["cat", "f"] });
});

test("find is asked for its text when it runs a reader", () => {
  const lines = ["find src -name '*.ts' -exec cat {} +", "find src -name cat -exec tsc {} +"];
  expect(lines.map((line) => inferIntent(line, []).isAskedFor)).toEqual([true, false]);
});
