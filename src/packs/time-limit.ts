import { codeOf } from "../text/errors";

const LEAST_MS = 2000;
/** Several times what a digest needs. */
const MS_PER_MEGABYTE = 100;

export class Overdue extends Error {}

/** Runs work on `bytes` of output, or throws `Overdue`. Only `vm` can interrupt a regular expression mid-match. */
export function withinTimeLimit<T>(bytes: number, work: () => T): T {
  const { runInNewContext } = require("node:vm") as typeof import("node:vm");
  const timeout = LEAST_MS + Math.floor(bytes / 2 ** 20) * MS_PER_MEGABYTE;
  try {
    return runInNewContext("work()", { work }, { timeout });
  } catch (error) {
    throw codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? new Overdue(`stopped after ${timeout / 1000} s`) : error;
  }
}
