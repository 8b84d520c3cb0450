import { readFileSync } from "node:fs";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSContext } from "quickjs-emscripten-core";
import { packageFile } from "../../system/package";
import { MB, MEMORY_MB } from "./caps";

/** Node's types leave it out. */
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => { grow(): number } };

/** `bin/pith.js` defines it. It is missing in the library, whose process is another program's. */
declare const IS_COMMAND: true | undefined;

const PAGE_BYTES = 64 * 1024;
/** QuickJS must reach its own limit before V8 does, to name the line. */
const STACK_BYTES = 256 * 1024;

/** A QuickJS of its own for one script. Nothing in it needs freeing: the whole memory is dropped at the end. */
export async function startEngine(onMemoryFull: () => void): Promise<QuickJSContext> {
  if (typeof IS_COMMAND !== "undefined") optimizeLate();
  // QuickJS's own limit misses typed arrays. Untouched pages cost nothing, so all are given at once.
  const pages = (MEMORY_MB * MB) / PAGE_BYTES;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  wasmMemory.grow = () => {
    onMemoryFull();
    throw new RangeError("out of memory");
  };
  const wasmBinary = new Uint8Array(readFileSync(packageFile("dist/quickjs.wasm"))).buffer;
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory, wasmBinary }));
  return quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

/** V8 would optimize QuickJS at once, which takes longer than most scripts do. */
function optimizeLate(): void {
  // Changed flags void the cached bytecode of Node's modules, so the one still needed is loaded first.
  require("node:crypto");
  require("node:v8").setFlagsFromString("--wasm-tiering-budget=100000000");
}
