import { clip } from "../../../text/clip";
import { sumBy } from "../../../text/lists";
import { type Fact, Rank } from "../../fact";
import type { Form } from "../../survey/form";

const UNREADABLE = /\ufffd|\\x[01]/g;

export function binaryForms(forms: readonly Form[]): Set<Form> {
  const unreadable = ({ text }: Form) => text.match(UNREADABLE)?.length ?? 0;
  const clearly = forms.filter((form) => unreadable(form) > Math.max(4, form.text.length / 8));
  // Among binary data, a short run of bytes is readable by chance.
  const isMostly = clearly.length > forms.length / 2;
  return new Set(isMostly ? forms.filter((form) => unreadable(form) > 0 || form.text.length < 8) : clearly);
}

export function binaryFact(forms: readonly Form[]): Fact[] {
  const [first] = forms;
  if (!first) return [];
  const count = sumBy(forms, (form) => form.count);
  const lastLine = forms.reduce((last, form) => Math.max(last, form.lastLine), 0);
  const text = `(not text) ${clip(first.text, 40)}`;
  return [
    { lines: [first.first.line, lastLine], label: { count }, wordings: [{ text, rank: Rank.summary, shows: 0 }] },
  ];
}
