import * as v from "valibot";
import { field, wholeNumber } from "./operation";

export const viewFields = {
  focus: field(v.optional(v.string("must be text")), "Put lines about this text first", { value: "TEXT" }),
  budget: field(v.optional(wholeNumber(100)), "The most tokens that the view may take (default 2500)", { value: "N" }),
};
