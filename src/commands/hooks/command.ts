import * as v from "valibot";
import { HOSTS } from "../../hosts/all";
import { noteHookFired } from "../../store/hook-marks";
import { isSwitchedOff } from "../../system/env";
import { failOpen } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import type { Json } from "../../text/values";
import { defineOperation, field } from "../ops/operation";
import { readEvent } from "./event";
import { hookServices } from "./services";

/** Hosts take a failing hook as a reason to block the call, so no fault here changes the exit status. */
export const hookCommand = defineOperation({
  name: "hook",
  summary: "Answer one event of an agent host, given as JSON on standard input",
  details: "pith setup registers this with each host. After any fault it prints nothing and exits 0.",
  example: "pith hook claude < event.json",
  isUnlisted: true,
  input: v.strictObject({ host: field(v.optional(v.string("must be text")), "The host that is calling") }),
  positionals: ["host"],
  async run({ host = "" }, context): Promise<Json> {
    const hook = HOSTS.find(({ name }) => name === host)?.hook;
    // Read in any case, so that the host's write does not fail.
    const event = await readEvent();
    if (!hook) {
      const known = HOSTS.filter((each) => each.hook).map(({ name }) => name);
      context.warn(`no hook for ${JSON.stringify(host)}; ${suggestNames(host, known)}`);
    }
    if (!hook || event === undefined) return null;
    noteHookFired(context.env, host);
    if (isSwitchedOff(context.env)) return null;
    return failOpen(`the hook of ${host}`, () => hook.answer(event, hookServices({ ...context, host }))) ?? null;
  },
  print: (reply) => (reply === null ? "" : `${JSON.stringify(reply)}\n`),
});
