import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handlesIn, ROOT } from "../../support/sandbox";
import { hostSandbox, KEY_LINE, writeNoisyCommand } from "./harness";

const YOLO = { args: ["--yolo"] };
const rule = (prefix, decision) =>
  `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "${prefix}"\ndecision = "${decision}"\npriority = 100\n`;

async function noisyGemini(settings = {}) {
  const box = await hostSandbox("gemini");
  const file = join(box.home, ".gemini/settings.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...settings }, null, 2));
  return { ...box, output: writeNoisyCommand(box), launcher: join(box.home, ".local/share/pith/bin/pith") };
}
function setUp(box, ...args) {
  const done = box.pith(["setup", "gemini", ...args]);
  expect(done.status, done.stdout + done.stderr).toBe(0);
}
const hintIn = ({ text }) => /pith get \w+ [\d-]+/.exec(text)[0];
const outcomes = ({ results }) =>
  results.map((each) => ({ ...each, text: each.text.replace(/(PG?IDs?:? |gemini-shell-)\w+/g, "$1") }));

test("large results arrive as views in their own envelopes, and retrieval needs no approval", async () => {
  const args = [join(ROOT, "test/integration/hosts/noisy-server.mjs"), "../noisy.out"];
  const box = await noisyGemini({ mcpServers: { noisy: { command: process.execPath, args, trust: true } } });
  box.write("../.gemini/policies/mine.toml", rule("./noisy", "allow"));
  const source = box.write("cart.ts", box.output.slice(0, 20_000));
  setUp(box, "--style", "terse:low");
  const command = join(box.home, "bin/pith");
  // As when the folder in which setup put the command is not on Gemini's PATH.
  renameSync(command, `${command}.away`);

  const { results, requests } = await box.session([
    "./noisy 3",
    "./noisy 0",
    { tool: "mcp_noisy_logs", input: {} },
    { tool: "mcp_noisy_logs", input: { fail: true } },
    ([first]) => box.shell(hintIn(first)),
    (earlier) => box.shell(`pith get ${handlesIn(earlier[2].text)[0]} --grep shard`),
    ([first]) => ({ tool: "mcp_pith_get", input: { handle: handlesIn(first.text)[0], grep: "request 1\\d\\d " } }),
    { tool: "read_file", input: { file_path: source } },
    `${box.launcher} run -- touch wrapped`,
    ([first]) => box.shell(`${hintIn(first)}; touch chained`),
  ]);
  const [failed, passed, served, refused, fetched, searched, got, read, wrapped, chained] = results;
  for (const { text } of [failed, passed, served, refused]) {
    expect(text).toContain(KEY_LINE);
    expect(text.length).toBeLessThan(2000);
  }
  expect(failed.text).toMatch(
    /^<untrusted_context>\nOutput: \[pith\] exit 3,.*\nExit Code: 3\n.*<\/untrusted_context>$/s,
  );
  expect(passed.text).toMatch(/^<untrusted_context>\nOutput: \[pith\] exit 0,.*\]\nProcess Group PGID: \d+\n<\//s);
  expect(served.text).toMatch(/^<untrusted_context>\n\[pith\] .*\]\n<\/untrusted_context>$/s);
  expect([failed, passed, served, refused].map(({ isError }) => isError)).toEqual([false, false, false, true]);
  expect(fetched.text).toContain("handled request 4999 ");
  expect(searched.text).toContain(KEY_LINE);
  expect(got.text).toContain("handled request 150 ");
  expect(read.text).toBe(box.output.slice(0, 20_000));
  expect([wrapped.isError, chained.isError]).toEqual([true, true]);
  expect(box.sh("ls").stdout).toBe("cart.ts\nnoisy\n");
  expect(box.pith(["get", handlesIn(failed.text)[0], "--raw"]).stdout.trimEnd()).toBe(box.output.trimEnd());
  expect(JSON.stringify(requests[0])).toContain("pith style profile, terse:low");

  renameSync(`${command}.away`, command);
  const doctor = box.pith(["doctor"]);
  expect(doctor.status, doctor.stdout + doctor.stderr).toBe(0);
});

