import { viewOfToolOutput } from "../../../output/tool-output";
import type { Context } from "../../../system/context";
import { attempt, errorMessage } from "../../../text/errors";
import { joinJsonArray, joinJsonObject, splitJsonArray, splitJsonObject } from "../../../text/json-edits";
import { suggestNames } from "../../../text/nearest";
import type { McpReply } from "../answer";
import { answerApart } from "../apart";
import { deferred, definitionOf, faultOfCall, withTypes } from "./defer";
import { GET_TOOL, SCHEMA_TOOL } from "./own-tools";
import { digestResult, textBlock } from "./results";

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
export class Tools {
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

  listed(reply: string, { cursor }: CallParams): string {
    const members = splitJsonObject(reply);
    const result = splitJsonObject(members.result);
    if (!result.tools) return reply;
    const theirs = this.learn(result.tools, cursor).map((tool) =>
      // A client refuses a result without the structured part that this schema promises, and a view has none.
      joinJsonObject({ ...splitJsonObject(this.defer ? deferred(tool) : tool), outputSchema: undefined }),
    );
    const ours = (cursor ? [] : this.own()).map((tool) => JSON.stringify(tool));
    return joinJsonObject({
      ...members,
      result: joinJsonObject({ ...result, tools: joinJsonArray([...theirs, ...ours]) }),
    });
  }

  /** The result of a call that is not for the server. */
  answer({ name = "", arguments: input = {}, _meta }: CallParams): Promise<object> | undefined {
    const own = this.own().find((tool) => tool.name === name);
    const { cwd, env, host } = this.context;
    const call = { tool: "get", args: input, cwd, host, roots: [] };
    if (own === GET_TOOL) return answerApart(call, env, new AbortController().signal).then(resultOf, failureOf);
    if (own) return this.describe(String(input.tool ?? input.name), _meta).then(resultOf, failureOf);
    const tool = this.deferredTool(name);
    const fault = tool && attempt(() => faultOfCall(tool, input));
    if (!fault) return undefined;
    return Promise.resolve(
      resultOf({ text: `pith: ${name} was not called: ${fault}\n${this.disclose(tool)}`, isError: true }),
    );
  }

  call(request: string, { name = "" }: CallParams): string {
    const tool = this.deferredTool(name);
    if (!tool) return request;
    const members = splitJsonObject(request);
    const params = splitJsonObject(members.params);
    const input = params.arguments && withTypes(tool, params.arguments);
    return input === params.arguments
      ? request
      : joinJsonObject({ ...members, params: joinJsonObject({ ...params, arguments: input }) });
  }

  returned(reply: string, name: string): string {
    const members = splitJsonObject(reply);
    const view = (text: string) => viewOfToolOutput({ tool: name, text }, this.context);
    const result = members.result && this.explained(digestResult(members.result, view), name);
    const error = members.error && this.explainedError(members.error, name);
    return result === members.result && error === members.error ? reply : joinJsonObject({ ...members, result, error });
  }

  /** A tool's first failure brings its definition, and so does each that speaks of invalid input. */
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
    const { code, message } = JSON.parse(error);
    if (!tool || code !== INVALID_PARAMS) return error;
    return joinJsonObject({ ...splitJsonObject(error), message: JSON.stringify(`${message}\n${this.disclose(tool)}`) });
  }

  /** The client may be going by a list that has since changed, or that it kept from another session. */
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
    return `Definition: ${definitionOf(tool)}`;
  }

  /** A server that has a tool of the same name, as another wrapper does, keeps it. */
  private own() {
    return [GET_TOOL, ...(this.defer ? [SCHEMA_TOOL] : [])].filter(({ name }) => !this.known.has(name));
  }

  private deferredTool(name: string): string | undefined {
    return this.defer ? this.known.get(name) : undefined;
  }
}

/** A fault fails one call, and must not end the wrapper. */
const failureOf = (error: unknown) => resultOf({ text: `pith: ${errorMessage(error)}`, isError: true });

function resultOf({ text, isError }: McpReply): object {
  // Newer revisions of the protocol require `resultType`, and older ones ignore it.
  return { resultType: "complete", content: [{ type: "text", text }], isError };
}
