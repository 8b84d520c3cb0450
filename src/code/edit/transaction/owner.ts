// A journal is named SPACE-PID-START-RANDOM after its process. A pid alone would not do: sandboxes all count from 1.

import { readFileSync, readlinkSync } from "node:fs";
import { isAlive } from "../../../store/runs";
import { randomName } from "../../../system/private-files";
import { attempt } from "../../../text/errors";

/** An edit touches its journal before each file. From another sandbox, that is the only sign of life. */
export const SILENCE_MS = 5000;
/** Where the system does not tell when a process started, its pid may since have gone to another. */
const REUSE_MS = 10 * 60 * 1000;
const UNKNOWN = "0";

export const ownName = () => [pidSpace(), process.pid, startOf(process.pid), randomName()].join("-");
export const ownerlessName = () => [UNKNOWN, 0, UNKNOWN, randomName()].join("-");

export function ownerOf(name: string, idleMs: number): "alive" | "dead" | "unseen" {
  const [space, digits, start] = name.split("-");
  const pid = Number(digits);
  if (!pid) return "dead";
  if (space !== pidSpace()) return Math.abs(idleMs) > SILENCE_MS ? "dead" : "unseen";
  const isThere = start === UNKNOWN ? isAlive(pid) && idleMs < REUSE_MS : startOf(pid) === start;
  return isThere ? "alive" : "dead";
}

const pidSpace = () => attempt(() => readlinkSync("/proc/self/ns/pid").replace(/\D/g, "")) ?? UNKNOWN;

function startOf(pid: number): string {
  const status = attempt(() => readFileSync(`/proc/${pid}/stat`, "latin1")) ?? "";
  const [state, ...fields] = status.slice(status.lastIndexOf(")") + 2).split(" ");
  return (state !== "Z" && fields[18]) || UNKNOWN;
}
