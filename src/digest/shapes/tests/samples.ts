// Output of the tests shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "tests",
    name: "a run of go test",
    hints: { failed: true },
    text: (rare, common) =>
      `${lines(600, (n) =>
        n === 200
          ? `=== RUN   TestQuota\n    quota_test.go:9: ${rare}\n--- FAIL: TestQuota (0.00s)`
          : `=== RUN   TestCart${n}\n    cart_test.go:4: reading ${common}\n--- PASS: TestCart${n} (0.00s)`,
      )}FAIL\nFAIL\texample.com/shop\t0.2s\n`,
  },
];
