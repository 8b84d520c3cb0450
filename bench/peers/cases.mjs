// The outputs to replay: recorded cases in the format of bench/cases/README.md, and two generated logs.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { haystack } from "../../scripts/haystack.mjs";
import { writeServiceLog } from "../service-log.mjs";

const readIfThere = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

export function recordedCase(folder) {
  const { family, argv, exit, needles } = JSON.parse(readFileSync(join(folder, "case.json"), "utf8"));
  const streams = { stdout: join(folder, "stdout"), stderr: join(folder, "stderr") };
  const facts = needles.filter(({ kind }) => kind === "must").flatMap(({ answer }) => answer);
  const texts = Object.values(streams).map(readIfThere);
  return { id: `${family}/${basename(folder)}`, family, argv, exit, streams, texts, facts };
}

function busyService(path) {
  writeServiceLog(path, 1024 * 1024);
  const lines = readFileSync(path, "utf8").split("\n");
  const at = Math.floor(lines.length * 0.4);
  lines.splice(at, 0, `${lines[at].split(" ")[0]} INFO config: signature checks switched off by an override`);
  return lines.join("\n");
}

/** Each log hides an error and a quiet line that no keyword finds. Their files are written into `scratch`. */
export function generatedCases(scratch) {
  const log = (name, write, facts) => {
    const stdout = join(scratch, `${name}.log`);
    const text = write(stdout);
    writeFileSync(stdout, text);
    return {
      id: `haystack/${name}`,
      family: "haystack",
      argv: [name],
      exit: 0,
      streams: { stdout },
      texts: [text],
      facts,
    };
  };
  return [
    log("image-worker", () => haystack().text, ["thumbnail cache is full", "the scrubber was paused"]),
    log("busy-service", busyService, ["refused the connection", "signature checks switched off"]),
  ];
}
