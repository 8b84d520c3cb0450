import type { Shape } from "../shape";

export const gitShape: Shape = { name: "git", claim: () => undefined };
