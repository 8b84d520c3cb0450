import type { Shape } from "../shape";
import { ROLES } from "../tests/roles";

export const testsShape: Shape = { name: "tests", roles: ROLES, claim: () => undefined };
