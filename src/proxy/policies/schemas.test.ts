import { expect, test } from "vitest";
import type { Json } from "../../text/values";
import { trimSchemas } from "./schemas";

function dropped(schema: Json): string[] {
  const { edits = [] } = trimSchemas({ schemas: [{ at: [], schema }] });
  return edits.map(({ at }) => at.join("."));
}

test("notes that repeat a name are dropped at any depth", () => {
  const row = { properties: { lineCount: { description: "Line count.", title: "Rows" } } };
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    properties: { file_path: { title: "File Path", description: "" }, rows: { anyOf: [{ items: row }] } },
    $defs: { Mode: { title: "Mode", description: "How to open it" } },
  };
  expect(dropped(schema)).toEqual([
    "$schema",
    "properties.file_path.title",
    "properties.file_path.description",
    "properties.rows.anyOf.0.items.properties.lineCount.description",
    "$defs.Mode.title",
  ]);
});

test("fields named like keywords, data, constraints and an older draft's name stay", () => {
  const schema = {
    $schema: "http://json-schema.org/draft-04/schema#",
    properties: {
      title: { type: "string", description: "标题" },
      description: true,
      page: { default: { title: "page" }, enum: [{ description: "" }], description: "Page?" },
    },
    required: [],
    additionalProperties: false,
  };
  expect(dropped(schema)).toEqual([]);
});
