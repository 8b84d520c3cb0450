// The proxy's policies, and which of them may act on a model that binds its reasoning.

export const POLICY_NAMES = ["none", "digest", "fold", "evict", "evict-inputs", "schemas", "images"] as const;
export type Policy = (typeof POLICY_NAMES)[number];

export const DEFAULT_POLICIES: readonly Policy[] = ["digest", "fold"];

/**
 * Whether a policy may act where reasoning is bound to everything before it. A change at first sight may, and so may a
 * fold, which drops the earlier reasoning. But the conversation can then go on only through the proxy, so the user
 * must have named the policy.
 */
export function suitsBoundReasoning(policy: Policy, isNamed: boolean): boolean {
  return isNamed && (policy === "digest" || policy === "fold" || policy === "images");
}
