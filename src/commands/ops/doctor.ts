// `pith doctor`: checks the store, the settings and each host.

import * as v from "valibot";
import { examine } from "../doctor/doctor";
import { formatFindings, isFault } from "../doctor/finding";
import { defineOperation } from "./operation";

export const doctorCommand = defineOperation({
  name: "doctor",
  summary: "Check that digests reach your agents, and say how to fix what is wrong",
  details:
    "It sends a sample through what each host's settings name, and fetches it back. It also rolls back an edit that was killed. Any fault means exit 1.",
  example: "pith doctor",
  input: v.strictObject({}),
  run: (_input, context) => examine(context),
  print: ({ findings }) => formatFindings(findings),
  exitStatus: ({ findings }) => (findings.some(isFault) ? 1 : 0),
});
