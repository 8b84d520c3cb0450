import { errorMessage } from "../../text/errors";
import { HOSTS } from "../all";
import type { Host, SetupChange, SetupTarget, Where } from "../host";
import { type EntryState, stateOf } from "./entries";
import { readText } from "./files";
import { readRecord, type SetupPart } from "./record";

export interface HostSetup {
  readonly host: Host;
  /** As it was at setup. `project` tells the scope. */
  readonly place: SetupTarget;
  /** When its entries were last written, in milliseconds. */
  readonly since: number;
  /** The settings folder, unless it is for a project. */
  readonly folder?: string;
  readonly changes: readonly SetupChange[];
  readonly lapses: readonly Lapse[];
}

/** An entry that is no longer as setup wrote it. */
export interface Lapse {
  readonly change: SetupChange;
  readonly state: Exclude<EntryState, "present"> | "unreadable";
  /** One line that names the file. */
  readonly problem: string;
}

export const SCRIPTS = "scripts";

/** Every host that is set up, in any scope. Each needs the scripts, so their lapses are its own too. */
export function hostSetups({ env, cwd }: Where): HostSetup[] {
  const { parts } = readRecord(env);
  const scripts = parts.filter(({ name }) => name === SCRIPTS).flatMap(lapsesOf);
  return parts.flatMap((part) => {
    const host = HOSTS.find(({ name }) => name === part.name);
    const place = { env, cwd, project: part.project, ...part.paths };
    const changes = part.entries.map(({ change }) => change);
    return host
      ? [{ host, place, since: part.since, folder: part.folder, changes, lapses: [...scripts, ...lapsesOf(part)] }]
      : [];
  });
}

export function lapsesOf({ entries }: SetupPart): Lapse[] {
  return entries.flatMap(({ change }): Lapse[] => {
    try {
      const state = stateOf(change, readText(change.file) ?? "");
      return state === "present" ? [] : [{ change, state, problem: `${change.file}: ${state}: ${change.why}` }];
    } catch (error) {
      return [{ change, state: "unreadable", problem: errorMessage(error) }];
    }
  });
}
