import { CODEX_STATUS } from "../../fold/outcomes";
import { SHELL_STATUS, UNTRUSTED } from "../../hosts/gemini/hook";
import type { RequestResult } from "../conversation";

const FAILURE = /^(?:(?:Exit code:|Process exited with code) -?[1-9]|Script failed)/m;

/** What a host writes around a tool's output is no part of its text, and stays when that is replaced. */
export const insideFrame = (result: RequestResult): RequestResult => belowStatus(result) ?? insideTag(result) ?? result;

function belowStatus(result: RequestResult): RequestResult | undefined {
  const [status] = result.text.match(CODEX_STATUS) ?? [];
  if (!status) return undefined;
  const isError = result.isError || FAILURE.test(status);
  return narrow({ ...result, isError }, result.text.slice(status.length), (text) => status + text);
}

/** Gemini CLI tells the model not to obey what is inside a tag. An image would stand outside it. */
function insideTag(result: RequestResult): RequestResult | undefined {
  const [, tag, content] = result.text.match(UNTRUSTED) ?? [];
  if (content === undefined) return undefined;
  const [before = ""] = content.match(/^Output: /) ?? [];
  const [after = ""] = content.match(SHELL_STATUS) ?? [];
  const inert = (text: string) => text.replace(/<(\/untrusted_context)>/gi, "&lt;$1&gt;");
  return narrow(
    { ...result, isError: result.isError || /Exit Code: -?[1-9]/.test(after), withImages: undefined },
    content.slice(before.length, content.length - after.length),
    (text) => `${tag}\n${before}${inert(text)}${after}\n</untrusted_context>`,
  );
}

function narrow(
  { isError, withText, withImages }: RequestResult,
  inside: string,
  frame: (text: string) => string,
): RequestResult {
  return {
    text: inside,
    isError,
    withText: (text) => withText(frame(text)),
    withImages: withImages && ((text, pngs) => withImages(frame(text), pngs)),
  };
}
