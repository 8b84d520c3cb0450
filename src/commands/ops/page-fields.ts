import * as v from "valibot";
import { field, wholeNumber } from "./operation";

export const pageFields = {
  from: field(v.optional(wholeNumber(1)), "Start the page at this entry", { value: "N" }),
  budget: field(v.optional(wholeNumber(100)), "The most tokens in a page (default 2500)", { value: "N" }),
};
