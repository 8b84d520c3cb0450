import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/sandbox";

/** A real test run, which is past the size that passes whole. */
function suite(box, failing) {
  const passes = 'for (let n = 0; n < 150; n++) test("keeps total " + n, () => {});';
  const checks = ["rounds", "taxes", "ships"].map(
    (name) => `test("${name}", () => assert.equal(1, ${failing.includes(name) ? 2 : 1}));`,
  );
  const imports = 'const { test } = require("node:test"); const assert = require("node:assert");';
  box.write("cart.test.js", [imports, passes, ...checks].join("\n"));
  return box.pith(["run", "--wait", "60", "--", "node", "--test-reporter=tap", "cart.test.js"]).stdout;
}

describe("a command that runs again", () => {
  test("says what is fixed and what still fails, in a view that stands alone", () => {
    const box = sandbox();
    expect(suite(box, ["rounds", "taxes"])).not.toContain("since the last run");
    const second = suite(box, ["taxes"]);
    expect(second).toContain("since the last run: 1 fixed (rounds); 1 still failing\n");
    expect(second).toContain("taxes");
    expect(suite(box, [])).toContain("since the last run: 1 fixed (taxes)\n");
    expect(suite(box, [])).not.toContain("since the last run");
    expect(suite(box, ["ships"])).toContain("since the last run: 1 new\n");
  });

  test("does not call a failure fixed when a new one may have stopped the run first", () => {
    const box = sandbox();
    suite(box, ["rounds", "taxes"]);
    expect(suite(box, ["taxes", "ships"])).toContain(
      "1 fixed or not reached (rounds); 1 new (ships); 1 still failing (taxes)",
    );
  });

  test("is compared with nothing after a purge", () => {
    const box = sandbox();
    suite(box, ["rounds"]);
    box.pith(["store", "purge"]);
    expect(box.sh(`grep -rl rounds ${box.store}`).stdout).toBe("");
    expect(suite(box, ["taxes"])).not.toContain("since the last run");
  });
});

describe("the source under a failure", () => {
  const SOURCE = "int total(void) {\n  int sum = 0;\n  return sum + shipping;\n}\n";
  const compile = (box, path) => {
    box.write("../build.log", `${"compiling a part\n".repeat(900)}${path}:3:16: error: shipping is undeclared\n`);
    return box.pith(["run", "-c", "tr a a < ../build.log; exit 1"]).stdout;
  };

  test.each(["src/cart.c", "cart.c"])("is shown for %s", (path) => {
    const box = sandbox();
    box.write("src/cart.c", SOURCE);
    expect(compile(box, path)).toContain("    2 |   int sum = 0;\n  > 3 |   return sum + shipping;\n");
  });

  test("has its credentials masked", () => {
    const box = sandbox();
    box.write("cart.c", SOURCE.replace("shipping", 'connect("postgres://shop:k3yhole77@db/shop")'));
    expect(compile(box, "cart.c")).toMatch(/> 3 \| .*shop:\[redacted/);
  });

  test.each(["../outside.c", "link.c", ".private/cart.c", "node_modules/cart.c", "twice.c"])(
    "is not shown for %s",
    (path) => {
      const box = sandbox();
      symlinkSync(box.write("../outside.c", SOURCE), join(box.cwd, "link.c"));
      for (const name of [".private/cart.c", "node_modules/cart.c", "a/twice.c", "b/twice.c"]) box.write(name, SOURCE);
      mkdirSync(join(box.cwd, ".git"));
      const view = compile(box, path);
      expect(view).toContain(`${path}:3:16`);
      expect(view).not.toContain("return sum");
    },
  );
});
