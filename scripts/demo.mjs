// Turns a long log into a digest with the real command, then fetches its odd line by the address in the view.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { haystack } from "./haystack.mjs";
import { root } from "./root.mjs";

const home = mkdtempSync(join(tmpdir(), "pith-demo-"));
const bytesIn = (text) => `${Buffer.byteLength(text).toLocaleString("en-US")} bytes`;

function pith(...args) {
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home }, encoding: "utf8" };
  const output = execFileSync(process.execPath, [join(root, "bin/pith.js"), ...args], options);
  console.log(`$ pith ${args.join(" ")}\n${output}`);
  return output;
}

try {
  const { text, oddLine } = haystack();
  writeFileSync(join(home, "service.log"), text);
  console.log(`service.log holds ${bytesIn(text)}, with one error and one odd line that no word marks as trouble.\n`);

  const view = pith("run", "--", "cat", "service.log");
  const handle = view.match(/pith get ([0-9a-f]+)/)?.[1];
  if (!handle || !view.includes(`\n${oddLine}: `)) throw new Error("the view lacks its address or the odd line");

  const answer = pith("get", handle, `${oddLine - 1}-${oddLine + 1}`);
  if (!answer.includes(text.split("\n")[oddLine - 1])) throw new Error("the odd line did not come back");
  console.log(`The view took ${bytesIn(view)}, and line ${oddLine} came back as it was written.`);
} finally {
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
