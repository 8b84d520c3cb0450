import { PithError } from "../../text/errors";
import { lineAt } from "../../text/offsets";
import { redact } from "../../text/redact";
import type { Span } from "../parse/symbol";
import type { Source } from "../source";
import type { FileChange } from "./change";
import { withEndingsAt } from "./lines";
import { type EditStep, fingerprint } from "./request";
import { applySplices, type Splice, verify } from "./verify";

const MASK = /\[redacted [\w-]+\]/g;

/** The edits of one existing file. Each refers to the text as it was, so their order does not matter. */
export class FileDraft {
  /** With a final newline, so that the last line is like any other. The result has one only if the file had. */
  readonly text: string;
  readonly #splices: (Splice & { readonly index: number })[] = [];
  readonly #edits: string[] = [];
  #deletedBy: number | undefined;

  constructor(readonly source: Source) {
    const { text } = source;
    this.text = /[^\n]$/.test(text.slice(-1)) ? text + withEndingsAt(text, [0, 0], "\n") : text;
  }

  add(splices: readonly Splice[], step: EditStep): void {
    if (this.#deletedBy !== undefined) throw overlap(this.#deletedBy, ", which deletes the file");
    for (const { span, text } of splices) {
      const other = this.#splices.find((each) => each.span[0] < span[1] && span[0] < each.span[1]);
      if (other) throw overlap(other.index, ` at line ${lineAt(this.text, Math.max(span[0], other.span[0]))}`);
      this.#checkMasks(text);
    }
    for (const splice of splices) {
      const text = withEndingsAt(this.text, splice.span, splice.text);
      // An edit's part is all of its text, which may just have gained CRs.
      const parts = splice.parts?.map((part) => ({ ...part, span: [0, text.length] as const }));
      this.#splices.push({ ...splice, index: step.index, text, parts });
    }
    this.#edits.push(fingerprint(step));
  }

  /** The edits that would not do what they ask, each with its place in the text. */
  async faults(): Promise<{ index: number; span: Span; message: string }[]> {
    const faults = await verify(this.source.path, this.text, this.#splices);
    return faults.flatMap(({ splice, message }) => {
      const faulty = this.#splices[splice];
      return faulty ? { index: faulty.index, span: faulty.span, message } : [];
    });
  }

  delete(index: number): void {
    if (this.#deletedBy !== undefined) throw overlap(this.#deletedBy, ", which deletes the file");
    const [other] = this.#splices;
    if (other) throw overlap(other.index, ", which changes the file that this one deletes");
    this.#deletedBy = index;
  }

  get change(): FileChange {
    const { source } = this;
    if (this.#deletedBy !== undefined) return { path: source.path, before: source };
    const splices = this.#splices.toSorted((a, b) => a.span[0] - b.span[0] || a.span[1] - b.span[1]);
    let { after } = applySplices(this.text, splices);
    if (this.text !== source.text) after = after.replace(/\r?\n$/, "");
    return { path: source.path, before: source, after, splices, edits: this.#edits };
  }

  /** Reads show a mask in place of a credential. Written back, it would destroy the credential. */
  #checkMasks(added: string): void {
    const mask = added.match(MASK)?.find((each) => !this.text.includes(each) && redact(this.text).includes(each));
    if (mask) throw new PithError("refused", `${mask} only hides a credential; edit the text around it`);
  }
}

const overlap = (index: number, detail: string) =>
  new PithError("refused", `it overlaps edits[${index}]${detail}; make them one edit`);
