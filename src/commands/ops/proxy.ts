// `pith proxy`: reads the flags and settings, starts the proxy, and runs an agent behind it if one is named.

import { once } from "node:events";
import * as v from "valibot";
import { checkCommand } from "../../hosts/permissions/guard";
import { findHostByProgram, foldsByItself, runBehindProxy } from "../../proxy/launch";
import { DEFAULT_POLICIES, POLICY_NAMES } from "../../proxy/policies";
import { startProxy } from "../../proxy/server";
import { parsePolicyName } from "../../proxy/transform";
import { parseBaseUrl } from "../../proxy/upstream";
import { isSwitchedOff } from "../../system/env";
import { isInDoubt, loadSettings } from "../../system/settings";
import { PithError } from "../../text/errors";
import { COMMAND_WORDS, defineOperation, field, text, wholeNumber } from "./operation";

const USUAL_PORT = 7484;

export const proxyCommand = defineOperation({
  name: "proxy",
  summary: "Stand between an agent and its provider, and lower the cost of the history",
  details: "It listens on loopback and prints its address. Credentials pass through, and are never stored.",
  example: "pith proxy -- claude",
  input: v.strictObject({
    upstream: field(text, "Where requests go (default: the agent's gateway, or else the provider)", { value: "URL" }),
    port: field(
      v.optional(v.pipe(wholeNumber(0), v.maxValue(65_535, "must be at most 65535"))),
      `The port; 0 picks a free one (default ${USUAL_PORT}, or 0 with COMMAND)`,
      { value: "N" },
    ),
    policies: field(text, `With commas, from ${POLICY_NAMES.join(", ")} (default ${DEFAULT_POLICIES})`, {
      value: "LIST",
    }),
    command: field(v.optional(v.array(v.string("must be text")), []), "An agent to start behind it, and to stop with", {
      value: COMMAND_WORDS,
    }),
  }),
  positionals: ["command"],
  async run({ command, port = command.length > 0 ? 0 : USUAL_PORT, ...flags }, context): Promise<number> {
    const { settings, problems } = loadSettings(context.env, context.cwd);
    for (const problem of problems) context.warn(problem);
    // To go on by default would send a gateway's credentials elsewhere.
    if (flags.upstream === undefined && isInDoubt("upstream", context.env))
      throw new PithError(
        "refused",
        "the settings may name an upstream, but cannot be read; mend them, or give --upstream",
      );
    const chosen = flags.upstream ?? settings.upstream;
    const upstream = chosen === undefined ? undefined : parseBaseUrl(chosen, "--upstream");
    const named = (flags.policies?.split(",") ?? settings.policies)?.map((name) => parsePolicyName(name.trim()));
    if (named?.includes("none") && named.some((name) => name !== "none"))
      throw new PithError("usage", "the policy none goes with no other; give it alone, or leave it out");
    const policies = isSwitchedOff(context.env) ? (["none"] as const) : named;
    if (command.length > 0) checkCommand(command, context);

    const host = findHostByProgram(command);
    // An agent's screen is its own, so the news of a fold waits until it has ended.
    const notices: string[] = [];
    const tell = (line: string) => context.terminal?.stderr(`${line}\n`);
    const proxy = await startProxy(port, upstream, {
      ...context,
      host: host?.name,
      hostFolds: host && foldsByItself(host, context),
      policies,
      announce: command.length > 0 ? (notice) => notices.push(notice) : tell,
    });
    try {
      // An agent's standard output is its own.
      if (command.length > 0) {
        tell(proxy.address);
        if (host?.bindsReasoning && !policies) context.warn(howToFold(host.title));
        return await runBehindProxy(proxy, command, context);
      }
      const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
      process.stdout.write(`${context.terminal ? proxy.address : JSON.stringify({ address: proxy.address })}\n`);
      await stopped;
      return 0;
    } finally {
      await proxy.stop();
      notices.forEach(tell);
    }
  },
  print: () => "",
  exitStatus: (status) => status,
});

const howToFold = (agent: string) =>
  `to fold ${agent}'s old turns, add --policies digest,fold; its reasoning is then bound to the fold, so the conversation can go on only through the proxy`;
