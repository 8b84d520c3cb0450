// Routes JSON-RPC messages between a client and a wrapped server. A message that pith does not change keeps its bytes.

import type { Context } from "../../../system/context";
import { attempt } from "../../../text/errors";
import { joinJsonArray, joinJsonObject, splitJsonArray, splitJsonObject } from "../../../text/json-edits";
import { type CallParams, WrappedTools } from "./tools";

interface Ends {
  toClient(line: Buffer | string): void;
  toServer(line: Buffer | string): void;
  readonly defer: boolean;
  readonly context: Context;
}

/** Returns the message to send on, or nothing if it ends here. */
type MessageHandler = (message: string) => string | undefined;

/** Passes JSON-RPC lines both ways, and pairs the server's answers with the few requests that concern tools. */
export class McpRelay {
  private readonly tools: WrappedTools;
  private readonly awaited = new Map<string, MessageHandler>();
  private readonly answering = new Set<Promise<unknown>>();
  private asked = 0;

  constructor(private readonly ends: Ends) {
    this.tools = new WrappedTools(ends.defer, ends.context, (params) => this.askForList(params));
  }

  fromClient(line: Buffer): void {
    const answers: Promise<string>[] = [];
    pass(line, this.ends.toServer, (message) => this.request(message, answers));
    if (answers.length === 0) return;
    const sent = Promise.all(answers).then((all) => {
      this.ends.toClient(`${isBatch(`${line}`) ? joinJsonArray(all) : all[0]}\n`);
      this.answering.delete(sent);
    });
    this.answering.add(sent);
  }

  fromServer(line: Buffer): void {
    pass(line, this.ends.toClient, (message) => {
      const { id, method } = JSON.parse(message) ?? {};
      if (method === "notifications/tools/list_changed") this.tools.forget();
      // The server numbers its own requests, and may use the same ids as the client.
      if (method !== undefined) return message;
      const key = requestKey(id, message);
      const step = this.awaited.get(key);
      this.awaited.delete(key);
      return step ? step(message) : message;
    });
  }

  /** Waits for the wrapper's own answers, once the server has gone. */
  async answered(): Promise<void> {
    for (const step of this.awaited.values()) attempt(() => step("{}"));
    await Promise.all(this.answering);
  }

  private request(message: string, answers: Promise<string>[]): string | undefined {
    const { id, method, params: given } = JSON.parse(message) ?? {};
    const params: CallParams = given ?? {};
    if (method === "notifications/cancelled") this.awaited.delete(JSON.stringify(params.requestId));
    if (id === undefined) return message;
    const expect = (step: MessageHandler) => this.awaited.set(requestKey(id, message), step);
    if (method === "tools/list") expect((reply) => this.tools.listed(reply, params));
    if (method === "tasks/result") expect((reply) => this.tools.returned(reply, "task"));
    if (method !== "tools/call") return message;

    const result = this.tools.answer(params);
    if (!result) {
      expect((reply) => this.tools.returned(reply, params.name ?? ""));
      return this.tools.call(message, params);
    }
    const envelope = { jsonrpc: '"2.0"', id: splitJsonObject(message).id };
    answers.push(result.then((result) => joinJsonObject({ ...envelope, result: JSON.stringify(result) })));
    return undefined;
  }

  private askForList(params: CallParams): Promise<string> {
    const id = `pith-${process.pid}-${++this.asked}`;
    this.ends.toServer(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/list", params })}\n`);
    return new Promise((resolve) => this.awaited.set(JSON.stringify(id), (reply) => void resolve(reply)));
  }
}

const isBatch = (text: string) => /^\s*\[/.test(text);

/** The key under which a request waits for its answer. An id too big for a number goes by its digits. */
function requestKey(id: unknown, message: string): string {
  return (typeof id === "number" && !Number.isSafeInteger(id) && splitJsonObject(message).id) || JSON.stringify(id);
}

/**
 * Puts a line, or each message of a batch, through `step`. If nothing changes or the line is not JSON, its own bytes
 * are sent.
 */
function pass(line: Buffer, send: (line: Buffer | string) => void, step: MessageHandler): void {
  const text = attempt(() => line.toString()) ?? "";
  const messages = isBatch(text)
    ? (attempt<string[]>(() => JSON.parse(text) && splitJsonArray(text)) ?? [])
    : [text.trimEnd()];
  const kept = messages.flatMap((message) => attempt(() => step(message) ?? []) ?? message);
  if (messages.every((message, index) => message === kept[index])) send(line);
  else if (kept.length > 0)
    send(`${isBatch(text) ? joinJsonArray(kept) : kept[0]}${text.slice(text.trimEnd().length)}`);
}
