// Output of the html shape, for the contract suite that every shape must pass.

import { lines, type Sample } from "../../../../test/digest/samples/sample";

export const samples: readonly Sample[] = [
  {
    shape: "html",
    name: "an article",
    text: (rare, common) =>
      `<!doctype html>\n<title>Status</title>\n<p>\n${rare}\n</p>\n${lines(400, (n) => `<h2>Part ${n}</h2><p class="note">From ${common} today</p>`)}</html>\n`,
  },
];
