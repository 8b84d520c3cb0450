import type { Shape } from "../shape";

export const traceShape: Shape = { name: "trace", claim: () => undefined };
