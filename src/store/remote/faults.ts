import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { errorCode, errorMessage } from "../../text/errors";

/** Why one request failed. Its message ends the sentence "The bucket". */
export class BucketFault extends Error {
  constructor(
    message: string,
    readonly mayPass = false,
    /** Where the bucket says that it is. */
    readonly region?: string,
  ) {
    super(message);
  }
}

const NEXT_STEPS: Record<string, string> = {
  RequestTimeTooSkewed: "set this machine's clock",
  ExpiredToken: "renew your keys",
  InvalidToken: "renew your keys",
  EntityTooLarge: "the artifact is larger than it takes in one request",
  403: "check your keys and their rights",
};

export async function refusalIn(answer: IncomingMessage): Promise<BucketFault> {
  const status = answer.statusCode ?? 0;
  const body = await text(answer).catch(() => "");
  const code = /<Code>(\w{1,60})</.exec(body)?.[1] ?? "";
  const region = /^[\w-]+$/.exec(`${answer.headers["x-amz-bucket-region"] ?? /<Region>(.*?)</.exec(body)?.[1] ?? ""}`);
  const mayPass = status >= 500 || status === 429 || code === "RequestTimeout";
  const next = mayPass ? "try again" : (NEXT_STEPS[code] ?? NEXT_STEPS[status] ?? "check its address");
  return new BucketFault(`answered ${`${status} ${code}`.trim()}; ${next}`, mayPass, region?.[0]);
}

export function networkFault(error: unknown): BucketFault {
  const code = errorCode(error) ?? errorMessage(error);
  if (code === "ECONNRESET" || code === "EPIPE") return new BucketFault(`broke off (${code}); try again`, true);
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return new BucketFault(`has a certificate that is not trusted (${code}); for a private CA, set AWS_CA_BUNDLE`);
  }
  return new BucketFault(`cannot be reached (${code}); check its address, or try again`);
}
