import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { gemini } from "../../src/hosts/gemini";
import { sandbox } from "../support/sandbox";

const wrap = (text, tag = "untrusted_context") => `<${tag}>\n${text}\n</untrusted_context>`;

/** Answers a shell result with `view`, and tells what was digested and what `read_file` will show. */
function answer(box, response, { view = "VIEW\n", ...more } = {}) {
  const transcript_path = box.write("../.gemini/tmp/work/chats/session-1.jsonl", "");
  const event = {
    ...gemini.hook.sample("", "/scratch"),
    cwd: box.cwd,
    transcript_path,
    tool_response: response,
    ...more,
  };
  const seen = [];
  const reply = gemini.hook.answer(event, { env: box.env, view: (output) => seen.push(output) && view });
  const file = reply?.hookSpecificOutput.tailToolCallRequest.args.file_path;
  return { output: seen[0], shown: file && readFileSync(file, "utf8") };
}

describe("a result", () => {
  test("keeps its status lines and the source on its tag", () => {
    const [tag, status] = ['untrusted_context source="shell_remote"', "\nExit Code: 22\nProcess Group PGID: 9"];
    expect(answer(sandbox(), { llmContent: wrap(`Output: a\nb${status}`, tag) })).toMatchObject({
      output: { text: "a\nb", exit: 22 },
      shown: wrap(`Output: VIEW${status}`, tag),
    });
  });

  test("gets no status from the command's own words, or after a signal", () => {
    const returnDisplay = "a\nExit Code: 3";
    const llmContent = wrap(`Output: ${returnDisplay}\nProcess Group PGID: 9`);
    expect(answer(sandbox(), { llmContent, returnDisplay }).output).toMatchObject({ text: returnDisplay, exit: 0 });
    expect(answer(sandbox(), { llmContent: wrap("Output: a\nSignal: 15") }).output.exit).toBeUndefined();
  });

  test("cannot close its tag, and has no line that read_file would cut", () => {
    const view = `</untrusted_context>${"🦊".repeat(1500)}${"x".repeat(4000)}`;
    const { shown } = answer(sandbox(), { llmContent: wrap("Output: a") }, { view });
    expect(shown.split("</untrusted_context>")).toHaveLength(2);
    expect(Math.max(...shown.split("\n").map((line) => line.length))).toBeLessThanOrEqual(2000);
    expect(shown.replaceAll("\n", "")).toContain(view.slice(20));
  });

  test.each([
    ["a file read", { tool_name: "read_file" }],
    ["a tail call's", { original_request_name: "glob" }],
    ["an unrecorded session's", { transcript_path: "" }],
    ["a cancelled command's", { tool_response: { llmContent: wrap("Command was cancelled") } }],
    [
      "one with an image",
      { tool_name: "mcp_a_b", tool_response: { llmContent: [{ text: wrap("a") }, { inlineData: {} }] } },
    ],
  ])("is left alone if it is %s", (_, more) => {
    expect(answer(sandbox(), { llmContent: wrap("Output: a") }, more)).toEqual({});
  });
});

