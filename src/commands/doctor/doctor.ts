import { settleInterruptedEdits } from "../../code/edit/transaction/recover";
import type { Where } from "../../system/context";
import { errorMessage } from "../../text/errors";
import { type DoctorFinding, faultFrom, faultIn } from "./finding";
import { checkHosts } from "./hosts";
import { checkFaults, checkSettings, checkStore } from "./own";

export interface DoctorResult {
  readonly findings: readonly DoctorFinding[];
}

export async function examine(where: Where): Promise<DoctorResult> {
  const own = [checkStore(where.env), ...checkSettings(where), ...checkFaults(where.env), ...settleEdits(where)];
  const hosts = await checkHosts(where).catch((error) => [
    faultIn("hosts", faultFrom(errorMessage(error), "mend that")),
  ]);
  return { findings: [...own, ...hosts] };
}

function settleEdits(where: Where): DoctorFinding[] {
  return settleInterruptedEdits(where).map((done) => ({
    state: done.fix ? "fault" : "note",
    subject: "edits",
    ...done,
  }));
}
