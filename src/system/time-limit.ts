// Stops work that takes too long, such as a user's regular expression that backtracks without end.

import { errorCode } from "../text/errors";

// Several times what a digest needs. Shapes read only the first and last few megabytes line by line.
const LEAST_MS = 2000;
const MS_PER_MEGABYTE = 100;
const MS_PER_MEGABYTE_OF_LINES = 1000;
const MEGABYTES_OF_LINES = 5;
const MORE_PATIENCE = [1, 4, 16];
const SHORT_INPUT = 8192;

export class Overdue extends Error {}

/**
 * Runs work on `bytes` of text, or throws `Overdue`. Only `vm` can interrupt a regular expression mid-match, and it
 * goes by the clock, so work that a busy machine held back is started again with more time.
 */
export function withinTimeLimit<T>(bytes: number, work: () => T): T {
  const { runInNewContext } = require("node:vm") as typeof import("node:vm");
  const megabytes = Math.floor(bytes / 2 ** 20);
  const limit =
    LEAST_MS + megabytes * MS_PER_MEGABYTE + Math.min(megabytes, MEGABYTES_OF_LINES) * MS_PER_MEGABYTE_OF_LINES;
  let timeout = limit;
  for (const factor of MORE_PATIENCE) {
    const before = process.cpuUsage();
    timeout = limit * factor;
    try {
      return runInNewContext("work()", { work }, { timeout });
    } catch (error) {
      if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      if (process.cpuUsage(before).user / 1000 > limit / 2) break;
    }
  }
  throw new Overdue(`stopped after ${timeout / 1000} s`);
}

/** Runs a library's parser, which odd input can make very slow. A short input is not worth the cost of a limit. */
export function parseWithTimeLimit<T>(input: string | readonly string[], parse: () => T): T {
  const { length } = `${input}`;
  return length < SHORT_INPUT ? parse() : withinTimeLimit(length, parse);
}
