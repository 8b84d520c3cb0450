// Loads tree-sitter, and each language's grammar and query, once. It is imported lazily, since many commands parse
// nothing.

import { existsSync, readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { Parser, Query, Language as WasmLanguage } from "web-tree-sitter";
import { packageFile } from "../../system/package";
import type { Language } from "./languages";

/** `bin/pith.js` defines it. It is missing in the library, whose process is another program's. */
declare const IS_COMMAND: true | undefined;

export interface Grammar {
  readonly parser: Parser;
  readonly query: Query;
}

const grammars = new Map<string, Promise<Grammar>>();
let started: Promise<void> | undefined;
let isLongRun = false;

export function loadGrammar({ name }: Language): Promise<Grammar> {
  const grammar = grammars.get(name) ?? load(name);
  grammars.set(name, grammar);
  return grammar;
}

async function load(name: string): Promise<Grammar> {
  started ??= startRuntime();
  await started;
  const language = await WasmLanguage.load(built(`${name}.wasm`));
  return { parser: new Parser().setLanguage(language), query: new Query(language, built(`${name}.scm`).toString()) };
}

/** Reads a file that the build put in dist/grammars. The larger ones are compressed. */
function built(file: string): Buffer {
  const path = packageFile(`dist/grammars/${file}`);
  if (existsSync(path)) return readFileSync(path);
  const { brotliDecompressSync } = require("node:zlib") as typeof import("node:zlib");
  return brotliDecompressSync(readFileSync(`${path}.br`), { chunkSize: 2 ** 23 });
}

/**
 * Lets V8 optimize tree-sitter itself, which pays after about a megabyte of source. It counts only before the first
 * parse.
 */
export function expectManyFiles(): void {
  isLongRun = true;
}

async function startRuntime(): Promise<void> {
  if (!isLongRun) stopOptimizing();
  await Parser.init({ wasmBinary: built("runtime.wasm") });
  if (isLongRun) stopOptimizing();
}

/**
 * Keeps V8 from optimizing the WebAssembly that is compiled from now on: it would spend seconds and gigabytes on the
 * larger grammars. The library leaves the flags of its host program alone.
 */
function stopOptimizing(): void {
  if (typeof IS_COMMAND !== "undefined")
    setFlagsFromString("--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering");
}
