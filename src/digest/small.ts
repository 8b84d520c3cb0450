// The two constants that callers need before they have a view. They stand apart, so that small output does not load
// the digest.

/** Output up to this size always passes whole. */
export const SMALL_BYTES = 2048;

/** Stands in for a handle while a view is measured, and costs as much as any real one. */
export const SOME_ADDRESS = "1a2b3c4d5e6f";
