// The policy `schemas`: drops from tool schemas the notes that only repeat their structure, such as the title
// "File Path" of the property `file_path`. What a schema accepts never changes.
//
// The schemas begin the cached prefix, so turning this on or off within a conversation buys the cache again once.

import type { JsonEditPath } from "../../text/json-edits";
import { sumBy } from "../../text/lists";
import { estimateTokens } from "../../text/tokens";
import type { Json } from "../../text/values";
import type { Conversation } from "../conversation";
import type { PolicyResult, ProxyPolicy } from "./policy";

/**
 * The keywords that hold schemas by name, and those that hold one or a list. The rest, such as `default`, hold data.
 */
const NAMED_SCHEMAS = ["properties", "$defs", "definitions"];
const NESTED_SCHEMAS = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
/** Only these values of `$schema` go. An older draft reads some keywords in another way, so its name says something. */
const USUAL_DRAFT = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;

export const schemasPolicy: ProxyPolicy<"schemas"> = {
  name: "schemas",
  allowedWhenBound: false,
  breaksCache: false,
  reasons: { "nothing-repeated": "the schemas repeat nothing" },

  apply: ({ conversation }) => trimSchemas(conversation),

  /**
   * It stores nothing, so it goes on trimming: the schemas begin the cached prefix, and to stop would change them. That
   * holds too when a model of unknown name turns out, at its first signature, to bind its reasoning.
   */
  whenBlocked({ conversation, modelFacts }, obstacle) {
    if (obstacle === "off" || modelFacts.bindsReasoning) return undefined;
    return { ...trimSchemas(conversation), ...(obstacle === "fault" && { declined: obstacle }) };
  },
};

interface NeedlessNote {
  readonly at: JsonEditPath;
  readonly text: string;
}

/** The edits depend on the schemas alone, so every request of a conversation gets the same. */
export function trimSchemas({ schemas }: Pick<Conversation, "schemas">): PolicyResult {
  const notes = schemas.flatMap(({ schema, at }) => findNeedlessNotes(schema, at, ""));
  if (notes.length === 0) return { declined: "nothing-repeated" };
  const savedTokens = sumBy(notes, ({ at, text }) => estimateTokens(`"${at.at(-1)}":${JSON.stringify(text)},`));
  return { edits: notes.map(({ at }) => ({ at, remove: true })), savedTokens };
}

/** `name` is that of the property or definition that the schema describes, if any. */
function findNeedlessNotes(schema: Json | undefined, at: JsonEditPath, name: string): NeedlessNote[] {
  if (Array.isArray(schema)) return schema.flatMap((each, index) => findNeedlessNotes(each, [...at, index], ""));
  return listEntries(schema).flatMap(([keyword, value]) => {
    const here = [...at, keyword];
    if (NAMED_SCHEMAS.includes(keyword))
      return listEntries(value).flatMap(([inner, each]) => findNeedlessNotes(each, [...here, inner], inner));
    if (NESTED_SCHEMAS.includes(keyword)) return findNeedlessNotes(value, here, "");
    return typeof value === "string" && saysNothing(keyword, value, name) ? [{ at: here, text: value }] : [];
  });
}

function saysNothing(keyword: string, text: string, name: string): boolean {
  if (keyword === "$schema") return USUAL_DRAFT.test(text);
  return (keyword === "title" || keyword === "description") && ["", normalize(name)].includes(normalize(text));
}

/** `lineCount`, `line_count` and "Line count." all become `linecount`. */
const normalize = (text: string) => text.toLowerCase().replace(/[\s_-]|\.$/g, "");

const listEntries = (value: Json | undefined): [string, Json | undefined][] =>
  typeof value === "object" && value !== null ? Object.entries(value) : [];
