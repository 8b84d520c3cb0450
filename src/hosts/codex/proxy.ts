import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseToml } from "../../system/text-files";
import { attempt, PithError } from "../../text/errors";
import { valueAt } from "../../text/values";
import type { Host, Start } from "../host";
import { readSettings } from "../settings-file";
import { codexFolder, configIn } from "./files";

const FLAGS = {
  config: { type: "string", short: "c", multiple: true },
  profile: { type: "string", short: "p" },
} as const;

export const codexBehindProxy: Host["behindProxy"] = (start, { address, through }) => {
  const { args } = start;
  const setting = settingsFor(start);
  const provider = args.includes("--oss") ? "oss" : (setting("model_provider") ?? "openai");
  const key = provider === "openai" ? ["openai_base_url"] : ["model_providers", provider, "base_url"];
  const base = setting(...key);
  if (!base && provider !== "openai")
    throw new PithError("refused", `Codex's provider ${provider} has no base_url; give it one, or start Codex plainly`);
  // With no base, the way that the user signed in decides, and only a request tells that.
  const pointing = ["-c", `${key.join(".")}="${base ? through(base) : `${address}/v1`}"`];
  // The last -c wins.
  return { args: args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, ...pointing) };
};

/** Codex takes no provider from a project's settings. */
function settingsFor({ env, args }: Start): (...at: string[]) => string | undefined {
  const { config = [], profile } = parseArgs({ args: [...args], options: FLAGS, strict: false }).values;
  const folder = codexFolder(env);
  const user = readSettings(configIn(folder));
  const layers = [
    ...config.toReversed().map((line) => override(`${line}`)),
    ...(profile
      ? [readSettings(join(folder, `${profile}.config.toml`)), valueAt(user, ["profiles", `${profile}`])]
      : []),
    user,
    attempt(() => readSettings(configIn("/etc/codex"))),
  ];
  return (...at) => layers.map((layer) => valueAt(layer, at)).find((value) => typeof value === "string");
}

/** A value that is not TOML is text. */
function override(line: string): unknown {
  const quoted = line.replace(/=(.*)/s, (_, value: string) => `=${JSON.stringify(value.trim())}`);
  return attempt(() => parseToml("-c", line)) ?? attempt(() => parseToml("-c", quoted));
}