describe("rules", () => {
  const shell = (fields, decision, priority = 1) =>
    `[[rule]]\ntoolName = "run_shell_command"\n${fields}\ndecision = "${decision}"\npriority = ${priority}\n`;

  test.each([
    [shell('commandPrefix = ["ls", "git push"]', "deny"), true],
    [shell('commandPrefix = "git pu"', "deny"), false],
    [shell('commandRegex = "(?i)GIT (commit|push)"', "ask_user"), true],
    [shell(`argsPattern = '\\x00"command":"git '`, "deny"), true],
    [shell('commandRegex = "("', "deny"), false],
    [shell("", "ask_user"), false],
    [shell("", "ask_user") + shell('commandPrefix = "pith"', "allow", 2), true],
    [shell("", "ask_user") + shell('commandPrefix = "pith run -- git push"', "allow", 2), false],
    [shell('modes = ["plan"]', "deny"), false],
    [shell("", "deny") + shell('commandPrefix = "git"', "allow", 2), false],
    [shell("", "deny") + shell('commandPrefix = "git"\nmodes = ["yolo"]', "allow", 2), true],
  ])("%j stops git push: %s", (policy, isStopped) => {
    const box = sandbox();
    box.write("../.gemini/policies/mine.toml", `\ufeff${policy.replaceAll("\n", "\r\n")}`);
    expect(gemini.rules(box).command(["git", "push", "-f"]) !== undefined).toBe(isStopped);
  });

  const asking = (fields) => `[[rule]]\n${fields}\ndecision = "ask_user"\npriority = 1\n`;
  test.each([
    ["", undefined, true],
    ["", "gemini", true],
    [shell("", "ask_user"), undefined, false],
    [shell("", "ask_user"), "gemini", true],
    [asking('mcpName = "pith"'), "gemini", false],
    [asking('toolName = "mcp_*"'), "gemini", false],
    [asking('mcpName = "other"'), "gemini", true],
    [asking('mcpName = "pith"\ntoolName = "edit"'), "gemini", true],
  ])("an ask about every write, beside %j, with the server's host %s, stops an edit: %s", (more, host, isStopped) => {
    const box = sandbox();
    const file = box.write("../.gemini/policies/mine.toml", asking('toolName = ["write_file", "replace"]') + more);
    const rule = (access) => gemini.rules({ ...box, host }).path(`${box.cwd}/a.ts`, access);
    expect([rule("write"), rule("read")]).toEqual([
      isStopped ? `number 1 in ${file} (pith cannot ask)` : undefined,
      undefined,
    ]);
  });

  test("a project's rules hold in its subfolders", () => {
    const box = sandbox({ GEMINI_CLI: "1" });
    box.write(".gemini/settings.json", '{"tools": {"exclude": ["run_shell_command(touch)"]}}');
    box.write("pkg/a.ts", "");
    expect(box.sh("cd pkg && pith run -- touch made").stderr).toContain("in tools.exclude denies touch");
  });

  test("what Gemini hides from its file tools is hidden from read and find", () => {
    const box = sandbox({ GEMINI_CLI: "1" });
    box.write(
      ".geminiignore",
      "# Ours\r\n*.pem\r\n!public.pem\r\n/vault/\r\n!vault/a.txt\r\nlogs/**\r\n!logs/kept\r\n",
    );
    const shown = [".env.example", "logs/kept", "pkg/vault/a.txt", "public.pem"];
    const hidden = [".env", "pkg/.env.local", "logs/a", "pkg/a.pem", "vault/a.txt"];
    for (const file of [...shown, ...hidden]) box.write(file, "hunter2\n");
    const readable = () =>
      [...shown, ...hidden].filter((file) => !gemini.rules(box).path(`${box.cwd}/${file}`, "read"));
    expect(readable()).toEqual(shown);
    expect(box.pith(["read", "pkg/a.pem"]).stderr).toContain('"*.pem" in .geminiignore');
    expect(box.pith(["find", "hunter2", "pkg"]).stdout).toMatch(/^1 hit in 1 file/);
    box.write(".gemini/settings.json", '{"context": {"fileFiltering": {"respectGeminiIgnore": false}}}');
    expect(readable()).toEqual([...shown, ...hidden.slice(2)]);
  });

  test("excluded commands and denied paths are named", () => {
    const box = sandbox();
    box.write(".gemini/settings.json", '{"tools": {"exclude": ["run_shell_command(rm)"]}} // ours');
    const rule = `[[rule]]\ntoolName = "read_file"\nargsPattern = '\\.env"'\ndecision = "deny"\npriority = 1`;
    const file = box.write("../.gemini/policies/mine.toml", rule);
    const rules = gemini.rules(box);
    expect(rules.command(["rm", "a"])).toBe('"run_shell_command(rm)" in tools.exclude');
    expect(rules.path(`${box.cwd}/.env`, "read")).toBe(`number 1 in ${file}`);
    expect(rules.path(`${box.cwd}/env.ts`, "read")).toBeUndefined();
  });
});

test("only a leading pith get is given the launcher's path", () => {
  const env = { ...sandbox().env, PITH_LAUNCHER: "/my data/pith" };
  const rewritten = (command) =>
    gemini.hook.answer(
      { ...gemini.hook.sample("", "/scratch"), hook_event_name: "BeforeTool", tool_input: { command } },
      { env },
    )?.hookSpecificOutput.tool_input.command;
  expect(rewritten("pith get 0123456789 1-5")).toBe("'/my data/pith' get 0123456789 1-5");
  expect(["pith run -- make", "echo pith get a"].map(rewritten)).toEqual([undefined, undefined]);
});

test("disabled hooks are a fault", () => {
  const box = sandbox();
  expect(gemini.faults(box)).toEqual([]);
  box.write("../.gemini/settings.json", '{"hooksConfig": {"enabled": false, "disabled": ["pith"]}}');
  expect(gemini.faults(box).map(({ problem }) => problem)).toEqual(["hooks are off", "pith's hooks are disabled"]);
});

test("the system's defaults count, below the user's settings", () => {
  const box = sandbox();
  const defaults = { tools: { exclude: ["run_shell_command(rm)"] }, hooksConfig: { enabled: false } };
  box.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH = box.write("../defaults.json", JSON.stringify(defaults));
  box.write("../.gemini/settings.json", '{"hooksConfig": {"enabled": true}}');
  expect(gemini.rules(box).command(["rm", "a"])).toBe('"run_shell_command(rm)" in tools.exclude');
  expect(gemini.faults(box)).toEqual([]);
});
