import { expect, test } from "vitest";
import { readUsage } from "./bodies";
import { chatFormat } from "./formats/chat";

const EVENT = '{"usage":{"prompt_tokens":12,"completion_tokens":3}}';

test.for([
  ["a whole reply", EVENT],
  ["one line of a stream", `: ping\n\ndata: ${EVENT}\n\ndata: [DONE]\n\n`],
  ["an event that spans lines", `event: end\r\ndata: ${EVENT.replace(":{", ":\r\ndata: {")}\r\n\r\n`],
  ["a last event without its blank line", `data: ${EVENT}`],
])("usage is read from %s", ([, reply]) => {
  expect(readUsage(reply, chatFormat)).toEqual({ input: 12, cacheRead: 0, cacheWrite: 0, output: 3 });
});
