import { expect, test, vi } from "vitest";
import { PithError } from "./errors";

test("an error from another bundle's copy of the class is still a PithError", async () => {
  vi.resetModules();
  const { PithError: Copy } = await import("./errors");
  expect(Copy).not.toBe(PithError);
  expect(new Copy("usage", "wrong") instanceof PithError).toBe(true);
  expect(new Error("wrong") instanceof PithError).toBe(false);
});
