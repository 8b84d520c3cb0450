import { resolve } from "node:path";
import type { Caller } from "../../system/context";
import { folderHolds, realPath } from "../../system/paths";
import { PithError } from "../../text/errors";
import { detectHost } from "../calling-host";
import type { Access } from "../host";
import { loadDenials } from "./denials" with { load: "lazy" };

/** `command` is a shell line, or a program's words. */
export function checkCommand(command: string | readonly string[], caller: Caller): void {
  const denial = loadDenialsIfHosted(caller)?.command(command);
  if (denial) throw new PithError("refused", `${denial}; nothing was run`);
}

export function checkPath(path: string, access: Access, caller: Caller): void {
  const reason = pathJudge(caller)(path, access);
  if (reason) throw new PithError("refused", `cannot ${access} ${path}: ${reason}`);
}

/** Tells which of many paths may be read. */
export function pathFilter(caller: Caller): (path: string) => boolean {
  let judge: ReturnType<typeof pathJudge> | undefined;
  return (path) => {
    judge ??= pathJudge(caller);
    return judge(path, "read") === undefined;
  };
}

function loadDenialsIfHosted(caller: Caller) {
  return caller.host || detectHost(caller.env) ? loadDenials(caller, withRealPath) : undefined;
}

function pathJudge(caller: Caller): (path: string, access: Access) => string | undefined {
  const denials = loadDenialsIfHosted(caller);
  const roots = caller.roots?.map((root) => realPath(resolve(caller.cwd, root)));
  return (given, access) => {
    const path = resolve(caller.cwd, given);
    if (!roots || roots.some((root) => folderHolds(root, realPath(path)))) return denials?.path(path, access);
    return `it is outside the project (${roots.join(", ") || "none"})`;
  };
}

/** A rule may name a link, or what it leads to. */
const withRealPath = (path: string) => [...new Set([path, realPath(path)])];
