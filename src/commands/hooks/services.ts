import { answerFoldQuestion } from "../../folding/questions" with { load: "lazy" };
import type { HookServices } from "../../hosts/host";
import { activeProfiles } from "../../hosts/setup/profiles";
import { viewOfToolOutput } from "../../output/tool-output";
import { recordStandingText } from "../../store/ledger";
import type { Context } from "../../system/context";
import { loadSettings } from "../../system/settings";
import { failOpen } from "../../text/errors";
import { checkpoint } from "../notes/checkpoint" with { load: "lazy" };

export function hookServices(context: Context): HookServices {
  const { env, cwd } = context;
  function counted(text?: string): string | undefined {
    if (text) recordStandingText(text, context);
    return text || undefined;
  }
  return {
    env,
    view: (output) => viewOfToolOutput(output, context),
    standingText(note) {
      const profiles = activeProfiles(loadSettings(env, cwd).settings);
      return counted([note, ...profiles.map((profile) => profile.text)].filter(Boolean).join("\n\n"));
    },
    checkpoint: (past) => counted(failOpen("the checkpoint", () => checkpoint(past, context))),
    fold: (question) => answerFoldQuestion(question, context),
  };
}
