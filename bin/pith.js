#!/usr/bin/env node
// Start-up is paid on every tool call, so this loads one command's bundle, with V8's cached bytecode for it.

const { existsSync, readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { Script } = require("node:vm");

const bundles = join(__dirname, "..", "dist", "commands");

function load(name) {
  const filename = join(bundles, `${name}.js`);
  const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
  const script = new Script(`(function(module,require,__dirname){${readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  });
  const bundle = {};
  script.runInThisContext()(bundle, require, dirname(filename));
  return { main: bundle.exports.default, script };
}

if (require.main !== module) {
  module.exports = { load };
} else if (existsSync(bundles)) {
  const args = process.argv.slice(2);
  const name = /^[a-z]+$/.test(args[0]) && existsSync(join(bundles, `${args[0]}.js`)) ? args.shift() : "_overview";
  load(name).main(args).then(process.exit);
} else {
  console.error(`pith: not built yet; run "npm ci" in ${dirname(__dirname)}`);
  process.exitCode = 1;
}
