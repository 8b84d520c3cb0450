import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "../support/sandbox";

function check(files) {
  const { write, sh } = sandbox({ CHECK: join(ROOT, "scripts/check-layers.mjs") });
  for (const [name, text] of Object.entries(files)) write(name, text);
  return sh('node "$CHECK" .');
}

test("imports may point down, or one way along a row", () => {
  const files = {
    "index.ts": 'export { run } from "./ops/run";',
    "retrieve/a.ts": 'import { b } from "../capture/b";\nimport "node:fs";',
    "digest/shapes/c.ts": 'import { d } from "../../text/d";\nimport "../fact";\nimport "node:buffer";',
  };
  expect(check(files)).toMatchObject({ status: 0, stderr: "" });
});

test.each([
  [{ "text/a.ts": '\nimport type {\n  B,\n} from "../store/b";' }, "text/a.ts:2: text may not import store"],
  [{ "store/a.ts": 'type B = import("../ops/b").B;' }, "store/a.ts:1: store may not import ops"],
  [{ "ops/a.ts": 'export * from "..";' }, "ops/a.ts:1: ops may not import index"],
  [{ "digest/a.ts": 'const fs = require("fs/promises");' }, "digest is pure, and may not import fs/promises"],
  [{ "helpers/a.ts": "" }, "helpers: in no layer"],
  [{ "cli/a.ts": 'import "../../test/b";' }, "../../test/b is in no layer"],
  [
    { "edit/a.ts": 'import "../notes/b";', "notes/b.ts": 'import "../proxy/c";', "proxy/c.ts": 'import "../edit/d";' },
    "edit imports notes, which leads back to edit",
  ],
])("%j is refused", (files, fault) => {
  expect(check(files)).toMatchObject({ status: 1, stderr: expect.stringContaining(fault) });
});
