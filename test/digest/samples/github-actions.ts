// The parts of a job's log, as GitHub Actions writes them.

import { lines } from "./sample";

export const prefixed = (prefix, text) => text.replace(/[^\n]*\n/g, (line) => prefix + line);

export const STAMP = "2026-03-02T09:15:04.1234567Z ";
export const FAILED = "##[error]Process completed with exit code 1.\n";
export const NOISE = lines(400, (index) => `unpacked part ${index} of the toolchain`);
export const step = (command, output) =>
  `##[group]Run ${command}\n\x1b[36;1m${command}\x1b[0m\nshell: /usr/bin/bash -e {0}\nenv:\n  REGION: north\n##[endgroup]\n${output}`;
const job = (...steps) =>
  `Current runner version: '2.330.0'\nComplete job name: verify\n${step("./setup", NOISE)}${steps.join("")}Post job cleanup.\n${NOISE}`;
export const actions = (...steps) => `\ufeff${prefixed(STAMP, job(...steps))}`;
