import type { Span } from "../parse/symbol";
import type { Source } from "../source";

/** What becomes of one file. */
export interface FileChange {
  /** Absolute. */
  readonly path: string;
  /** As it was read. Absent if the file is to be created. */
  readonly before?: Source;
  /** With its line endings, and to be written in the encoding that it had. Absent if the file is to be deleted. */
  readonly after?: string;
  /** What made `after` of the text before, in order. They tell which bytes that are not UTF-8 are still there. */
  readonly splices?: readonly AppliedSplice[];
  /** The fingerprints of the edits that asked for it. */
  readonly edits?: readonly string[];
}

export interface AppliedSplice {
  readonly span: Span;
  readonly text: string;
  /** The stretches of `text` that were copied, but for their layout, and where each stood in the text before. */
  readonly copies?: readonly { readonly span: Span; readonly origin: Span }[];
}
