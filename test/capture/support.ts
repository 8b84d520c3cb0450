import { once } from "node:events";
import { handlesIn } from "../support/sandbox";

/** What `seq` prints. */
export const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");

export const routineLog = (count, odd = {}) =>
  Array.from({ length: count }, (_, index) => `${odd[index + 1] ?? `INFO job ${index} done in ${index % 9}ms`}\n`).join(
    "",
  );

/** The exact bytes behind the first address in a view. */
export const stored = (box, view) => box.pith(["get", handlesIn(view)[0], "--raw"]).bytes;

export const runJson = (box, args, options) => JSON.parse(box.pith(["run", "--json", ...args], options).stdout);

export const WAIT = { timeout: 30_000 };

/** Starts pith with its input open, so that a command can wait at `read` until the test lets it go on. */
export function started(box, args) {
  const child = box.start(args);
  const closed = once(child, "close");
  const run = {
    child,
    stdout: "",
    async finish() {
      child.stdin.end();
      return (await closed)[0];
    },
    closed,
  };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    run.stdout += text;
  });
  return run;
}
