import { userFileText } from "../../system/text-files";
import { attempt } from "../../text/errors";

const PATIENCE_MS = 2000;
const MAX_EVENT_BYTES = 256 * 1024 * 1024;

/** The JSON on standard input. There is none if that is broken, falls silent without ending, or has no end. */
export function readEvent(): Promise<unknown> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const giveUp = () => resolve(undefined);
    const silence = setTimeout(giveUp, PATIENCE_MS);
    process.stdin
      .on("data", (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > MAX_EVENT_BYTES) giveUp();
        silence.refresh();
      })
      .on("end", () => resolve(attempt(() => JSON.parse(userFileText(Buffer.concat(chunks))))))
      .on("error", giveUp);
  });
}
