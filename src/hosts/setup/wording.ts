import { groupBy } from "../../text/lists";
import { joinLines } from "../../text/words";
import { HOSTS } from "../all";
import type { SetupResult, SetupStep } from "./setup";
import { SCRIPTS } from "./status";
import { isHost } from "./tasks";

export function planText(steps: readonly SetupStep[]): string {
  return joinLines(steps.flatMap(stepLines));
}

export function outcomeText({ outcome, steps, notes }: SetupResult): string {
  const changed = steps.filter(({ edits, problem }) => edits.length > 0 && !problem);
  const failed = steps.filter(({ problem }) => problem).map(({ name, problem }) => `${name} failed: ${problem}`);
  const names = changed.filter(isHost).map(({ name }) => name);
  const hosts = names.length > 0 ? `: ${names.join(", ")}. Restart any agent that is running.` : ".";
  const isDone = failed.length > 0 ? changed.some(({ name }) => name !== SCRIPTS) : changed.length > 0;
  const otherwise = (idle: string) => (failed.length > 0 ? "It did not finish." : idle);
  const ending = {
    planned: "This was a dry run: nothing was changed.",
    declined: "Nothing was changed.",
    "set up": isDone ? `Set up and checked${hosts}` : otherwise("Nothing was changed."),
    undone: isDone ? `Undone${hosts}` : otherwise("Nothing to undo."),
  };
  return joinLines([...failed, ending[outcome], ...notes]);
}

function stepLines({ name, untested, edits, problem }: SetupStep): string[] {
  const title = HOSTS.find((host) => host.name === name)?.title ?? `pith's ${name}`;
  const heading = untested ? `${title} (untested: set up from its documentation)` : title;
  if (edits.length === 0) return [`${heading}: ${problem ? "left as it is" : "nothing to change"}`];
  const files = [...groupBy(edits, ({ file }) => file)].flatMap(([file, inFile]) => [
    `  ${file}`,
    ...inFile.map(({ action, why }) => `    ${action === "keep" ? "keep, since you changed it" : action}: ${why}`),
  ]);
  return [heading, ...files];
}
