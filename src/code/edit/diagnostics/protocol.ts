// The part of the Language Server Protocol that yields diagnostics, pulled or pushed.

import { basename, extname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as v from "valibot";
import type { MessageConnection } from "vscode-jsonrpc/node";
import { attempt, errorCode } from "../../../text/errors";

const FINDINGS = v.array(
  v.object({
    range: v.object({ start: v.object({ line: v.number(), character: v.number() }) }),
    severity: v.nullish(v.number(), 1),
    message: v.string(),
  }),
);

/** A diagnostic as a server words it: positions count from 0, and severities from 1 for an error. */
export type ServerDiagnostic = v.InferOutput<typeof FINDINGS>[number];
/** By absolute path. */
export type Findings = ReadonlyMap<string, readonly ServerDiagnostic[]>;
/** By absolute path. The server sees these in place of what is on disk. */
export type Texts = ReadonlyMap<string, string>;

const QUIET_MS = 300;
const ASK_AGAIN = ["-32801", "-32802"];
/** The protocol's names for languages, where they are not the extension. */
const LANGUAGES = Object.entries({
  typescript: "ts mts cts",
  typescriptreact: "tsx",
  javascript: "js mjs cjs",
  javascriptreact: "jsx",
  python: "py pyi",
  rust: "rs",
  ruby: "rb",
  csharp: "cs",
  c: "h",
  cpp: "cc cxx hh hpp",
  kotlin: "kt kts",
  shellscript: "sh bash",
  markdown: "md",
  yaml: "yml",
});

const uriOf = (path: string) => pathToFileURL(path).href;

export async function converse(connection: MessageConnection, root: string, texts: Texts): Promise<Findings> {
  const pushed = new Map<string | undefined, unknown>();
  const tasks = new Set<unknown>();
  let news = 0;
  connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => {
    const path = attempt(() => fileURLToPath(uri));
    pushed.set(path, diagnostics);
    news++;
  });
  connection.onUnhandledProgress(({ token, value }) => {
    if (value?.kind === "end") tasks.delete(token);
    else tasks.add(token);
    news++;
  });
  connection.onRequest("workspace/configuration", ({ items }) => items.map(() => null));
  for (const method of [
    "window/workDoneProgress/create",
    "workspace/diagnostic/refresh",
    "client/registerCapability",
  ]) {
    connection.onRequest(method, () => {
      news++;
      return null;
    });
  }
  connection.listen();

  const canPull = await greet(connection, root);
  for (const [path, text] of texts) {
    const textDocument = { uri: uriOf(path), languageId: languageOf(path), version: 1, text };
    await connection.sendNotification("textDocument/didOpen", { textDocument });
  }
  const paths = [...texts.keys()];
  const pullAll = async () => {
    const pulled = new Map<string | undefined, unknown>();
    for (const path of paths) pulled.set(path, await pull(connection, path));
    return pulled;
  };
  // A first question may be what sets a server loading.
  const early = canPull ? await pullAll() : undefined;
  // Nothing marks a server's last word, so wait until it has spoken of each file, has no work, and is quiet.
  for (let heard = -1; heard < news || tasks.size > 0 || !paths.every((path) => (early ?? pushed).has(path)); ) {
    heard = news;
    await sleep(QUIET_MS);
    if (!canPull) await untilIdle(connection, paths[0] ?? root);
  }
  // What it answered while it was loading may be empty.
  const said = early && news > 0 ? await pullAll() : (early ?? pushed);
  return new Map(paths.map((path) => [path, v.parse(FINDINGS, said.get(path))]));
}

/** Says whether diagnostics can be asked for. */
async function greet(connection: MessageConnection, root: string): Promise<boolean> {
  const { capabilities } = await connection.sendRequest<{ capabilities: { diagnosticProvider?: unknown } }>(
    "initialize",
    {
      processId: process.pid,
      rootUri: uriOf(root),
      workspaceFolders: [{ uri: uriOf(root), name: basename(root) }],
      capabilities: { textDocument: { publishDiagnostics: {}, diagnostic: {} }, window: { workDoneProgress: true } },
      // Otherwise tsserver starts to download packages, at every edit.
      initializationOptions: { disableAutomaticTypingAcquisition: true },
    },
  );
  await connection.sendNotification("initialized", {});
  await connection.sendNotification("workspace/didChangeConfiguration", { settings: {} });
  return Boolean(capabilities.diagnosticProvider);
}

async function pull(connection: MessageConnection, path: string): Promise<unknown> {
  try {
    const textDocument = { uri: uriOf(path) };
    return (await connection.sendRequest<{ items: unknown }>("textDocument/diagnostic", { textDocument })).items;
  } catch (error) {
    if (!ASK_AGAIN.includes(errorCode(error) ?? "")) throw error;
    await sleep(QUIET_MS);
    return pull(connection, path);
  }
}

/** A server that is checking types is quiet too, but answers a question about types only afterwards. Any answer will do. */
function untilIdle(connection: MessageConnection, path: string): Promise<unknown> {
  const place = { textDocument: { uri: uriOf(path) }, position: { line: 0, character: 0 } };
  return connection.sendRequest("textDocument/definition", place).catch(() => {});
}

function languageOf(path: string): string {
  const extension = extname(path).slice(1).toLowerCase();
  return LANGUAGES.find(([, extensions]) => extensions.split(" ").includes(extension))?.[0] ?? extension;
}
