// Sends one signed request to an S3 bucket, and words why it failed.

import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { AwsV4Signer } from "aws4fetch";
import { tunnelTo } from "../../system/http-proxy";
import { type ByteSource, chunks } from "../../text/bytes";
import { errorCode, errorMessage } from "../../text/errors";
import type { BucketAccount } from "./account";

const QUIET_SECONDS = 10;
/** Some gateways never say "100 Continue". */
const CONTINUE_WAIT_MS = 1000;

export interface Upload {
  readonly hash: string;
  readonly source: ByteSource;
}

/** One signed request. Resolves when the answer starts; silence breaks it off, then or later. */
export async function sendRequest(url: string, account: BucketAccount, upload?: Upload): Promise<IncomingMessage> {
  const headers = upload && {
    // With the hash signed, the server refuses bytes that changed on the way.
    "x-amz-content-sha256": upload.hash,
    "content-length": `${upload.source.size}`,
    // A server that refuses in mid-upload hangs up, and its reason is lost.
    expect: "100-continue",
  };
  const method = upload ? "PUT" : "GET";
  const signed = await new AwsV4Signer({ ...account, service: "s3", url, method, headers }).sign();
  const { request } = signed.url.protocol === "https:" ? https : http;
  const outgoing = request(signed.url, {
    method,
    headers: Object.fromEntries(signed.headers),
    agent: tunnelTo(signed.url),
    ca: account.ca,
    timeout: QUIET_SECONDS * 1000,
  });
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const fail = (error: Error) => {
      reject(error);
      (answer ?? outgoing).destroy(error);
    };
    const giveUp = () => fail(new Error(`silent for ${QUIET_SECONDS} s`));
    // Until a proxy has answered, there is no socket to time out.
    const opening = setTimeout(giveUp, QUIET_SECONDS * 1000).unref();
    outgoing.on("socket", () => clearTimeout(opening));
    outgoing.on("timeout", giveUp).on("error", reject);
    outgoing.on("response", (response) => {
      answer = response;
      // The rest of a refused upload is not wanted, and its file is about to be closed.
      response.on("close", () => outgoing.writableEnded || outgoing.destroy());
      resolve(response);
    });
    if (!upload) return void outgoing.end();
    const send = () => {
      clearTimeout(waiting);
      outgoing.off("continue", send);
      if (answer || outgoing.destroyed) return;
      Readable.from(copyChunks(upload.source), { objectMode: false }).on("error", fail).pipe(outgoing);
    };
    const waiting = setTimeout(send, CONTINUE_WAIT_MS).unref();
    outgoing.on("continue", send);
  });
}

function* copyChunks(source: ByteSource): Generator<Buffer> {
  for (const chunk of chunks(source)) yield Buffer.from(chunk);
}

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

/** Reads a bucket's error answer into a fault with a next step. */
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
