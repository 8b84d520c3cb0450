// `--grep` on the index of folded turns, which searches the index and every output that it lists.

import { isIndex, outputsIn } from "../../fold/turn-index";
import { openArtifact } from "../../store/artifacts";
import type { Env } from "../../system/env";
import { readBytes } from "../../text/bytes";
import { attempt } from "../../text/errors";
import { distinctBy } from "../../text/lists";
import { redact } from "../../text/redact";
import { pluralize } from "../../text/words";
import { type GrepRequest, grepPage } from "./grep";
import type { StoredStream } from "./target";

/** One output's matches may take this share of a page, so that no single one hides the others. */
const SHARE_OF_PAGE = 0.4;
const TOTAL = /\[[\d,]+ matching lines?\]\n$/;

/** The matches under the calls that they came from, newest first. `undefined` if the artifact is no index. */
export function grepFoldedTurns(index: StoredStream, request: GrepRequest, env: Env) {
  if (!isIndex(readBytes(index.source, 0, 40).toString())) return undefined;
  const outputs = distinctBy(outputsIn(readBytes(index.source).toString()).reverse(), ({ handle }) => handle);
  const sections: string[] = [];
  const sources: string[] = [];
  let [matches, missing] = [0, 0];
  function search(stream: StoredStream, heading: string, budget: number): void {
    const found = grepPage(stream, { ...request, budget: Math.max(200, Math.round(budget)) });
    matches += found.matches;
    if (found.matches === 0) return;
    sources.push(stream.handle);
    sections.push(`${redact(heading)}: pith get ${stream.handle}\n${found.text.replace(TOTAL, "")}`);
  }
  for (const { call, handle } of outputs) {
    const output = attempt(() => openArtifact(env, handle));
    try {
      if (output) search(output, `turn ${call}`, request.budget * SHARE_OF_PAGE);
      else missing++;
    } finally {
      output?.close();
    }
  }
  search(index, "the index, with what was said and sent", request.budget * (matches > 0 ? SHARE_OF_PAGE : 0.9));
  const gone = missing > 0 ? `; ${pluralize(missing, "output")} no longer stored` : "";
  const total =
    matches > 0 ? `${pluralize(matches, "matching line")} in the folded turns` : "no line of the folded turns matches";
  return { text: `${sections.join("")}[${total}${gone}]\n`, matches, sources };
}
