import { type ByteSource, readBytes } from "../../../text/bytes";
import { stripEscapes } from "../../../text/escapes";

/** How one CI service marks up a job's log. All but `prefix` and `signs` see a line without its prefix and colours. */
export interface Service {
  /** Must match at the start or the end of the log. */
  readonly signs: RegExp;
  /** What stands before a line, with the job and the step where it names them. */
  readonly prefix: RegExp;
  /** Starts a step, and captures its name. */
  readonly step: RegExp;
  /** Starts the service's own work, after the job's steps. */
  readonly cleanUp?: RegExp;
  /** The service's word that the job failed. */
  readonly verdict: RegExp;
  /** The verdict comes after the clean-up, and is about the step before that. */
  readonly judgesLast?: boolean;
  /** A command that the shell echoes as it runs it. */
  readonly echo?: RegExp;
  /** Lines that only the service's own viewer needs. */
  readonly markup: RegExp;
}

const SERVICES: readonly Service[] = [
  // GitHub Actions, also through `gh run view --log`, and Azure Pipelines.
  {
    signs:
      /^(?:[^\t\n]+\t[^\t\n]+\t\ufeff?[\d-]{10}T[\d:]{8}\.\d{7}Z |\ufeff?[\d-]{10}T[\d:.]+Z (?:##\[|Current runner v))/m,
    prefix: /^(?:\ufeff?([^\t]{1,300})\t([^\t]{1,300})\t(?=\ufeff?\d{4}-\d\d-\d\dT))?\ufeff?[\d-]{10}T[\d:.]+Z ?/,
    step: /^##\[section\]Starting: (.*)/,
    cleanUp:
      /^(?:Post job cleanup\.|Cleaning up orphan processes|Print service container logs: |Stop and remove container: )/,
    verdict: /^##\[error\](?:Process completed with exit code|The operation was canceled|\w+ exited with code)/,
    markup: /^##\[(?:endgroup|debug|section|start-action|end-action)/,
  },
  // GitLab.
  {
    signs: /^(?:\S+Z \d\d[OE][ +])?(?:Running with gitlab-runner |section_(?:start|end):\d{10}:)/m,
    prefix: /^\ufeff?[\d-]{10}T[\d:.]+Z [\da-f]{2}[OE][ +]?/,
    step: /^Executing "(\w+)" stage of the job script/,
    cleanUp: /^(?:Running after.script|Uploading artifacts for |Saving cache for |Cleaning up (?:project|file based))/,
    verdict: /^ERROR: Job failed/,
    judgesLast: true,
    echo: /^\$ (?=\S)/,
    markup: /^section_(?:start|end):\d/,
  },
  // Jenkins names no failed stage, and may run others after it, so the whole build is one step.
  {
    signs: /^(?:\[[\d-]{10}T[\d:.]+Z\] |\d\d:\d\d:\d\d +)?(?:\[Pipeline\] \S|Finished: (?:FAILURE|UNSTABLE)\r?$)/m,
    prefix: /^\ufeff?(?:\[[\d-]{10}T[\d:.]+Z\] |\d\d:\d\d:\d\d {1,2})/,
    step: /^\[Pipeline\] Start of (Pipeline)/,
    verdict:
      /^(?:ERROR: script returned exit code|Build step '.*' marked build as|Finished: (?:FAILURE|UNSTABLE|ABORTED))/,
    echo: /^\+ (?=[\w./])/,
    markup: /^\[Pipeline\] /,
  },
];

const END_BYTES = 2048;
const CLUES = [
  "##[",
  "Z Current runner",
  "\t20",
  "\t\ufeff20",
  "gitlab-runner",
  "section_",
  "[Pipeline]",
  "Finished: ",
];

/** The service that wrote a log, to judge by its two ends. */
export function serviceOf(source: ByteSource): Service | undefined {
  const tailStart = Math.max(0, source.size - END_BYTES);
  const ends = stripEscapes(`${readBytes(source, 0, END_BYTES)}\n${readBytes(source, tailStart)}`);
  return CLUES.some((clue) => ends.includes(clue)) ? SERVICES.find(({ signs }) => signs.test(ends)) : undefined;
}
