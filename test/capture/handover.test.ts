import { expect, test } from "vitest";
import { hostScript } from "../../bench/host-script.mjs";
import { findModelCommand } from "../../src/output/run/handover";

test.each(["make test", "echo 'a' && eval 'b' && pwd -P >| c", "cat <<'E'\nit's\nE"])(
  "finds %j in the host's script",
  (command) => {
    expect(findModelCommand(hostScript(command, { folder: "/tmp" }))).toBe(command);
    expect(findModelCommand(hostScript(command, { folder: "/a&b", readsInput: true }))).toBe(command);
  },
);
