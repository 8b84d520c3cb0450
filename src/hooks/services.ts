import type { Context } from "../capture/context";
import { viewOfToolOutput } from "../capture/tool-output";
import { loadSettings } from "../config/settings";
import { answerFoldQuestion } from "../folding/questions" with { load: "lazy" };
import type { HookServices } from "../hosts/host";
import { checkpoint } from "../notes/checkpoint" with { load: "lazy" };
import { activeProfiles } from "../setup/profiles";
import { recordStanding } from "../store/standing";
import { attempt } from "../text/errors";

export function hookServices(context: Context): HookServices {
  const { env, cwd } = context;
  function counted(text?: string): string | undefined {
    if (text) recordStanding(text, context);
    return text || undefined;
  }
  return {
    env,
    view: (output) => viewOfToolOutput(output, context),
    standingText(note) {
      const profiles = activeProfiles(loadSettings(env, cwd).settings);
      return counted([note, ...profiles.map((profile) => profile.text)].filter(Boolean).join("\n\n"));
    },
    checkpoint: (past) => counted(attempt(() => checkpoint(past, context))),
    fold: (question) => answerFoldQuestion(question, context),
  };
}
