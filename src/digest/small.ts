/** Output up to this size always passes whole. It stands apart, so that such output loads nothing else from here. */
export const SMALL_BYTES = 2048;
