import { isUtf8 } from "node:buffer";
import { encodeLossless } from "../digest/json/lossless";
import { readBytes } from "../text/bytes";
import { attempt } from "../text/errors";
import type { Context } from "./context";
import type { Shown } from "./present";
import { Session, type StreamResult, type ViewOptions } from "./session";
import type { Spool } from "./spool";

export interface DigestOptions extends ViewOptions {
  readonly command?: string;
  readonly exit?: number;
  readonly lossless?: boolean;
}

const MAX_LOSSLESS_BYTES = 32 * 1024 * 1024;

/** Shows output that was captured elsewhere, as `run` would have. */
export function digestSaved(input: Iterable<Buffer>, options: DigestOptions, context: Context): StreamResult {
  const session = new Session(options.command ?? "", options, context);
  for (const problem of session.problems) context.warn(problem);
  const spool = session.openSpool("stdout", session.store, options.lossless ? Infinity : undefined);
  try {
    for (const chunk of input) {
      spool.write(chunk);
      if (spool.isUnread) break;
    }
    const shown =
      options.lossless && !spool.isRaw ? [showLossless(spool)] : session.show({ exit: options.exit }, false);
    for (const problem of session.packProblems) context.warn(problem);
    session.close("digest", options.exit, shown);
    return session.resultOf("stdout", shown[0]);
  } finally {
    spool.close();
  }
}

function showLossless(spool: Spool): Shown {
  const bytes = spool.size <= MAX_LOSSLESS_BYTES ? readBytes(spool.source()) : undefined;
  const encoded = bytes && isUtf8(bytes) ? attempt(() => encodeLossless(bytes.toString())) : undefined;
  if (encoded === undefined) spool.passOn();
  else spool.say(`${encoded}\n`);
  return { bytes: spool.size, ...(encoded === undefined ? { passed: "no-saving" } : { shapes: ["lossless"] }) };
}
