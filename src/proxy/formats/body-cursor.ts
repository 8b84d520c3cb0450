// Reads parsed JSON of an unknown form without a check at each step, and gives the edits that change what was found.

import type { JsonEdit, JsonEditPath } from "../../text/json-edits";
import type { Json } from "../../text/values";

export const isJsonObject = (value: unknown): value is { readonly [key: string]: Json | undefined } =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * A value in parsed JSON, and the way to it. Whatever is absent, null or of another type reads as undefined.
 * @example BodyCursor.of(body).get("messages").items[0]?.get("role").text
 */
export class BodyCursor {
  constructor(
    readonly value: Json | undefined,
    private readonly parent?: BodyCursor,
    private readonly key: string | number = "",
  ) {}

  static of(parsed: unknown): BodyCursor {
    return new BodyCursor(parsed as Json);
  }

  /** The first of these fields that is there. */
  get(key: string, ...otherKeys: string[]): BodyCursor {
    const fields = isJsonObject(this.value) ? this.value : {};
    const found = fields[key] == null ? (otherKeys.find((other) => fields[other] != null) ?? key) : key;
    return new BodyCursor(fields[found] ?? undefined, this, found);
  }

  /** Its path from the root. */
  get at(): JsonEditPath {
    const keys: (string | number)[] = [];
    for (let cursor: BodyCursor = this; cursor.parent; cursor = cursor.parent) keys.push(cursor.key);
    return keys.reverse();
  }

  get exists(): boolean {
    return this.value !== undefined;
  }

  get isList(): boolean {
    return Array.isArray(this.value);
  }

  get items(): BodyCursor[] {
    return Array.isArray(this.value) ? this.value.map((item, index) => new BodyCursor(item, this, index)) : [];
  }

  get text(): string | undefined {
    return typeof this.value === "string" ? this.value : undefined;
  }

  /** The value, if it is a whole number and not negative. */
  get count(): number | undefined {
    return Number.isSafeInteger(this.value) && Number(this.value) >= 0 ? Number(this.value) : undefined;
  }

  /** The field `type`, by which providers tell the kinds of their objects apart. */
  get type(): string | undefined {
    return isJsonObject(this.value) && typeof this.value.type === "string" ? this.value.type : undefined;
  }

  /**
   * The smallest edits that leave `next` here, or that remove the value if `next` is undefined. What stays the same is
   * not written again, so long numbers survive.
   */
  become(next: Json | undefined): JsonEdit[] {
    const { value, at } = this;
    if (next === value) return [];
    if (next === undefined) return [{ at, remove: true }];
    if (Array.isArray(value) && Array.isArray(next) && value.length === next.length)
      return this.items.flatMap((item, index) => item.become(next[index]));
    if (!isJsonObject(value) || !isJsonObject(next)) return [{ at, set: next }];
    return Object.keys({ ...value, ...next }).flatMap((key) => new BodyCursor(value[key], this, key).become(next[key]));
  }
}
