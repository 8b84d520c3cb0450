// What the wrapper does to a server's tools, and the two tools that it adds.

import type { Tool } from "@modelcontextprotocol/server";
import { shortenToolOutput } from "../../../output/tool-output";
import type { Context } from "../../../system/context";
import { attempt, errorMessage } from "../../../text/errors";
import { joinJsonArray, joinJsonObject, splitJsonArray, splitJsonObject } from "../../../text/json-edits";
import { suggestNames } from "../../../text/nearest";
import { offeredOperations } from "../../ops/offered" with { load: "lazy" };
import type { McpReply } from "../answer";
import { answerInChild } from "../processes";
import { listTools } from "../tools";
import { checkArguments, fullDefinition, restoreTypes, shortenDefinition } from "./defer";
import { digestResult, textBlock } from "./results";

/** `pith get` as a tool, for a client that has no shell and does not run pith's own server. */
const GET_TOOL: Tool = {
  name: "pith_get",
  description: "Read more of a result that says `pith get HANDLE`.",
  inputSchema: listTools(offeredOperations()).find(({ name }) => name === "get")?.inputSchema ?? { type: "object" },
  annotations: { readOnlyHint: true },
};

export const SCHEMA_TOOL: Tool = {
  name: "pith_schema",
  description: "Show a tool's parameters and full description, which this server's list leaves out.",
  inputSchema: { type: "object", properties: { tool: { type: "string" } }, required: ["tool"] },
  annotations: { readOnlyHint: true },
};

export interface CallParams {
  readonly name?: string;
  readonly arguments?: Readonly<Record<string, unknown>>;
  readonly cursor?: string;
  readonly requestId?: unknown;
  readonly _meta?: object;
}

const INVALID_PARAMS = -32602;
const MAX_PAGES = 1000;

/** What the wrapper does to tool lists, calls and results. Messages come and go as JSON text. */
export class WrappedTools {
  /** The server's tools, in full. */
  private readonly known = new Map<string, string>();
  /** The definitions that the model has been given. */
  private readonly disclosed = new Set<string>();

  constructor(
    private readonly defer: boolean,
    private readonly context: Context,
    private readonly askForList: (params: CallParams) => Promise<string>,
  ) {}

  forget(): void {
    this.known.clear();
  }

  /** Rewrites the server's answer to `tools/list`, and adds the wrapper's own tools to its first page. */
  listed(reply: string, { cursor }: CallParams): string {
    const members = splitJsonObject(reply);
    const result = splitJsonObject(members.result);
    if (!result.tools) return reply;
    const theirs = this.learn(result.tools, cursor).map((tool) =>
      // A client refuses a result without the structured part that this schema promises, and a view has none.
      joinJsonObject({ ...splitJsonObject(this.defer ? shortenDefinition(tool) : tool), outputSchema: undefined }),
    );
    const ours = (cursor ? [] : this.own()).map((tool) => JSON.stringify(tool));
    return joinJsonObject({
      ...members,
      result: joinJsonObject({ ...result, tools: joinJsonArray([...theirs, ...ours]) }),
    });
  }

  /** Answers a call to one of the wrapper's own tools, or refuses a wrong guess. Other calls give `undefined`. */
  answer({ name = "", arguments: given, _meta }: CallParams): Promise<object> | undefined {
    const input = given ?? {};
    const own = this.own().find((tool) => tool.name === name);
    const { cwd, env, host } = this.context;
    const call = { tool: "get", args: input, cwd, host, roots: [] };
    if (own === GET_TOOL) return answerInChild(call, env, new AbortController().signal).then(toolResult, failedResult);
    if (own) return this.describe(String(input.tool ?? input.name), _meta).then(toolResult, failedResult);
    const tool = this.deferredTool(name);
    const fault = tool && attempt(() => checkArguments(tool, input));
    if (!fault) return undefined;
    return Promise.resolve(
      toolResult({ text: `pith: ${name} was not called: ${fault}\n${this.disclose(tool)}`, isError: true }),
    );
  }

