import type { Shape } from "../shape";

export const progressShape: Shape = { name: "progress", claim: () => undefined };
