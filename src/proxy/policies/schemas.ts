// Drops from tool schemas the notes that only repeat their structure. What a schema accepts never changes.

import type { JsonEditPath } from "../../text/json-edits";
import { sumBy } from "../../text/lists";
import { estimateTokens } from "../../text/tokens";
import type { Json } from "../../text/values";
import type { Conversation } from "../conversation";
import type { Verdict } from "./policy";

/** The keywords that hold schemas by name, and those that hold one or a list. The rest, as `default`, hold data. */
const NAMED = ["properties", "$defs", "definitions"];
const NESTED = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];
/** An older draft reads some keywords in another way, so its name says something. */
const USUAL_DRAFT = /^https?:\/\/json-schema\.org\/(draft-07|draft\/2020-12)\/schema#?$/;

interface Note {
  readonly at: JsonEditPath;
  readonly text: string;
}

/** It depends on the schemas alone, so every request of a conversation gets the same. */
export function trimSchemas({ schemas }: Pick<Conversation, "schemas">): Verdict {
  const notes = schemas.flatMap(({ schema, at }) => repeatsIn(schema, at, ""));
  if (notes.length === 0) return { declined: "nothing-repeated" };
  const savedTokens = sumBy(notes, ({ at, text }) => estimateTokens(`"${at.at(-1)}":${JSON.stringify(text)},`));
  return { edits: notes.map(({ at }) => ({ at, remove: true })), savedTokens };
}

function repeatsIn(schema: Json | undefined, at: JsonEditPath, name: string): Note[] {
  if (Array.isArray(schema)) return schema.flatMap((each, index) => repeatsIn(each, [...at, index], ""));
  return entriesOf(schema).flatMap(([key, value]) => {
    const here = [...at, key];
    if (NAMED.includes(key)) return entriesOf(value).flatMap(([own, each]) => repeatsIn(each, [...here, own], own));
    if (NESTED.includes(key)) return repeatsIn(value, here, "");
    return typeof value === "string" && saysNothing(key, value, name) ? [{ at: here, text: value }] : [];
  });
}

function saysNothing(key: string, text: string, name: string): boolean {
  if (key === "$schema") return USUAL_DRAFT.test(text);
  return (key === "title" || key === "description") && ["", spelling(name)].includes(spelling(text));
}

const spelling = (text: string) => text.toLowerCase().replace(/[\s_-]|\.$/g, "");
const entriesOf = (value: Json | undefined): [string, Json | undefined][] =>
  typeof value === "object" && value !== null ? Object.entries(value) : [];