  /** Rewrites a call on its way to the server. */
  call(request: string, { name = "" }: CallParams): string {
    const tool = this.deferredTool(name);
    if (!tool) return request;
    const members = splitJsonObject(request);
    const params = splitJsonObject(members.params);
    const input = params.arguments && restoreTypes(tool, params.arguments);
    return input === params.arguments
      ? request
      : joinJsonObject({ ...members, params: joinJsonObject({ ...params, arguments: input }) });
  }

  /** Rewrites a call's result on its way to the client. */
  returned(reply: string, name: string): string {
    const members = splitJsonObject(reply);
    const view = (text: string) => shortenToolOutput({ tool: name, text }, this.context)?.text;
    const result = members.result && this.explained(digestResult(members.result, view), name);
    const error = members.error && this.explainedError(members.error, name);
    return result === members.result && error === members.error ? reply : joinJsonObject({ ...members, result, error });
  }

  /** Adds a deferred tool's definition to its first failure, and to each that speaks of invalid input. */
  private explained(result: string, name: string): string {
    const tool = this.deferredTool(name);
    const members = tool ? splitJsonObject(result) : {};
    if (!tool || members.isError !== "true") return result;
    if (this.disclosed.has(tool) && !/invalid|validation/i.test(result)) return result;
    return joinJsonObject({
      ...members,
      content: joinJsonArray([...splitJsonArray(members.content), textBlock(this.disclose(tool))]),
    });
  }

  private explainedError(error: string, name: string): string {
    const tool = this.deferredTool(name);
    const { code, message } = JSON.parse(error) ?? {};
    if (!tool || code !== INVALID_PARAMS) return error;
    return joinJsonObject({ ...splitJsonObject(error), message: JSON.stringify(`${message}\n${this.disclose(tool)}`) });
  }

  /**
   * Gives a tool's definition. If the tool is unknown it asks the server, since the client's list may be an old one.
   */
  private async describe(name: string, _meta: object | undefined): Promise<McpReply> {
    const cursors = new Set<string | undefined>(this.known.has(name) ? [] : [undefined]);
    for (const cursor of cursors) {
      const { tools, nextCursor } = splitJsonObject(splitJsonObject(await this.askForList({ cursor, _meta })).result);
      this.learn(tools, cursor);
      if (nextCursor && cursors.size < MAX_PAGES) cursors.add(JSON.parse(nextCursor) || undefined);
    }
    const tool = this.known.get(name);
    if (tool) return { text: this.disclose(tool) };
    return { text: `pith: unknown tool ${name}; ${suggestNames(name, [...this.known.keys()])}`, isError: true };
  }

  private learn(page: string | undefined, cursor: string | undefined): string[] {
    if (!cursor) this.forget();
    const tools = splitJsonArray(page);
    for (const tool of tools) {
      const name = JSON.parse(tool)?.name;
      if (typeof name === "string") this.known.set(name, tool);
    }
    return tools;
  }

  private disclose(tool: string): string {
    this.disclosed.add(tool);
    return `Definition: ${fullDefinition(tool)}`;
  }

  /** The wrapper's own tools. If the server has one of the same name, as another wrapper does, the server's stays. */
  private own() {
    return [GET_TOOL, ...(this.defer ? [SCHEMA_TOOL] : [])].filter(({ name }) => !this.known.has(name));
  }

  private deferredTool(name: string): string | undefined {
    return this.defer ? this.known.get(name) : undefined;
  }
}

/** Turns a fault into one failed call, so that it does not end the wrapper. */
const failedResult = (error: unknown) => toolResult({ text: `pith: ${errorMessage(error)}`, isError: true });

function toolResult({ text, isError }: McpReply): object {
  // Newer revisions of the protocol require `resultType`, and older ones ignore it.
  return { resultType: "complete", content: [{ type: "text", text }], isError };
}
