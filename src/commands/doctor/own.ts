// The checks that concern no host.

import { resolve } from "node:path";
import { activeProfiles, type Profile } from "../../hosts/setup/profiles";
import { findPacks } from "../../output/packs/find";
import { loadOwnPrices } from "../../proxy/models";
import { newerStoreError, whyUnwritable, writableStore } from "../../store/location";
import type { Where } from "../../system/context";
import { type Env, isSwitchedOff, stateFolder } from "../../system/env";
import { loadSettings } from "../../system/settings";
import { attempt } from "../../text/errors";
import { sha256 } from "../../text/hash";
import { estimateTokens } from "../../text/tokens";
import { type DoctorFinding, faultIn } from "./finding";

export function checkStore(env: Env): DoctorFinding {
  const subject = "store";
  const [store, state] = [writableStore(env), stateFolder(env)];
  if (state && store?.root === resolve(state)) return { state: "ok", subject, text: store.root };
  const why = state ? whyUnwritable(resolve(state)) : "HOME is not set";
  const fix = `${attempt(() => newerStoreError(env)) ? "upgrade pith" : "mend that"}, or set PITH_HOME to a folder that you can write to`;
  if (store) return { state: "note", subject, text: `${store.root}, the temporary one, since ${why}`, fix };
  return faultIn(subject, { problem: `there is none, so all output passes raw: ${why}`, fix });
}

export function checkSettings({ env, cwd }: Where): DoctorFinding[] {
  const { settings, problems } = loadSettings(env, cwd);
  const off = { problem: "PITH=off is set, so nothing is digested", fix: "unset PITH" };
  return [
    ...(isSwitchedOff(env) ? [faultIn("settings", off)] : []),
    ...[...problems, ...loadOwnPrices(env).problems].map((problem) => fileFault("settings", problem)),
    ...findPacks(env, cwd).flatMap(({ problem }) => (problem ? fileFault("packs", problem) : [])),
    ...activeProfiles(settings).map((profile) => describe(profile, env)),
  ];
}

function fileFault(subject: string, problem: string): DoctorFinding {
  const isUntrusted = problem.includes('"pith pack trust"');
  return faultIn(subject, {
    problem,
    fix: isUntrusted ? "read it, then run: pith pack trust" : "correct or remove it",
  });
}

function describe({ setting, name, text }: Profile, env: Env): DoctorFinding {
  const variable = `PITH_${setting.toUpperCase()}`;
  const cost = `about ${Math.round(estimateTokens(text))} tokens`;
  const off = env[variable]?.trim() ? `${variable}=off` : `${setting} = "off" in config.toml, or ${variable}=off`;
  return {
    state: "ok",
    subject: setting,
    text: `${name}, hash ${sha256(text).slice(0, 10)}, ${cost}; off with ${off}`,
  };
}
