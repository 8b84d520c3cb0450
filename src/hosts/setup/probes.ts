import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "../../store/location";
import { gcEnv } from "../../store/upkeep";
import { errorMessage } from "../../text/errors";
import { type RouteTrial, throughHook, throughLauncher, throughMcp, throughShell, throughStartup } from "./routes";
import { programsNamed } from "./scripts";
import type { HostSetup } from "./status";

export interface Probe {
  readonly route: string;
  /** Absent if the sample came back. */
  readonly problem?: string;
}

/** Runs what the host's settings name. That gets a store inside the real one, to leave no ledger line or hook mark. */
export async function probe({ host, place }: HostSetup, store: Store): Promise<Probe[]> {
  const cwd = mkdtempSync(join(store.root, "tmp", "doctor-"));
  const { PATH, SHELL } = place.env;
  // The user's own prefix is not ours to run, and no exclusion may catch the sample.
  const overrides = { PITH_HOME: join(cwd, "store"), TMPDIR: cwd, PITH_NEXT_PREFIX: undefined, PITH_EXCLUDE: "," };
  const env = { ...gcEnv(place.env), PATH, SHELL, ...overrides };
  const sample = Array.from({ length: 600 }, (_, index) => `INFO sample ${index} sent`).join("\n");
  const trial: RouteTrial = { ...place, host, env, cwd, sample, shellVariables: host.shellVariables?.(place) };
  const follow = (route: string, trip: Promise<string>) =>
    trip.then(
      (): Probe => ({ route }),
      (error): Probe => ({ route, problem: errorMessage(error) }),
    );
  try {
    const stored = throughLauncher(trial);
    const first = await follow("command", stored);
    // The other routes go through the launcher, and would only repeat its fault.
    if (first.problem) return [first];
    // Each has a sample of its own, so that none passes on what another stored.
    const own = (route: string) => ({ ...trial, sample: `${sample} by the ${route}` });
    const shells = host.shellVariables ? ["bash", "zsh"].filter((name) => programsNamed(name, env).length > 0) : [];
    const started = shells.map((shell) => follow(shell, throughStartup(own(shell), shell)));
    const others = await Promise.all([
      ...(host.shellScript ? [follow("shell", throughShell(own("shell")))] : []),
      ...(host.hook?.sample ? [follow("hook", throughHook(own("hook")))] : []),
      follow("MCP", throughMcp(trial, await stored)),
    ]);
    return [...(await Promise.all(started)), first, ...others];
  } finally {
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}
