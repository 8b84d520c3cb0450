/** The last bytes of a stream that may outgrow its cap. */
export class Tail {
  /** Bytes that were pushed out at the front. */
  dropped = 0;
  #ring: Buffer | undefined;
  #received = 0;

  constructor(readonly capacity: number) {}

  add(bytes: Buffer): void {
    this.#ring ??= Buffer.allocUnsafe(this.capacity);
    for (let copied = 0; copied < bytes.length; ) {
      copied += bytes.copy(this.#ring, (this.#received + copied) % this.capacity, copied);
    }
    this.#received += bytes.length;
    this.dropped = Math.max(0, this.#received - this.capacity);
  }

  /** Gives up what is held, oldest first. */
  take(): Buffer[] {
    const held = this.#ring?.subarray(0, this.#received);
    const oldest = this.dropped % this.capacity;
    this.#ring = undefined;
    return held ? [held.subarray(oldest), held.subarray(0, oldest)] : [];
  }
}
