// The fold inside opencode. It changes only what is sent, so the stored session, the screen and undo keep every turn.

import { earlierFold } from "../../../fold/history";
import { isTable } from "../../../text/values";
import { isFirstSight } from "../../plugin/client";
import { FoldedConversation, type NextRequest } from "../../plugin/folding";
import { hasTestedRules, inSummaryPieces } from "../../plugin/providers";
import { UnseenFiles } from "../../plugin/unseen-files";
import { fitsRule } from "../permissions";
import { fetchMessages, type OpencodeClient, unwrapResponse } from "./api";
import { failureIn, inOpencodeForm, type OpencodeError, type OpencodeMessage, translateOpencode } from "./messages";

/** What is known of one session. A subagent has a session of its own. */
interface Session {
  readonly conversation: FoldedConversation;
  /** The latest prompt, which names the agent and the model. */
  prompt?: OpencodeMessage["info"];
  /** Those of the previous request, since opencode tells them only after the messages are settled. */
  limits?: Pick<NextRequest, "windowTokens" | "hasThinkingBudget">;
  unseen?: UnseenFiles;
  /** The messages that come next are for a summary. */
  isCompacting?: boolean;
  error?: OpencodeError;
}

export interface ChatParams {
  readonly sessionID: string;
  readonly agent: string;
  readonly model: { readonly limit?: { readonly context?: number; readonly input?: number } };
}

export interface OpencodeEvent {
  readonly type: string;
  readonly properties: { readonly sessionID?: string; readonly error?: OpencodeError };
}

const LOG_KEY = "pithFold";
/** The lines of a patch that replace whatever file has the name: `*** Add File: a` and `*** Move to: a`. */
const ADDED_FILE = /^\*\*\* (?:Add File|Move to): *(.+?)\s*$/gm;

/** The hooks that fold. They are needed even if `folds` is false, for a conversation that was folded before. */
export function foldInOpencode(client: OpencodeClient, directory: string, folds: boolean) {
  const sessions = new Map<string, Session>();
  const finishing = new Set<Promise<unknown>>();
  function sessionFor(id: string): Session {
    const session = sessions.get(id) ?? { conversation: openConversation(client, id, directory, folds) };
    sessions.set(id, session);
    return session;
  }

  return {
    async "experimental.chat.messages.transform"(_: unknown, output: { messages?: OpencodeMessage[] }) {
      const { messages } = output;
      const id = messages?.[0]?.info?.sessionID;
      if (!id || !isFirstSight(output)) return;
      const session = sessionFor(id);
      await session.conversation.guarded(async () => {
        const sent = await (session.isCompacting ? forSummary : forRequest)(messages, session, client, directory);
        // opencode goes on with the array that it passed.
        messages.splice(0, messages.length, ...sent);
      });
    },
    async "experimental.session.compacting"({ sessionID }: { sessionID: string }) {
      sessionFor(sessionID).isCompacting = true;
    },
    async "chat.params"({ sessionID, agent, model }: ChatParams, { options }: { options?: Record<string, unknown> }) {
      const session = sessions.get(sessionID);
      if (!session || agent === "title") return;
      session.isCompacting = false;
      if (agent !== session.prompt?.agent) return;
      const thinking = options?.thinking ?? options?.reasoningConfig;
      const hasThinkingBudget = isTable(thinking) && thinking.type === "enabled";
      session.limits = { windowTokens: model?.limit?.input || model?.limit?.context, hasThinkingBudget };
    },
    /** Refuses to overwrite a file whose text was folded away. A throw here fails the call, and not the run. */
    async "tool.execute.before"(
      { tool, sessionID }: { tool: string; sessionID: string },
      { args }: { args?: { filePath?: unknown; patchText?: unknown } },
    ) {
      const added = tool === "apply_patch" ? [...String(args?.patchText).matchAll(ADDED_FILE)] : [];
      for (const path of tool === "write" ? [args?.filePath] : added.map((match) => match[1])) {
        const refusal = sessions.get(sessionID)?.unseen?.refusal(path);
        if (refusal) throw new Error(refusal);
      }
    },
    async event({ event: { type, properties } }: { event: OpencodeEvent }) {
      const session = sessions.get(properties?.sessionID ?? "");
      if (session && type === "session.error") session.error = properties.error;
      if (!session || type !== "session.idle") return;
      const work = session.conversation.guarded(() => finishRun(session, client));
      finishing.add(work);
      await work;
      finishing.delete(work);
    },
    /** Waits for the ledger. opencode awaits no event, and `opencode run` exits as soon as its session is idle. */
    async dispose() {
      await Promise.all([...finishing, ...[...sessions.values()].map(({ conversation }) => conversation.book())]);
    },
  };
}

/** Whether this is `opencode run`, which has no screen, and exits at the first failed request. */
const isOneRun = () =>
  process.argv.includes("run") && !process.argv.some((word) => /^(?:-i|--interactive)$/.test(word));

