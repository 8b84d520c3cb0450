import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { attempt, codeOf, messageOf, PithError } from "../text/errors";
import { nearest } from "../text/nearest";
import { waitForDescriptor } from "./terminal";

const READ_BYTES = 256 * 1024;

/** Reads a file, or standard input without one. A chunk is valid only until the next. */
export function* readInput(file: string | undefined, cwd: string): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  let fd = 0;
  try {
    if (file !== undefined) fd = openSync(resolve(cwd, file), "r");
    for (let length = readSome(fd, buffer); length > 0; length = readSome(fd, buffer)) yield buffer.subarray(0, length);
  } catch (error) {
    throw inputError(file ?? "standard input", cwd, error);
  } finally {
    if (fd !== 0) closeSync(fd);
  }
}

function readSome(fd: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(fd, buffer);
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
      waitForDescriptor();
    }
  }
}

function inputError(name: string, cwd: string, error: unknown): PithError {
  const code = codeOf(error);
  if (code === "ENOENT") return new PithError("not-found", `no file ${name}${similarFiles(name, cwd)}`);
  const cause = code === "EISDIR" ? "it is a folder" : code === "EACCES" ? "permission denied" : messageOf(error);
  return new PithError("refused", `cannot read ${name}: ${cause}`);
}

function similarFiles(file: string, cwd: string): string {
  const near = nearest(basename(file), attempt(() => readdirSync(resolve(cwd, dirname(file)))) ?? []);
  return near.length > 0 ? `; did you mean ${near.map((name) => join(dirname(file), name)).join(" or ")}?` : "";
}
