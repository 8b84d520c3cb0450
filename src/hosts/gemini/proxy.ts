import { join } from "node:path";
import { homeFolder } from "../../system/env";
import { findAbove } from "../../system/paths";
import { readUserFile, userFileText } from "../../system/text-files";
import { attempt, PithError } from "../../text/errors";
import type { Host } from "../host";
import { geminiFolder, settingsOf } from "./files";

const WITH_KEY = ["GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"] as const;
const SIGNED_IN = ["CODE_ASSIST_ENDPOINT", "https://cloudcode-pa.googleapis.com"] as const;

export const geminiBehindProxy: Host["behindProxy"] = ({ env, cwd }, { through }) => {
  const [signIn] = settingsOf({ env, cwd })("security", "auth", "selectedType");
  // With no way of signing in chosen, the first variable would itself choose one.
  const [variable, usual] = signIn === "gemini-api-key" || env[WITH_KEY[0]] ? WITH_KEY : SIGNED_IN;
  const files = [
    findAbove(cwd, ".gemini/.env"),
    findAbove(cwd, ".env"),
    join(geminiFolder(env), ".env"),
    join(homeFolder(env), ".env"),
  ];
  // Ours would hide it. Whether it counts depends on the folder's trust, which is Gemini CLI's to judge.
  const hidden = !env[variable] && files.find((file) => file && sets(file, variable));
  if (hidden) throw new PithError("refused", `${hidden} sets ${variable}; export it, so that the proxy can follow it`);
  return { env: { [variable]: through(env[variable] || usual) } };
};

function sets(file: string, variable: string): boolean {
  const text = attempt(() => userFileText(readUserFile(file) ?? Buffer.of())) ?? "";
  return new RegExp(`^[^#\n]*\\b${variable}\\b`, "m").test(text);
}