test("rules, shell syntax and background tasks work as without pith, and pith run gets round no rule", async () => {
  const box = await noisyGemini();
  box.write("../.gemini/policies/mine.toml", rule("touch denied", "deny") + rule("touch asked", "ask_user"));
  box.write("pkg/zoo.txt", "otter\n");
  const steps = [
    "true && touch denied",
    "touch asked",
    "touch allowed",
    "cd pkg && ls",
    "pwd",
    "cat > memo.txt <<'STOP'\na; b > c $HOME\nSTOP",
    "cat memo.txt",
    "grep -q walrus pkg/zoo.txt",
    box.shell("sleep 2", { is_background: true }),
    "head -n 200 ../noisy.out",
  ];
  const bare = outcomes(await box.session(steps, YOLO));
  expect(bare.slice(0, 3).map(({ isError }) => isError)).toEqual([true, true, false]);

  setUp(box);
  const wrapped = ["-- touch denied", "-c 'true && touch asked'"].map((rest) => `${box.launcher} run ${rest}`);
  const after = outcomes(await box.session([...steps, ...wrapped], YOLO));
  expect(after.slice(0, steps.length)).toEqual(bare);
  for (const { text } of after.slice(steps.length)) expect(text).toMatch(/Gemini CLI's rule .*mine\.toml/);
  expect(box.sh("ls").stdout).toBe("allowed\nmemo.txt\nnoisy\npkg\n");
});

test("views need neither the MCP server nor pith's policy, and a subagent without read_file loses nothing", async () => {
  const box = await noisyGemini({ mcp: { excluded: ["pith"] } });
  box.write(
    "../.gemini/agents/runner.md",
    "---\nname: runner\ndescription: Runs\ntools: [run_shell_command]\n---\nRun.\n",
  );
  setUp(box);
  rmSync(join(box.home, ".gemini/policies"), { recursive: true });
  box.write("brief", "#!/bin/sh\ntail -n 300 ../noisy.out\nexit 2\n", 0o755);
  const steps = [
    { tool: "invoke_agent", input: { agent_name: "runner", prompt: "go" } },
    "./brief",
    { tool: "complete_task", input: { result: "ran" } },
    "./brief",
  ];
  const { results } = await box.session(steps, YOLO);
  expect(results[1].text).toContain(`${box.output.split("\n").slice(-301).join("\n").trimEnd()}\nExit Code: 2`);
  expect(results[3].text).toContain("[pith] exit 2");
});

test("results pass whole where read_file is denied, and doctor says so", async () => {
  const box = await noisyGemini({ tools: { exclude: ["read_file"] } });
  expect(box.pith(["setup", "gemini"]).stdout).toContain("results pass whole");
  const { results } = await box.session(["./noisy 2"], YOLO);
  expect(results[0].text).toMatch(/handled request 9999 .*Exit Code: 2/s);
  expect(box.pith(["doctor"]).stdout).toContain('"read_file" in tools.exclude');
});

test("a project's setup works under GEMINI_CLI_HOME, and commands run once pith is gone", async () => {
  const box = await noisyGemini();
  box.env.GEMINI_CLI_HOME = join(box.home, "else where");
  box.write("../else where/.keep", "");
  renameSync(join(box.home, ".gemini"), join(box.env.GEMINI_CLI_HOME, ".gemini"));
  setUp(box, "--project");
  const then = (change, command) => () => change() ?? box.shell(command);
  const launcher = readFileSync(box.launcher, "utf8");
  const { results } = await box.session(
    [
      "./noisy 1",
      then(() => writeFileSync(box.launcher, launcher.replace(/^package=.*/m, "package=/gone")), "./noisy 2"),
      then(() => rmSync(box.launcher), "./noisy 3"),
    ],
    YOLO,
  );
  expect(results[0].text).toContain(KEY_LINE);
  expect(results[1].text).toMatch(/handled request 9999 .*Exit Code: 2/s);
  expect(results[2].text).toMatch(/handled request 9999 .*Exit Code: 3/s);
  expect(existsSync(join(box.home, ".gemini"))).toBe(false);
});

test("with Gemini's tool sandbox on, commands are confined as without pith, and views still arrive", async () => {
  const box = await noisyGemini({ security: { auth: { selectedType: "gemini-api-key" }, toolSandboxing: true } });
  box.write("flood", `#!/bin/sh\ncat flood.txt\nexit 3\n`, 0o755);
  box.write("flood.txt", box.output);
  const steps = ["touch inside; ls inside", "touch ../outside 2>/dev/null; true"];
  const bare = outcomes(await box.session(steps, YOLO));
  setUp(box);
  const fetch = (results) => ({
    tool: "mcp_pith_get",
    input: { handle: handlesIn(results[2].text)[0], grep: "shard" },
  });
  const session = await box.session([...steps, "./flood", fetch], YOLO);
  expect(existsSync(join(box.home, "outside"))).toBe(false);
  expect(outcomes(session).slice(0, 2)).toEqual(bare);
  for (const { text } of session.results.slice(2)) expect(text).toContain(KEY_LINE);
});

test("pith's tools hide the files that read_file refuses", async () => {
  const box = await hostSandbox("gemini");
  box.write(".geminiignore", "keys.txt\n");
  const files = ["keys.txt", ".env", "plain.txt"];
  for (const file of files) box.write(file, "A=hunter2\n");
  expect(box.pith(["setup", "gemini"]).status).toBe(0);
  const steps = files.flatMap((file) => [
    { tool: "read_file", input: { file_path: file } },
    { tool: "mcp_pith_read", input: { targets: [file] } },
  ]);
  const { results } = await box.session(steps, { args: ["--yolo"] });
  expect(results.map(({ text }) => text.includes("hunter2"))).toEqual([false, false, false, false, true, true]);
});
