import { expect, test } from "vitest";
import { guardAgent, guardWriting } from "./permissions";

const both = (verdict) => ({ pith_edit: verdict, pith_change: verdict });

test.each([
  [
    { edit: "ask", bash: "allow" },
    { edit: "ask", ...both("ask"), bash: "allow" },
  ],
  [{ edit: { "*": "deny" } }, { edit: { "*": "deny" }, ...both("deny") }],
  [
    { pith_edit: "allow", edit: "ask" },
    { pith_edit: "allow", edit: "ask", pith_change: "ask" },
  ],
])("opencode's rule for edits passes to the tools that write: %j", (permission, guarded) => {
  expect(JSON.stringify(guardWriting(permission))).toBe(JSON.stringify(guarded));
});

test.each([["ask"], [{ edit: "allow" }], [{ "*": "deny", edit: "ask" }], [{ edit: "ask" }, { "pith_*": "deny" }]])(
  "no rule is loosened, and none is added without need: %j",
  (permission, outer = {}) => expect(guardWriting(permission, outer)).toEqual(permission),
);

test.each([
  [{ edit: { "prod.yaml": "ask" } }, both("ask")],
  [{ read: { "*.key": "deny" } }, { pith_read: "deny", pith_find: "deny", pith_more: "deny", ...both("deny") }],
  [{ edit: "allow", bash: "deny" }, {}],
  [{ edit: { "prod.yaml": "deny" }, "pith_*": "allow" }, {}],
])("an agent's own rules for paths pass to pith's tools: %j", (permission, added) => {
  expect(guardAgent(permission)).toEqual({ ...permission, ...added });
});
