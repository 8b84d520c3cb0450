// What doctor finds, and how it is printed.

import type { HostFault } from "../../hosts/host";
import { alignColumns, joinLines } from "../../text/words";

export interface DoctorFinding {
  /** A `note` is worth knowing, and needs no action. */
  readonly state: "ok" | "note" | "fault";
  /** What was checked, such as `store` or `Claude Code`. */
  readonly subject: string;
  readonly text: string;
  /** The next step. Every fault has one. */
  readonly fix?: string;
}

export const faultIn = (subject: string, { problem, fix }: HostFault): DoctorFinding => ({
  state: "fault",
  subject,
  text: problem,
  fix,
});

/** Splits an error's message into the problem and its fix. pith's messages read "the cause; the next step". */
export function faultFrom(message: string, otherwise: string): HostFault {
  const [problem = "", fix = otherwise] = message.split(/; (.*)/);
  return { problem, fix };
}

export const isFault = ({ state }: DoctorFinding) => state === "fault";

/** Lays findings out as a table. Neighbours with the same next step show it once. */
export function formatFindings(findings: readonly DoctorFinding[]): string {
  const rows = findings.flatMap((finding, index) => {
    const { state, subject, text, fix } = finding;
    const isSaidNext = findings[index + 1]?.fix === fix;
    return [
      [isFault(finding) ? "FAULT" : state, subject, text],
      ...(fix && !isSaidNext ? [["", "", `-> ${fix}`]] : []),
    ];
  });
  return joinLines(alignColumns(rows));
}
