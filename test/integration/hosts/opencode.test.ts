import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { opencode } from "../../../src/hosts/opencode";
import { handlesIn } from "../../support/sandbox";
import { hostSandbox, KEY_LINE, writeNoisyCommand } from "./harness";
import {
  expectHealthy,
  expectStandingText,
  expectView,
  ORDINARY_COMMANDS,
  outcomes,
  remove,
  SOURCE,
  setUp,
  takeOffPath,
  toolNames,
  writeLogServer,
} from "./plugins";

/** Without a terminal, opencode rejects whatever it would ask about, and by default then stops. */
const GO_ON = { experimental: { continue_loop_on_deny: true } };
const REJECTED = /rejected permission/;
const DENIED = /specified a rule which prevents/;

test("large results become views, once, and come back without a prompt; reads stay whole", async () => {
  const box = await hostSandbox("opencode");
  const output = writeNoisyCommand(box);
  box.write("cart.ts", SOURCE);
  const settings = {
    ...GO_ON,
    mcp: { ops: { type: "local", command: writeLogServer(box) } },
    permission: {
      "*": "ask",
      bash: { "./*": "allow", "grep *": "allow" },
      read: "allow",
      edit: "allow",
      ops_logs: "allow",
    },
  };
  box.write("opencode.jsonc", `// Ask first.\r\n${JSON.stringify(settings)}`);
  setUp(box, ["opencode", "--style", "terse:low"]);
  setUp(box, ["opencode", "--project"]);
  const began = Date.now();
  const session = await box.session([
    "./noisy 2",
    "./noisy 0",
    ([failed]) => box.shell(`pith get ${handlesIn(failed.text)[0]} 4950-5050`),
    ([failed]) => ({ tool: "pith_get", input: { handle: handlesIn(failed.text)[0], ranges: "4950-5050" } }),
    { tool: "ops_logs", input: {} },
    { tool: "read", input: { filePath: join(box.cwd, "cart.ts") } },
    { tool: "edit", input: { filePath: join(box.cwd, "cart.ts"), oldString: "total(150)", newString: "total(-1)" } },
    "grep -Hn price cart.ts",
    { tool: "pith_more", input: { op: "digest", help: true } },
  ]);
  const [failed, passed, byShell, byTool, mcp, read, , search, otherTool] = session.results;

  for (const result of [failed, passed, mcp]) expectView(box, result, output);
  // opencode marks no exit status as an error, and does not state it.
  expect(failed).toMatchObject({ isError: false, text: expect.stringMatching(/^\[pith\] exit 2/) });
  expect(passed).toMatchObject({ isError: false, text: expect.stringMatching(/^\[pith\] exit 0/) });
  for (const { text } of [byShell, byTool])
    for (const line of output.split("\n").slice(4949, 5050)) expect(text).toContain(line);
  expect(JSON.stringify(session.requests[5].messages.slice(-2))).toContain("image/png");
  expect(read.text.match(/export const price\d+ =/g)).toHaveLength(300);
  expect(readFileSync(join(box.cwd, "cart.ts"), "utf8")).toContain("total(-1)");
  expect(search.text.match(/price\d+ =/g)).toHaveLength(300);
  expect(otherTool.text).toMatch(REJECTED);
  expectStandingText(session);
  expect(toolNames(session.requests[0])).toContain("pith_get");
  expect(opencode.lastUsed(box.env)).toBeGreaterThanOrEqual(began);
  expectHealthy(box);
});

test("allowed, asked and denied commands end as without pith, also once the package is gone", async () => {
  const box = await hostSandbox("opencode");
  const bash = { "*": "allow", "touch deploy*": "deny", "touch docs": "ask" };
  box.write("opencode.json", JSON.stringify({ ...GO_ON, permission: { bash, read: { "*.key": "deny" } } }));
  box.write("signing.key", "private\n");
  const steps = [...ORDINARY_COMMANDS, "true && touch deploy", "touch docs"];
  const bare = await box.session([...steps, "seq 1500"]);
  expect(bare.results.at(-3).text).toMatch(DENIED);
  expect(bare.results.at(-2).text).toMatch(REJECTED);

  setUp(box, ["opencode"]);
  writeNoisyCommand(box);
  const session = await box.session([
    ...steps,
    "pith run -- touch deploy",
    `pith run -c 'true && touch deploy'`,
    `sh -c 'cd .. && pith run -- touch deploy'`,
    "pith digest signing.key",
    { tool: "pith_more", input: { op: "digest", input: { file: "signing.key" } } },
    "pith run -- touch docs",
    "pith run -- ./noisy 4",
    box.shell("seq 1500; sleep 900", { timeout: 5000 }),
  ]);
  expect(outcomes(session).slice(0, steps.length)).toEqual(outcomes(bare).slice(0, -1));
  const [timedOut, wrapped, asked, ...refused] = session.results.slice(steps.length).reverse();
  for (const { text } of refused) expect(text).toMatch(/opencode's rule .* denies/);
  expect(asked.text).toMatch(/asks about touch; run it without pith/);
  expect(["deploy", "../deploy", "docs"].filter((name) => existsSync(join(box.cwd, name)))).toEqual([]);
  expect(wrapped.text).toContain(KEY_LINE);
  expect(wrapped.text.match(/\[pith\]/g)).toHaveLength(1);
  expect(timedOut.text).toMatch(/^\[pith\] .*<shell_metadata>\nshell tool terminated command/s);

  remove(box, "package");
  const after = await box.session([...steps, "seq 1500"]);
  expect(outcomes(after)).toEqual(outcomes(bare));
  expect(after.requests[0].tools).toEqual(bare.requests[0].tools);
  expect(after.printed).not.toMatch(/pith(?!-test-)/);
});

test('under "bash": "ask", in a moved folder, only retrieval is let through', async () => {
  const box = await hostSandbox("opencode");
  writeNoisyCommand(box);
  box.env.OPENCODE_CONFIG_DIR = join(box.home, "my settings");
  box.write("../my settings/opencode.json", JSON.stringify({ ...GO_ON, permission: { bash: "ask" } }));
  setUp(box, ["opencode"]);
  takeOffPath(box);
  const get = `pith get ${handlesIn(box.pith(["run", "--", "./noisy", "0"]).stdout)[0]} --grep lease`;
  const others = [
    "touch made",
    "pith run -- touch made",
    `${get} > made`,
    `${get} && touch made`,
    `${get} $(touch made)`,
  ];
  const { results } = await box.session([get, ...others]);

  expect(results[0].text).toContain(KEY_LINE);
  expect(results.slice(1).map(({ text }) => REJECTED.test(text))).toEqual(others.map(() => true));
  expect(existsSync(join(box.cwd, "made"))).toBe(false);
});

test("an agent's own rules hold inside pith", async () => {
  const box = await hostSandbox("opencode");
  box.write("signing.key", "private\n");
  const permission = { read: { "*.key": "deny" }, bash: { "touch *": "deny" } };
  box.write("opencode.json", JSON.stringify({ ...GO_ON, agent: { build: { permission } } }));
  setUp(box, ["opencode"]);
  const { results, requests } = await box.session([
    "pith run -- touch made",
    "pith read signing.key",
    "pith run -- echo hi",
  ]);
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringContaining('bash: "touch *" denies touch'),
    expect.stringContaining('read: "*.key" denies it'),
    "hi\n",
  ]);
  expect(requests[0].tools.map(({ name }) => name).filter((name) => name.startsWith("pith_"))).toEqual(["pith_get"]);
});
