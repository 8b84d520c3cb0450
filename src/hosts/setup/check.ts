import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { attempt } from "../../text/errors";
import type { SetupTarget } from "../host";
import { probe } from "./probes";
import { isSamePart, type PartId, readRecord } from "./record";
import { type HostSetup, hostSetups, lapsesOf, SCRIPTS } from "./status";

/** Reads a part's entries back. A host that has just changed also gets the doctor's trial. */
export async function faultAfter(id: PartId, isChanged: boolean, place: SetupTarget): Promise<string | undefined> {
  const { env, launcher } = place;
  const part = readRecord(env).parts.find((each) => isSamePart(each, id));
  const [lapse] = part ? lapsesOf(part) : [];
  if (lapse) return lapse.problem;
  if (id.name === SCRIPTS && spawnSync(launcher, ["--help"], { env, stdio: "ignore" }).status !== 0) {
    return `${launcher} does not run; set XDG_DATA_HOME to a folder that allows programs`;
  }
  const isThis = ({ host, place: { project }, folder }: HostSetup) =>
    isSamePart(id, { name: host.name, project, folder });
  const setup = isChanged ? hostSetups(place).find(isThis) : undefined;
  return setup && trialFault(setup);
}

/** The trial keeps out of the user's store, which undo could otherwise never remove. */
async function trialFault(setup: HostSetup): Promise<string | undefined> {
  const root = attempt(() => mkdtempSync(join(setup.place.env.TMPDIR || tmpdir(), "pith-setup-")));
  if (!root) return undefined;
  try {
    mkdirSync(join(root, "tmp"));
    const failed = (await probe(setup, { root })).find(({ problem }) => problem);
    return failed && `it is set up, but its ${failed.route} check says: ${failed.problem}; see pith doctor`;
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}
