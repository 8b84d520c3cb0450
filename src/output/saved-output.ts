import { isUtf8 } from "node:buffer";
import { encodeLossless } from "../digest/shapes/json/lossless";
import { newerStoreError } from "../store/location";
import type { Context } from "../system/context";
import { type ByteSource, readBytes } from "../text/bytes";
import { decodeText } from "../text/decode";
import { attempt } from "../text/errors";
import { maskedBytes, redactedChunks, sourceToMask } from "../text/redact";
import { asText } from "../text/saved-text";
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
  const newer = !session.store && !session.intent.bypass && attempt(() => newerStoreError(context.env));
  if (newer) context.warn(`the input passes whole: ${newer.message}`);
  const spool = session.openSpool("stdout", session.store, options.lossless ? Infinity : undefined);
  try {
    for (const chunk of input) {
      spool.write(chunk);
      if (spool.isUnread) break;
    }
    const isLossless = options.lossless === true && !spool.isRaw;
    const toMask = isLossless && !session.settings.allowRaw ? sourceToMask(spool.source()) : undefined;
    if (toMask) context.warn("--lossless changed values: credentials are masked, since the settings forbid raw output");
    const shown = isLossless ? [showLossless(spool, toMask)] : session.show({ exit: options.exit }, false);
    for (const problem of session.packProblems) context.warn(problem);
    session.close("digest", options.exit, shown);
    return session.resultOf("stdout", shown[0]);
  } finally {
    spool.close();
  }
}

function showLossless(spool: Spool, toMask: ByteSource | undefined): Shown {
  const source = toMask ?? asText(spool.source());
  const read = () => (toMask ? Buffer.concat([...maskedBytes(source)]) : readBytes(source));
  const bytes = spool.size <= MAX_LOSSLESS_BYTES ? read() : undefined;
  const encoded = bytes && isUtf8(bytes) ? attempt(() => encodeLossless(decodeText(bytes))) : undefined;
  if (encoded === undefined && !toMask) {
    spool.passOn();
    return { bytes: spool.size, passed: "no-saving" };
  }
  if (encoded === undefined) spool.replaceWith(redactedChunks(source));
  else spool.say(`${encoded}\n`);
  return { bytes: spool.size, shapes: ["lossless"] };
}
