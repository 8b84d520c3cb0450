// A seeded log of a busy service: some forty kinds of line, with ids, addresses, durations and a few errors.

import { closeSync, openSync, writeSync } from "node:fs";
import { seeded, stamp } from "../scripts/haystack.mjs";

const THINGS = ["order", "invoice", "parcel", "coupon", "account", "basket"];

function kinds({ between, oneOf }) {
  const hex = () => between(0x10000000, 0x7fffffff).toString(16);
  const address = () => `10.${between(0, 3)}.${between(0, 255)}.${between(1, 254)}`;
  const routine = [
    (thing) =>
      `INFO http: ${address()} "GET /api/${thing}s/${between(1, 99999)}" ${oneOf([200, 200, 304])} ${between(80, 9000)} bytes`,
    (thing) => `INFO ${thing}.service: request ${hex()} finished in ${between(1, 400)}ms`,
    (thing) =>
      `DEBUG cache: ${oneOf(["hit", "hit", "miss"])} key=${thing}:${between(1, 50000)} ttl=${between(1, 600)}s`,
    (thing) => `DEBUG db.pool: query on ${thing}s returned ${between(0, 200)} rows, connection ${between(1, 20)}`,
    (thing) => `INFO queue: published ${thing}.updated to partition ${between(0, 11)} at offset ${between(1, 9e6)}`,
    () => `INFO auth: session ${hex()}${hex()} renewed for user ${between(1, 80000)} from ${address()}`,
  ];
  const seldom = [
    (thing) => `WARN ${thing}.service: retrying after ${between(50, 900)}ms, attempt ${between(1, 4)}`,
    () => `ERROR payments: upstream ${address()}:8443 refused the connection`,
  ];
  return () => oneOf(between(0, 300) === 0 ? seldom : routine)(oneOf(THINGS));
}

export function writeServiceLog(path, bytes) {
  const message = kinds(seeded(7));
  const file = openSync(path, "w");
  for (let [written, line] = [0, 0]; written < bytes; ) {
    written += writeSync(file, Array.from({ length: 50 }, () => `${stamp(line++)} ${message()}\n`).join(""));
  }
  closeSync(file);
}
