import { expect, test } from "vitest";
import { AskQuestion, splitWordParts } from "../../src/code/search/terms";
import { sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";

const RETRY = `export function retryRequest(send, attempts) {
  return send().catch((error) => (attempts > 0 ? retryRequest(send, attempts - 1) : Promise.reject(error)));
}
`;

function project() {
  const box = sandbox();
  box.write("src/net.js", `${RETRY}\nexport function openSocket(port) {\n  return { port };\n}\n`);
  box.write(
    "src/users.js",
    `import { retryRequest as again } from "./net.js";\n\nexport function loadUser(send) {\n  return again(send, 3);\n}\n`,
  );
  box.write("test/net.test.js", `function retriesRequests() {\n  return "request retry";\n}\n`);
  const ask = (...args) => JSON.parse(box.pith(["ask", "--json", ...args]).stdout);
  return { ...box, ask };
}
const names = ({ hits }) => hits.map(({ name }) => name);

test.each([
  ["parseHTTPHeaders", ["parse", "http", "headers"]],
  ["MAX_RETRY_2", ["max", "retry", "2"]],
  ["getURLs", ["get", "urls"]],
  ["größeÄndern 大小", ["größe", "ändern", "大小"]],
])("%s is split into words", (name, parts) => {
  expect(splitWordParts(name)).toEqual(parts);
});

test("a term matches its other forms in full, and its abbreviation in part", () => {
  const question = new AskQuestion("where is the configuration parsed");
  expect(question.tallyText("parse_config(parsing)")).toEqual({ counts: [0.4, 2], length: 3 });
});

test("the best symbol comes with its source and its caller", () => {
  const { stdout, status } = project().pith(["ask", "where are failed requests retried?"]);
  expect(status).toBe(0);
  expect(stdout.split("\n\n")[0]).toBe(
    `src/net.js#retryRequest (function)\n1-3:\n${RETRY}called at src/users.js:4 in loadUser: return again(send, 3);`,
  );
});

test("tests lead only when the question is about them", () => {
  const { ask } = project();
  expect(names(ask("retries requests"))[0]).toBe("retryRequest");
  expect(names(ask("the test that retries requests"))[0]).toBe("retriesRequests");
});

test("a source file comes before its copy in a bundle", () => {
  const { ask, write } = project();
  write("dist/net.js", RETRY);
  expect(ask("retries requests").hits[0].file).toBe("src/net.js");
});

test("paths are relative to the caller, and a changed file is seen", () => {
  const { pith, write, cwd, sh } = project();
  sh("git init -q");
  const first = () => JSON.parse(pith(["ask", "--json", "open socket"], { cwd: `${cwd}/test` }).stdout).hits[0];
  expect(first()).toMatchObject({ file: "../src/net.js", name: "openSocket", firstLine: 5 });
  write("src/net.js", "function openSecureSocket() {}\n");
  expect(first()).toMatchObject({ name: "openSecureSocket", firstLine: 1 });
});

test.each([100, 400, 2500])("pages of %i tokens keep to it, and name each hit once", (budget) => {
  const { ask, write } = project();
  const body = "  total = total + price(item, 'a rather long label');\n".repeat(300);
  const all = [1, 2, 3].map((each) => `sumInvoice${each}`);
  write("my files/in voice.js", all.map((name) => `function ${name}() {\n${body}}\n`).join(""));
  const pages = [];
  for (let from = 1; from; from = pages.at(-1).next) pages.push(ask("invoice", `--budget=${budget}`, `--from=${from}`));
  expect(pages.flatMap(names)).toEqual(all);
  for (const { text } of pages) expect(exactTokens(text)).toBeLessThanOrEqual(budget);
  const [{ last }] = pages[0].hits[0].passages;
  expect(pages[0].text).toContain(`… pith read 'my files/in voice.js:${last + 1}-302'\n`);
});

test("of a long symbol, the part that matches is shown, and the rest is named", () => {
  const { ask, write } = project();
  const filler = "  step();\n".repeat(200);
  write("main.js", `function main() {\n${filler}  flushCache();\n${filler}}\n`);
  const { hits, text } = ask("flush the cache", "--budget=200");
  const [name, part] = hits[0].passages;
  expect([name.source, part.first]).toEqual(["function main() {\n", 200]);
  expect(part.source).toContain("flushCache");
  expect(text).toContain(`… pith read main.js:2-199,${part.last + 1}-403\n`);
});

test("a script without symbols is one hit, in UTF-16 too, with credentials masked", () => {
  const { ask, write } = project();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  write("déploy.js", Buffer.from(`\ufeffpublish("${token}");\r\nfinish();`, "utf16le"));
  const result = ask("publish");
  expect(result.hits).toMatchObject([{ file: "déploy.js", kind: "file", name: "", lastLine: 2 }]);
  expect(JSON.stringify(result)).not.toContain(token);
});

test("a question that cannot be answered says what to do", () => {
  const { pith } = project();
  expect(pith(["ask", "zebra"])).toMatchObject({
    status: 1,
    stdout: "nothing matches in 3 source files; try other words, or pith find\n",
  });
  expect(pith(["ask", " ?? "])).toMatchObject({ status: 2, stderr: expect.stringContaining("has no words") });
  expect(pith(["ask", "socket", "--from=90"])).toMatchObject({ status: 2, stderr: expect.stringContaining("past") });
});

test("without its model or runtime, it says so and ranks by words", () => {
  const { pith, write, cwd } = project();
  const ask = () => pith(["ask", "--json", "open socket"], { env: { PITH_EMBEDDINGS: `${cwd}/model` } });
  expect(ask().stderr).toContain("has no onnx/model_quantized.onnx or onnx/model.onnx");
  write("model/onnx/model.onnx", "");
  const { stdout, stderr } = ask();
  expect(stderr).toContain('run "npm install @huggingface/transformers"');
  expect(JSON.parse(stdout)).toMatchObject({ usedModel: false, hits: { 0: { name: "openSocket" } } });
});

test("a project that is not trusted cannot name code to load", () => {
  const { pith, write, cwd } = project();
  write(".pith/config.toml", `embeddings = "${cwd}/model"\n`);
  write("model/onnx/model.onnx", "");
  write("model/node_modules/@huggingface/transformers/index.js", 'console.error("loaded");');
  const { stderr } = pith(["ask", "open socket"]);
  expect(stderr).toContain("not trusted");
  expect(stderr).not.toContain("loaded");
});
