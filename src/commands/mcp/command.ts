// `pith mcp`: starts pith's own MCP server, or stands in front of another.

import * as v from "valibot";
import { HOSTS } from "../../hosts/all";
import { checkCommand } from "../../hosts/permissions/guard";
import { PithError } from "../../text/errors";
import { suggestNames } from "../../text/nearest";
import { COMMAND_WORDS, defineOperation, field, flag } from "../ops/operation";
import { serve } from "./server" with { load: "lazy" };
import { wrapServer } from "./wrap/wrap" with { load: "lazy" };

export const mcpCommand = defineOperation({
  name: "mcp",
  summary: "Serve pith's tools over MCP, on standard input and output",
  details: "It runs no shell command, and reads no file outside the client's roots.",
  example: "pith mcp --host claude",
  input: v.strictObject({
    host: field(v.optional(v.string("must be text")), "The agent that is calling, whose rules then apply", {
      value: "NAME",
    }),
    wrap: field(flag, "Stand in front of another server instead, and digest its large results"),
    defer: field(flag, "With --wrap, list each tool in one sentence, and give its schema on demand"),
    server: field(v.optional(v.array(v.string("must be text")), []), "With --wrap, the server and its arguments", {
      value: COMMAND_WORDS,
    }),
  }),
  positionals: ["server"],
  async run({ host, wrap, defer, server }, context): Promise<number> {
    const hosts = HOSTS.map(({ name }) => name);
    if (host !== undefined && !hosts.includes(host)) {
      throw new PithError("usage", `unknown host ${host}; ${suggestNames(host, hosts)}`);
    }
    if (wrap && server.length === 0)
      throw new PithError("usage", "the server is missing; try: pith mcp --wrap -- SERVER");
    if (wrap) {
      // The environment tells whose shell this may be, whatever --host says.
      checkCommand(server, { ...context, startsServer: true });
      return wrapServer(server, { defer }, { ...context, host });
    }
    if (defer || server.length > 0) throw new PithError("usage", "--wrap is missing; try: pith mcp --wrap -- SERVER");
    await serve({ ...context, host });
    return 0;
  },
  print: () => "",
  exitStatus: (status) => status,
});
