// Writes the chosen profiles into pith's own settings.

import { dirname, join } from "node:path";
import { realPath } from "../../system/paths";
import { loadSettings } from "../../system/settings";
import { isTrusted, ownFolder, revoke, trust } from "../../system/trust";
import { PithError } from "../../text/errors";
import { valueAt } from "../../text/values";
import type { SetupChange, SetupTarget } from "../host";
import { settingsBytes } from "../settings-file";
import { parseDocument } from "./edit/document";
import { revertEntry, stateOf } from "./entries";
import { readText, removeEmptyFolders } from "./files";
import { planPart, type SetupPlan } from "./plan";
import type { ProfileSetting } from "./profiles";
import { isSamePart, readRecord } from "./record";

export const PROFILES = "profiles";

export type ProfileChoice = Partial<Record<ProfileSetting, string>>;

/** Without a choice, it undoes the earlier ones. */
export function planProfiles(choice: ProfileChoice | undefined, place: SetupTarget): SetupPlan {
  const { env, project } = place;
  const file = join(project ? join(project, ".pith") : ownFolder(env), "config.toml");
  const plan = planPart({ name: PROFILES, project }, choice ? changesFor(choice, file, place) : [], place);
  if (!project) return plan;

  const bytes = settingsBytes(file);
  const wasTrusted = !bytes || isTrusted(env, file, bytes);
  if (choice && !wasTrusted)
    throw new PithError("refused", `${file} is not trusted; read it, then run pith pack trust`);
  const notes = join(ownFolder(env), "trusted");
  return {
    edits: plan.edits,
    carryOut() {
      const { created } = readRecord(env);
      const target = realPath(file);
      plan.carryOut(choice ? [notes] : []);
      const written = settingsBytes(file);
      if (written && wasTrusted) trust(env, file, written);
      if (written) return;
      revoke(env, target);
      removeEmptyFolders(created.filter((path) => `${realPath(notes)}/`.startsWith(`${path}/`)));
    },
  };
}

function changesFor(choice: ProfileChoice, file: string, { env, project }: SetupTarget): SetupChange[] {
  const text = readText(file) ?? "";
  const entries = readRecord(env).parts.find((part) => isSamePart(part, { name: PROFILES, project }))?.entries ?? [];
  return (["style", "work"] as const).flatMap((setting) => {
    const name = choice[setting];
    const earlier = entries.find(({ change }) => "at" in change && change.at[0] === setting);
    if (name === undefined) return earlier && stateOf(earlier.change, text) === "present" ? earlier.change : [];
    // Taking our own line out is enough, unless that would leave a profile that the user chose elsewhere.
    const underneath =
      valueAt(parseDocument(file, earlier ? revertEntry(earlier, text) : text), [setting]) ??
      (project ? loadSettings(env, dirname(project)).settings[setting] : "off");
    if (name === "off" && underneath === "off") return [];
    return { file, why: `the ${setting} profile, ${name}`, at: [setting], set: name };
  });
}
