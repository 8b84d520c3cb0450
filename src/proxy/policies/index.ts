// The list of the proxy's policies. The choices of `--policies`, its help, the defaults and the report's words for why
// a policy declined all come from it.

import { digestPolicy } from "./digest";
import { evictInputsPolicy, evictPolicy } from "./evict";
import { foldPolicy } from "./fold";
import { imagesPolicy } from "./images";
import { schemasPolicy } from "./schemas";

/**
 * In the order in which they run. Each sees the changes of those before it, so those that change a new result come
 * before those that rewrite the history.
 */
export const POLICIES = [digestPolicy, imagesPolicy, foldPolicy, evictPolicy, evictInputsPolicy, schemasPolicy];

/** The name of a policy, or `none`. */
export type Policy = "none" | (typeof POLICIES)[number]["name"];

export const POLICY_NAMES: readonly Policy[] = ["none", ...POLICIES.map(({ name }) => name)];

export const DEFAULT_POLICIES: readonly Policy[] = POLICIES.filter((each) => each.isDefault).map(({ name }) => name);
