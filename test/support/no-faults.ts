// Runs after every test. pith fails open, so a programming error would otherwise pass unseen as raw output.

import { afterEach, expect } from "vitest";
import { isProgrammingError, takeFaults } from "../../src/text/errors";
import { takeLoggedFaults } from "./faults";

afterEach(() => {
  const here = takeFaults().flatMap(({ error }) => (isProgrammingError(error) ? error.stack : []));
  const elsewhere = takeLoggedFaults().filter((stack) => stack.startsWith("pith: programming error"));
  expect([...here, ...elsewhere]).toEqual([]);
});
