import { join } from "node:path";
import { type Env, homeFolder } from "../../system/env";
import { attempt } from "../../text/errors";
import { valueAt } from "../../text/values";
import { readSettings } from "../settings-file";

export const expandTilde = (path: string | undefined, env: Env) => path?.replace(/^~(?=\/|$)/, () => homeFolder(env));

export const piFolder = (env: Env) => expandTilde(env.PI_CODING_AGENT_DIR, env) || join(homeFolder(env), ".pi/agent");

export function sessionsFolder(env: Env): string {
  const setting = attempt(() => valueAt(readSettings(join(piFolder(env), "settings.json")), ["sessionDir"]));
  const chosen = env.PI_CODING_AGENT_SESSION_DIR || (typeof setting === "string" ? setting : undefined);
  return expandTilde(chosen, env) || join(piFolder(env), "sessions");
}
