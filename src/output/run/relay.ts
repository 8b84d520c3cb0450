import { SMALL_BYTES } from "../../digest/small";
import { leaveReader, type Outlet, Pipe } from "./pipe";

/** A stream from `bin/pith-shell`: one pipe has what it counted, and the script's own pipe has the rest. */
export class Relay implements Outlet {
  readonly #head: Pipe;
  #rest: Pipe | undefined;
  #consume: (chunk: Buffer) => void = () => {};

  constructor(
    private readonly headFd: number,
    readonly fd: number,
  ) {
    this.#head = inheritedPipe(headFd);
  }

  read(consume: (chunk: Buffer) => void): void {
    this.#consume = consume;
    let counted = 0;
    const onHead = (chunk: Buffer) => {
      consume(chunk);
      counted += chunk.length;
      if (counted > SMALL_BYTES) this.#openRest();
    };
    this.#head.read(onHead, () => this.#openRest());
    if (this.#head.drain()) this.#openRest();
  }

  drain(): boolean {
    if (this.#head.drain()) this.#openRest();
    return this.#rest?.drain() ?? false;
  }

  handOver(path: string, cap: number): void {
    if (this.#rest) this.#rest.handOver(path, cap);
    else leaveReader([this.headFd, this.fd], path, cap);
  }

  /** `pith-shell` holds these pipes too, so closing them would only leave the script blocked. */
  close(): void {}

  #openRest(): void {
    if (this.#rest) return;
    this.#rest = inheritedPipe(this.fd);
    this.#rest.read(this.#consume);
  }
}

/** Opened anew, so that on Linux the shell's own copy stays blocking, and `cat` can take over. */
export function inheritedPipe(fd: number): Pipe {
  return new Pipe(`/dev/fd/${fd}`);
}
