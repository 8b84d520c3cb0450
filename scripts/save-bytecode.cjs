// Preloaded into pith while it runs a sample. When pith exits, this saves the bytecode of each bundle that it loaded.

const { renameSync, writeFileSync } = require("node:fs");

// Bytecode is accepted only under the flags that it was saved with, and a command starts with the usual ones.
require("node:v8").setFlagsFromString = () => {};

process.on("exit", () => {
  for (const { filename, script } of require("../bin/pith.js").loaded.values()) {
    writeFileSync(`${filename}.cache.new`, script.createCachedData());
    renameSync(`${filename}.cache.new`, `${filename}.cache`);
  }
});
