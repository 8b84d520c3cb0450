import type { Shape } from "../shape";

export const diagnosticsShape: Shape = { name: "diagnostics", claim: () => undefined };
