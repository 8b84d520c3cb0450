// The html shape: finds a web page in the output, which is then shown as its title, text and links.

import { readBytes } from "../../../text/bytes";
import { plainLine } from "../../../text/escapes";
import { redact } from "../../../text/redact";
import type { Shape } from "../../shape";
import { htmlFacts } from "./page-facts";

const MAX_BYTES = 8 * 1024 * 1024;
/** Other lines, such as the headers from `curl -i`, that may come before the page. */
const MAX_PREAMBLE = 60;
/** `<!DOCTYPE html>` or `<html>`, perhaps after an XML declaration. */
const OPENER = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE html|!DOCTYPE HTML|!doctype html|html[\s>]|HTML[\s>])/;
/** The marks of Jinja, ERB, PHP and their like. */
const TEMPLATE = /\{%|<%|<\?php/;

/** A web page as its title, text and links. */
export const htmlShape: Shape = {
  name: "html",
  claim(stream, hints) {
    const { source } = stream.reader;
    const top = stream.survey.forms.slice(0, MAX_PREAMBLE);
    const first = top.find(({ text }) => OPENER.test(text))?.first;
    if (!first || stream.isClaimed(first.line) || source.size > MAX_BYTES) return undefined;
    const lines = readBytes(source, first.start).toString().replace(/\n$/, "").split("\n").map(plainLine);
    const closing = lines.findLastIndex((line) => /<\/html>/i.test(line));
    const page = closing < 0 ? lines : lines.slice(0, closing + 1);
    const html = redact(page.join("\n"));
    // Source code may quote a page, and a template is read for its markup. Neither is shown as text.
    const isQuoted =
      first.line > 1 &&
      (hints.printsFiles ? first.line > 3 : page.length < lines.length / 2 && html.length < source.size / 2);
    if (isQuoted || (hints.printsFiles && TEMPLATE.test(html))) return undefined;
    const span = [first.line, first.line + page.length - 1] as const;
    return { lines: [span], facts: htmlFacts(html, span, hints), retrieval: `${first.line}-` };
  },
};
