// How each CI service marks up its logs, and how each task runner prefixes its lines. This file is data only: a new
// service or runner is a row here, and no other file knows any of their words.

/** One service's markup. All but `clues`, `signs` and `prefix` see a line without its prefix and colours. */
export interface CiService {
  /** Plain texts, of which the start or the end of the log holds one. They spare most output the test of `signs`. */
  readonly clues: readonly string[];
  /** Matches at the start or the end of the log. */
  readonly signs: RegExp;
  /** What stands before a line. Its two groups, if it has them, are columns that name the job and the step. */
  readonly prefix: RegExp;
  /** What the step's column holds where the service does not know the step. */
  readonly unknownStep?: string;
  /** Starts a job, with the service's own set-up. */
  readonly jobStart?: RegExp;
  /** Captures the name of the job. */
  readonly jobName?: RegExp;
  /** Starts a step, and captures its name. */
  readonly step: RegExp;
  /** Another start of a step, which lists its script before its output. */
  readonly header?: StepHeader;
  /** Captures a command that the shell echoes as it runs it. */
  readonly echo?: RegExp;
  /** Starts the service's own work, after the job's steps. */
  readonly cleanUp?: RegExp;
  /** The service's word that the job failed. */
  readonly verdict: RegExp;
  /** Matches the verdict of a job that was stopped, and did not fail by itself. */
  readonly cancelled: RegExp;
  /** The verdict comes after the clean-up, and is about the step before that. */
  readonly judgesLast?: boolean;
  /** Matches a line that the service marks as an error. */
  readonly errorMark?: RegExp;
  /** A mark at the start of a line of output, which is shown without it. */
  readonly annotation?: RegExp;
  /** Lines that only the service's own viewer needs. */
  readonly markup: RegExp;
}

/** The lines with which a service opens a step: a title, the script, and then settings. */
export interface StepHeader {
  /** Captures the title. A tool may print such a line too, so `action` or `opening` must bear it out. */
  readonly start: RegExp;
  /** A title that names a ready-made action. */
  readonly action: RegExp;
  /** The line after the title, where that does not repeat the title. */
  readonly opening: RegExp;
  /** Starts the settings, which are not shown. */
  readonly settings: RegExp;
  readonly end: RegExp;
}

export const CI_SERVICES: readonly CiService[] = [
  // GitHub Actions and Azure Pipelines: `2026-03-02T09:15:04.1234567Z ##[group]Run npm test`.
  // `gh run view --log` puts the job and the step before that, each with a tab after it.
  {
    clues: ["##[", "Z Current runner", "\t20", "\t\ufeff20"],
    signs:
      /^(?:[^\t\n]+\t[^\t\n]+\t\ufeff?[\d-]{10}T[\d:]{8}\.\d{7}Z |\ufeff?[\d-]{10}T[\d:.]+Z (?:##\[|Current runner v))/m,
    prefix: /^(?:\ufeff?([^\t]{1,300})\t([^\t]{1,300})\t(?=\ufeff?\d{4}-\d\d-\d\dT))?\ufeff?[\d-]{10}T[\d:.]+Z ?/,
    unknownStep: "UNKNOWN STEP",
    jobStart: /^Current runner version: /,
    jobName: /^Complete job name: (.*)/,
    step: /^##\[section\]Starting: (.*)/,
    header: {
      start: /^##\[group\]Run (.*)/,
      action: /^(?:\.\/\S*|docker:\S+|\S+@\S+)$/,
      opening: /^(?:with:$|env:$|shell: |\s*$)/,
      settings: /^(?:shell: |env:$)/,
      end: /^##\[endgroup\]/,
    },
    cleanUp:
      /^(?:Post job cleanup\.|Cleaning up orphan processes|Print service container logs: |Stop and remove container: )/,
    verdict: /^##\[error\](?:Process completed with exit code|The operation was canceled|\w+ exited with code)/,
    cancelled: /canceled/,
    errorMark: /^##\[error\]/,
    annotation: /^##\[(?:error|warning|notice|group|command)\]/,
    markup: /^##\[(?:endgroup|debug|section|start-action|end-action)/,
  },
  // GitLab: `2026-03-02T09:15:04.123456Z 01O $ npm test`, with or without the prefix.
  {
    clues: ["gitlab-runner", "section_"],
    signs: /^(?:\S+Z \d\d[OE][ +])?(?:Running with gitlab-runner |section_(?:start|end):\d{10}:)/m,
    prefix: /^\ufeff?[\d-]{10}T[\d:.]+Z [\da-f]{2}[OE][ +]?/,
    step: /^Executing "(\w+)" stage of the job script/,
    echo: /^\$ (\S.*)/,
    cleanUp: /^(?:Running after.script|Uploading artifacts for |Saving cache for |Cleaning up (?:project|file based))/,
    verdict: /^ERROR: Job failed/,
    cancelled: /canceled/,
    judgesLast: true,
    markup: /^section_(?:start|end):\d/,
  },
  // Jenkins: `[Pipeline] sh`. It names no failed stage, and may run others after it, so the whole build is one step.
  {
    clues: ["[Pipeline]", "Finished: "],
    signs: /^(?:\[[\d-]{10}T[\d:.]+Z\] |\d\d:\d\d:\d\d +)?(?:\[Pipeline\] \S|Finished: (?:FAILURE|UNSTABLE)\r?$)/m,
    prefix: /^\ufeff?(?:\[[\d-]{10}T[\d:.]+Z\] |\d\d:\d\d:\d\d {1,2})/,
    step: /^\[Pipeline\] Start of (Pipeline)/,
    echo: /^\+ ([\w./].*)/,
    verdict:
      /^(?:ERROR: script returned exit code|Build step '.*' marked build as|Finished: (?:FAILURE|UNSTABLE|ABORTED))/,
    cancelled: /ABORTED/,
    markup: /^\[Pipeline\] /,
  },
];

/** A tool that runs several tasks at once, and starts each line with the name of its task. */
export interface TaskRunner {
  /** A plain text that the stream's sample holds. It spares most output the test of `sign`. */
  readonly clue: string;
  /** Matches the stream's sample. */
  readonly sign: RegExp;
  /** What stands before a line. Its group is the task. */
  readonly prefix: RegExp;
  /** What follows the task's name in a line that says what the task does. */
  readonly titleMark?: string;
}

export const TASK_RUNNERS: readonly TaskRunner[] = [
  // Docker's buildx: `#7 1.250 text`, under `#7 [build 3/3] RUN make`
  { clue: "\n#", sign: /\n#\d+ \d+\.\d+ /, prefix: /^(#\d+) \d+\.\d+(?: |$)/, titleMark: " [" },
  // Docker Compose: `web-1  | text`
  { clue: " | ", sign: /\n[a-z][\w.-]*(?:[-_]\d+| ) +\| /, prefix: /^([a-z][\w.-]*) +\|(?: |$)/ },
  // Turborepo: `web:test: text`
  { clue: ": cache ", sign: /: cache (?:miss|hit|bypass), /, prefix: /^([@a-z][\w@/.-]*:[a-z][\w:-]*):(?: |$)/ },
  // pnpm: `apps/web test: text`
  {
    clue: "$ ",
    sign: /\n[\w@/.-]+ [\w:-]+\$ /,
    prefix: /^([\w@.-]*[/.][\w@/.-]* [a-z][\w:-]*|[\w-]+ (?:test|build|lint)):(?: |$)/,
  },
];
