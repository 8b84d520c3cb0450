// Reads the environment: the user's folders, by the XDG rules, and the switch `PITH=off`.

import { isAbsolute, join } from "node:path";
import { PithError } from "../text/errors";

export type Env = Readonly<Record<string, string | undefined>>;

export function stateFolder(env: Env): string | undefined {
  return env.PITH_HOME || xdgFolder(env, "XDG_STATE_HOME", ".local/state");
}

export function configFolder(env: Env): string | undefined {
  return xdgFolder(env, "XDG_CONFIG_HOME", ".config");
}

export function dataFolder(env: Env): string {
  return xdgFolder(env, "XDG_DATA_HOME", ".local/share") ?? homeFolder(env);
}

export function homeFolder(env: Env): string {
  const home = env.HOME || env.USERPROFILE;
  if (!home) throw new PithError("not-found", "HOME is not set, so the user's settings cannot be found; set it");
  return home;
}

export function isSwitchedOff(env: Env): boolean {
  return env.PITH?.toLowerCase() === "off";
}

function xdgFolder(env: Env, variable: string, underHome: string): string | undefined {
  const base = env[variable];
  if (base && isAbsolute(base)) return join(base, "pith");
  const home = env.HOME || env.USERPROFILE;
  return home ? join(home, underHome, "pith") : undefined;
}
