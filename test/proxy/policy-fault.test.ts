import { expect, onTestFinished, test, vi } from "vitest";
import { digestPolicy } from "../../src/proxy/policies/digest";
import { transformRequest } from "../../src/proxy/transform";
import { takeFaults } from "../../src/text/errors";
import { sandbox } from "../support/sandbox";

test("a policy that throws has its cause noted, and the others still act", () => {
  const error = new Error("broken");
  const apply = vi.spyOn(digestPolicy, "apply").mockImplementation(() => {
    throw error;
  });
  onTestFinished(() => apply.mockRestore());
  const tools = [{ name: "bash", input_schema: { properties: { command: { title: "Command" } } } }];
  const body = JSON.stringify({ model: "claude-sonnet-4-5", tools, messages: [{ role: "user", content: "Hello" }] });

  const sent = transformRequest({ path: "/v1/messages", body }, { policies: ["digest", "schemas"] }, sandbox());

  expect(JSON.parse(sent.body).tools[0].input_schema).toEqual({ properties: { command: {} } });
  expect(sent.outcomes[0]).toEqual({ policy: "digest", savedTokens: 0, declined: "fault" });
  expect(takeFaults()).toEqual([{ where: "the proxy's policy digest", error }]);
});
