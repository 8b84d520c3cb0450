import { expect, onTestFinished, test, vi } from "vitest";
import { HOSTS } from "../../src/hosts/all";
import { createUpstreams } from "../../src/proxy/upstream";
import { sandbox } from "../support/sandbox";

const OWN = "http://127.0.0.1:7484";
const upstreams = (chosen, env = {}) => createUpstreams(new URL(OWN), chosen && new URL(chosen), env);
const spelled = ({ base, path }) => base.origin + path;

test.each([
  [undefined, {}, "/v1/messages?beta=true", {}, "https://api.anthropic.com/v1/messages?beta=true"],
  [undefined, {}, "/v1/responses", {}, "https://api.openai.com/v1/responses"],
  [undefined, {}, "/v1/responses", { "chatgpt-account-id": "1" }, "https://chatgpt.com/backend-api/codex/responses"],
  [undefined, { ANTHROPIC_BASE_URL: OWN }, "/v1/messages", {}, "https://api.anthropic.com/v1/messages"],
  [
    "https://g.example/v1/",
    { OPENAI_BASE_URL: "https://x.example" },
    "/v1/responses",
    {},
    "https://g.example/v1/responses",
  ],
  ["https://g.example/team?v=2", {}, "/v1/messages?a=1", {}, "https://g.example/team/v1/messages?a=1&v=2"],
])("with the upstream %s and %o, %s has its place", (chosen, env, path, headers, expected) => {
  expect(spelled(upstreams(chosen, env).findTarget(path, headers))).toBe(expected);
});

test.each([
  [undefined, "https://own.example/api/responses"],
  ["https://g.example", "https://g.example/api/responses"],
  ["https://g.example/other", "https://g.example/other/responses"],
])("the upstream %s stands in for a host's base", (chosen, expected) => {
  const { through, findTarget } = upstreams(chosen);
  const path = `${new URL(through("https://own.example/api")).pathname}/responses`;
  expect(spelled(findTarget(path, {}))).toBe(expected);
});

test("the proxy is not its own upstream", () => {
  expect(() => upstreams("http://localhost:7484")).toThrow("the upstream is the proxy itself");
});

function redirected(name, files, args = [], env = {}) {
  const box = sandbox(env);
  for (const [file, content] of Object.entries(files)) box.write(`../${file}`, content);
  const start = { env: box.env, cwd: box.cwd, args, scratch: box.env.TMPDIR };
  return HOSTS.find((host) => host.name === name).behindProxy(start, {
    address: OWN,
    through: (base) => `via ${base}`,
  });
}

test("Codex keeps the provider that its arguments, profile or settings choose", () => {
  const providers = ["a", "b"].map((name) => `[model_providers.${name}]\r\nbase_url = "https://${name}.example"`);
  const files = {
    ".codex/config.toml": `\ufeffmodel_provider = "a"\r\n${providers.join("\r\n")}`,
    ".codex/work.config.toml": 'model_provider = "b"',
  };
  const pointing = (name) => ["-c", `model_providers.${name}.base_url="via https://${name}.example"`];
  expect(redirected("codex", files, ["exec", "--", "go"]).args).toEqual(["exec", ...pointing("a"), "--", "go"]);
  expect(redirected("codex", files, ["-p", "work"]).args.slice(2)).toEqual(pointing("b"));
  expect(redirected("codex", files, ["--config=model_provider=b"]).args.slice(1)).toEqual(pointing("b"));
  expect(redirected("codex", {}).args).toEqual(["-c", `openai_base_url="${OWN}/v1"`]);
  expect(() => redirected("codex", files, ["--oss"])).toThrow("has no base_url");
});

test("pi keeps its base addresses, and its requests are turned aside as they leave", async () => {
  const providers = { own: { baseUrl: "https://api.deepseek.com/" } };
  const files = { ".pi/agent/models.json": JSON.stringify({ providers }) };
  const { default: extend } = await import(redirected("pi", files).args[1]);
  const registered = [];
  vi.stubGlobal("fetch", (url) => url);
  onTestFinished(() => void vi.unstubAllGlobals());
  extend({
    on(event, handle) {
      const model = { baseUrl: `https://api.${event === "session_start" ? "deepseek" : "anthropic"}.com` };
      handle({}, { model, modelRegistry: { getAll: () => [model] } });
    },
    registerProvider: (_, { baseUrl }) => registered.push(baseUrl),
  });
  expect(registered).toEqual(["via https://api.anthropic.com"]);
  for (const url of ["https://api.deepseek.com/chat/completions", "https://openrouter.ai/api/v1/messages"])
    expect(fetch(url)).toBe(`via ${url}`);
  expect(fetch("https://api.deepseek.com.example/v1")).toBe("https://api.deepseek.com.example/v1");
});

test("the other hosts keep their gateways, or are not started", () => {
  const gateway = "https://g.example";
  const claude = { ".claude/settings.json": JSON.stringify({ env: { ANTHROPIC_BASE_URL: gateway } }) };
  expect(redirected("claude", claude, [], { ANTHROPIC_BASE_URL: OWN }).env.ANTHROPIC_BASE_URL).toBe(`via ${gateway}`);
  expect(() => redirected("claude", claude, ["--settings", "x"])).toThrow("export it instead");
  const project = { "work/.claude/settings.json": claude[".claude/settings.json"] };
  expect(() => redirected("claude", project)).toThrow("if you trust it, export the same value");
  expect(redirected("claude", project, [], { ANTHROPIC_BASE_URL: gateway }).args[0]).toBe("--settings");
  for (const cloud of ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS"])
    expect(() => redirected("claude", {}, [], { [cloud]: "1" })).toThrow("would pass the proxy by");
  const policy = (settings) => ({ ".claude/remote-settings.json": JSON.stringify(settings) });
  expect(() => redirected("claude", policy({ model: "opus" }))).toThrow("would drop the policy");
  expect(redirected("claude", policy({})).env.ANTHROPIC_BASE_URL).toBe("via https://api.anthropic.com");
  expect(redirected("gemini", {}, [], { GOOGLE_GEMINI_BASE_URL: gateway }).env).toEqual({
    GOOGLE_GEMINI_BASE_URL: `via ${gateway}`,
  });
  expect(() => redirected("gemini", { ".gemini/.env": `CODE_ASSIST_ENDPOINT=${gateway}` })).toThrow("export it");
  const own = (baseURL) => ({ theme: "dark", provider: { team: { options: { apiKey: "dummy", baseURL } } } });
  const { env } = redirected("opencode", {}, [], { OPENCODE_CONFIG_CONTENT: JSON.stringify(own(gateway)) });
  expect(JSON.parse(env.OPENCODE_CONFIG_CONTENT)).toEqual(own(`via ${gateway}`));
});
