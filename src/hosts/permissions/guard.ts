// The guard. A host cannot see which files pith opens or which commands it runs, so pith holds itself to the host's
// permission rules, and to the roots that an MCP client has named. Whatever touches a user's path asks here first.

import { resolve } from "node:path";
import type { Caller } from "../../system/context";
import { folderHolds, realPath } from "../../system/paths";
import { PithError } from "../../text/errors";
import { listCallingHosts } from "../calling-host";
import type { Access } from "../host";
import { loadDenials } from "./denials" with { load: "lazy" };

/** Gives the reason why a path is off limits, if it is. */
type PathJudge = (path: string, access: Access) => string | undefined;

/** Throws a refusal if the calling host would not run this. `command` is a shell line, or a program's words. */
export function checkCommand(command: string | readonly string[], caller: Caller): void {
  const denial = loadDenialsIfHosted(caller)?.command(command);
  if (denial) throw new PithError("refused", `${denial}; nothing was run`);
}

/** Throws a refusal if the caller may not read or write this path. */
export function checkPath(path: string, access: Access, caller: Caller): void {
  const reason = createPathJudge(caller)(path, access);
  if (reason) throw new PithError("refused", `cannot ${access} ${path}: ${reason}`);
}

/**
 * Makes a test of whether a path may be read. It suits many paths, since it reads the rules once, at its first call.
 */
export function pathFilter(caller: Caller): (path: string) => boolean {
  let judge: PathJudge | undefined;
  return (path) => {
    judge ??= createPathJudge(caller);
    return judge(path, "read") === undefined;
  };
}

/** Outside any host there are no rules, and the hosts' code is never loaded. */
function loadDenialsIfHosted(caller: Caller) {
  const hostNames = listCallingHosts(caller);
  return hostNames.length > 0 ? loadDenials(hostNames, caller) : undefined;
}

function createPathJudge(caller: Caller): PathJudge {
  const denials = loadDenialsIfHosted(caller);
  const roots = caller.roots?.map((root) => realPath(resolve(caller.cwd, root)));
  return (given, access) => {
    const path = resolve(caller.cwd, given);
    const isOutside = roots && !roots.some((root) => folderHolds(root, realPath(path)));
    return isOutside ? `it is outside the project (${roots.join(", ") || "none"})` : denials?.path(path, access);
  };
}
