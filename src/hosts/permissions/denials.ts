import { basename, resolve } from "node:path";
import type { Caller } from "../../system/context";
import { parseWithTimeLimit } from "../../system/time-limit";
import { attempt } from "../../text/errors";
import { HOSTS } from "../all";
import type { Access } from "../host";
import { type GuardedAction, listGuardedActions } from "./actions";

/** Each returns a clause that names the host and its rule. */
export interface Denials {
  command(command: string | readonly string[]): string | undefined;
  path(path: string, access: Access): string | undefined;
}

/** One host may have started another, and then the rules of both count. */
export function loadDenials(caller: Caller, spellingsOf: (path: string) => string[]): Denials {
  const hosts = HOSTS.filter(({ name, mark }) => (caller.host ? name === caller.host : mark && caller.env[mark]));
  const judges = hosts.flatMap(({ title, rules: read }): Denials[] => {
    const rules = attempt(() => read?.(caller));
    if (!rules) return [];
    const pathRule = (path: string, access: Access) => first(spellingsOf(path), (each) => rules.path?.(each, access));
    const denialOf = (action: GuardedAction) => {
      if ("words" in action) {
        const [program = "", ...args] = action.words;
        const rule = first([...new Set([program, basename(program)])], (name) => rules.command?.([name, ...args]));
        return rule && `${title}'s rule ${rule} denies ${basename(program)}`;
      }
      const path = action.path.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, () => caller.env.HOME ?? "~");
      const rule = rules.pathsBindCommands && pathRule(resolve(caller.cwd, path), action.access);
      return rule ? `${title}'s rule ${rule} denies access to ${action.path}` : undefined;
    };
    return [
      {
        command(command) {
          const actions = attempt(() => parseWithTimeLimit(command, () => listGuardedActions(command)));
          return actions
            ? first(actions, denialOf)
            : `this is too involved to check by ${title}'s rules, so split it up`;
        },
        path(path, access) {
          const rule = pathRule(path, access);
          return rule && `${title}'s rule ${rule} denies it`;
        },
      },
    ];
  });
  return {
    command: (command) => first(judges, (judge) => judge.command(command)),
    path: (path, access) => first(judges, (judge) => judge.path(path, access)),
  };
}

function first<Item>(items: Iterable<Item>, ask: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const answer = ask(item);
    if (answer) return answer;
  }
  return undefined;
}
