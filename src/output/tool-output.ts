import { statSync } from "node:fs";
import { SMALL_BYTES } from "../digest/small";
import type { ToolOutput } from "../hosts/host";
import { entriesFor } from "../store/artifacts";
import { readableStores } from "../store/location";
import { RunHistory } from "../store/run-history";
import type { Context } from "../system/context";
import type { Env } from "../system/env";
import { readInput } from "../system/input";
import { attempt } from "../text/errors";
import { CHARACTERS_PER_TOKEN } from "../text/page";
import { projectFiles } from "./project-files";
import { Session } from "./session";

/** As hosts spell them: `mcp__pith__get`, `mcp_pith_get`, `pith_get`, `pith-get`. A wrapped server has two as well. */
export const OWN_TOOL = /^(?:mcp_+)?pith[-_/]|pith_(?:get|schema)$/;
export const VIEW_HEAD = /^\[pith\] /m;
export const VIEW_FOOT = /^\[[\w, ]+: pith get ([0-9a-f]{10,64}) /m;

/** Stores what a host's tool returned, and gives its view. `undefined` leaves the result as it is, as any fault does. */
export function viewOfToolOutput(output: ToolOutput, context: Context): string | undefined {
  if (OWN_TOOL.test(output.tool)) return undefined;
  return attempt(() => view(output, { ...context, cwd: output.cwd ?? context.cwd, terminal: undefined }));
}

function view(output: ToolOutput, context: Context): string | undefined {
  const { tool, text, command, exit } = output;
  const { env, cwd } = context;
  const isRun = command !== undefined && exit !== undefined;
  const file = spillFile(output);
  if (!file && Buffer.byteLength(text) <= SMALL_BYTES) {
    if (isRun) for (const store of readableStores(env)) new RunHistory(store, cwd, command).settle(exit);
    return undefined;
  }
  const session = new Session(command ?? [], {}, context);
  const { store, settings } = session;
  // The end of a spilled flood may be a view, but then it does not begin as one.
  if (!store || (holdsView(text, settings.budget, env) && (!file || text.search(VIEW_HEAD) === 0))) return undefined;

  const spool = session.openSpool("stdout", store);
  try {
    for (const chunk of file ? readInput(file, cwd) : [Buffer.from(text)]) spool.write(chunk);
    const history = isRun ? new RunHistory(store, cwd, command) : undefined;
    const openSource = command === undefined ? undefined : projectFiles(context);
    const shown = session.show({ exit, surroundings: { history, openSource } }, false);
    if (isRun) history?.settle(exit);
    session.close("digest", exit, shown, tool);
    return shown[0]?.passed ? undefined : session.resultOf("stdout", shown[0]).text;
  } finally {
    spool.close();
  }
}

/** A file that is gone, or that the host has not finished writing, is of less use than the text. */
function spillFile({ file, text }: ToolOutput): string | undefined {
  const stats = file === undefined ? undefined : attempt(() => statSync(file));
  // The text may also hold the host's notice that it was cut.
  return stats?.isFile() && stats.size > Math.max(SMALL_BYTES, text.length - SMALL_BYTES) ? file : undefined;
}

/** Any program can print the marks of a view, so the text must also be of a view's size and name a real handle. */
function holdsView(text: string, budget: number, env: Env): boolean {
  if (text.length > budget * CHARACTERS_PER_TOKEN + SMALL_BYTES || !VIEW_HEAD.test(text)) return false;
  const [, handle] = VIEW_FOOT.exec(text) ?? [];
  return handle !== undefined && entriesFor(env, handle).length > 0;
}
