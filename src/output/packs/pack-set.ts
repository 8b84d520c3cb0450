import { type DigestRequest, digestStreams, type Outcome, type StreamInput } from "../../digest/digest";
import { BUILT_IN_PACKS } from "../../digest/packs/built-in";
import { matching, type Pack } from "../../digest/packs/pack";
import { firstProblem } from "../../system/text-files";
import { Overdue, withinTimeLimit } from "../../system/time-limit";
import { errorMessage } from "../../text/errors";
import { sumBy } from "../../text/lists";
import type { FoundPack } from "./find";

/** Digests with the user's packs before the built-in ones. They are looked for only once a view is to be made. */
export class PackSet {
  /** Why packs were skipped, so far. */
  readonly problems: string[] = [];
  #own: FoundPack[] | undefined;

  constructor(private readonly find: () => readonly FoundPack[]) {}

  /** The remark on a skipped pack counts against the bound. The caller says it. */
  digest(inputs: readonly StreamInput[], request: DigestRequest): Outcome[] {
    this.#own ??= this.#load();
    const own = this.#own;
    const remark = firstProblem(this.problems);
    const alreadySaid = `${request.alreadySaid ?? ""}${remark ? `pith: ${remark}\n` : ""}`;
    if (own.length === 0) return digestStreams(inputs, { ...request, alreadySaid });

    const packs = firstOfEachName([...own.flatMap(({ content }) => content?.pack ?? []), ...BUILT_IN_PACKS]);
    const bytes = sumBy(inputs, ({ source }) => source.size);
    matching.pack = undefined;
    try {
      return withinTimeLimit(bytes, () => digestStreams(inputs, { ...request, alreadySaid, packs }));
    } catch (error) {
      this.#own = this.#withoutCulprit(own, error);
      return this.digest(inputs, request);
    }
  }

  #load(): FoundPack[] {
    const found = this.find();
    for (const { problem } of found) if (problem) this.problems.push(`${problem}; the pack is skipped`);
    return found.filter(({ state }) => state === "active");
  }

  /** If no one pack was caught in the act, all are left out. */
  #withoutCulprit(own: readonly FoundPack[], error: unknown): FoundPack[] {
    const culprit = own.find(({ content }) => content?.pack === matching.pack);
    const cause = `${error instanceof Overdue ? "is too slow" : "failed"} (${errorMessage(error)})`;
    this.problems.unshift(
      culprit
        ? `${culprit.path}: a pattern for ${matching.role} ${cause}; the pack is skipped`
        : `the digest ${cause}; your packs are skipped`,
    );
    return culprit ? own.filter((found) => found !== culprit) : [];
  }
}

function firstOfEachName(packs: readonly Pack[]): Pack[] {
  return packs.filter((pack) => packs.find(({ name }) => name === pack.name) === pack);
}
