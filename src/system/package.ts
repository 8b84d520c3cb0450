// Finds the files of pith's own package, and its version.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** The package's root lies two folders up from this file, and from every bundle. */
export const packageFile = (path: string) => join(__dirname, "../..", path);

/** The program that starts any command. */
export const LAUNCHER = packageFile("bin/pith.js");

/** The path of a file in one of pith's optional dependencies. Throws if that is not installed. */
export function dependencyFile(name: string): string {
  return createRequire(packageFile("package.json")).resolve(name);
}

export function pithVersion(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