function openConversation(client: OpencodeClient, id: string, cwd: string, folds: boolean): FoldedConversation {
  const path = { id };
  const readMetadata = async () => unwrapResponse(await client.session.get({ path })).metadata;
  let log: Promise<unknown> | undefined;
  return new FoldedConversation({
    host: "opencode",
    cwd,
    folds,
    loadLog() {
      log ??= readMetadata().then((metadata) => metadata?.[LOG_KEY]);
      return log;
    },
    async saveLog(next) {
      log = Promise.resolve(next);
      unwrapResponse(
        await client.session.update({ path, body: { metadata: { ...(await readMetadata()), [LOG_KEY]: next } } }),
      );
    },
    // `opencode run` shows no toast, and anywhere else a printed line would tear the screen.
    tell: (message) =>
      isOneRun() ? process.stderr.write(`${message}\n`) : client.tui.showToast({ body: { message, variant: "info" } }),
  });
}

/** The messages for the model's next request. This starts a fold if one is due. */
async function forRequest(messages: OpencodeMessage[], session: Session, client: OpencodeClient, directory: string) {
  const translation = translateOpencode(messages);
  const prompt = messages.findLast(({ info }) => info.role === "user")?.info;
  if (!prompt?.model || earlierFold(translation.history)) return [...messages];
  session.prompt = prompt;
  const request = { model: prompt.model.modelID, ...session.limits, allowsFold: () => allowsFold(prompt, client) };
  const form = await session.conversation.formFor(translation, request);
  session.unseen = form.fold && new UnseenFiles(form.fold, translation.history, directory);
  return inOpencodeForm(messages, translation, form);
}

/** The messages for opencode's own summary, with the last fold's record in place of its turns. */
async function forSummary(messages: OpencodeMessage[], { conversation }: Session) {
  const translation = translateOpencode(messages);
  const fold = await conversation.lastFold(translation.history);
  return inOpencodeForm(messages, translation, { fold, outdated: new Set() }, inSummaryPieces(fold?.record ?? ""));
}

/**
 * Whether a fold may start. `opencode run` and a subagent end at a rejected request, so there only a provider whose
 * rules are known gets one. For any other this throws, which puts the reason in the ledger.
 */
async function allowsFold(prompt: OpencodeMessage["info"], client: OpencodeClient): Promise<boolean> {
  if (!(await canFetch(prompt, client))) return false;
  if (!isOneRun() && !unwrapResponse(await client.session.get({ path: { id: prompt.sessionID } })).parentID)
    return true;
  const { providerID, modelID = "" } = prompt.model ?? {};
  const { providers } = unwrapResponse(await client.config.providers());
  const { npm = "", id = modelID } = providers.find((each) => each.id === providerID)?.models[modelID]?.api ?? {};
  if (hasTestedRules(npm, id)) return true;
  throw new Error(
    `${providerID}/${modelID} is not folded in opencode run or in a subagent, which a rejection would end`,
  );
}

/** Whether the agent may run `pith get`. opencode does not name a request's tools, so this goes by its rules. */
async function canFetch(
  { sessionID: id, agent, tools }: OpencodeMessage["info"],
  client: OpencodeClient,
): Promise<boolean> {
  const [agents, session, servers] = await Promise.all([
    client.app.agents().then(unwrapResponse),
    client.session.get({ path: { id } }).then(unwrapResponse),
    client.mcp.status().then(unwrapResponse),
  ]);
  const rules = [...(agents.find(({ name }) => name === agent)?.permission ?? []), ...(session.permission ?? [])];
  const mayRun = (tool: string, subject: string) =>
    tools?.[tool] !== false &&
    rules.findLast((rule) => fitsRule(rule.permission, tool) && fitsRule(rule.pattern, subject))?.action !== "deny";
  return mayRun("bash", "pith get 0123456789") || (servers.pith?.status === "connected" && mayRun("pith_get", "*"));
}

/** Books the run, and starts it again if it ended because the provider rejected the fold. */
async function finishRun(session: Session, client: OpencodeClient): Promise<void> {
  const { conversation, prompt, error } = session;
  session.error = undefined;
  const stored = error && prompt ? await fetchMessages(prompt.sessionID, client) : [];
  // The failed reply may not have its error stored yet.
  const failed = stored.findLast(({ info }) => info.role === "assistant");
  const failure = error && failed && failureIn(failed, error);
  const isRejected = await conversation.withdrawIfRejected({ ...translateOpencode(stored), failure });
  await conversation.book();
  if (!isRejected || !prompt) return;
  const { sessionID: id, agent, model, system, format, tools } = prompt;
  // A subagent's caller has been told of the failure by now, and may take the task up again.
  if (unwrapResponse(await client.session.get({ path: { id } })).parentID) return;
  // A prompt with no parts adds nothing to what the model is sent.
  const body = { agent, model, variant: model?.variant, system, format, tools, parts: [] };
  await client.session.promptAsync({ path: { id }, body });
}
