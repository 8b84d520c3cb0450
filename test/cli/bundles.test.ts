import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../src/index";
import { ROOT, sandbox } from "../support/sandbox";

test.each(["bench/cases", "test/cases", "packs"])(
  "the built command gives the same views as the source on %s",
  async (folder) => {
    const box = sandbox();
    const built = JSON.parse(box.pith(["eval", join(ROOT, folder), "--show", "--json"]).stdout);
    const source = await evaluate({ dir: join(ROOT, folder), show: true }, { cwd: box.cwd, env: box.env });
    expect(built.cases.length).toBeGreaterThan(5);
    expect(built).toEqual(JSON.parse(JSON.stringify(source)));
  },
);
