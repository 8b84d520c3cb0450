import type { Shape } from "../shape";

export const testsShape: Shape = { name: "tests", claim: () => undefined };
