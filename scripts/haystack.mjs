// A seeded service log with one error and one quiet odd line, for the demo, the benchmark and the tests.

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { between, oneOf: (items) => items[between(0, items.length - 1)] };
}

export const stamp = (line) => new Date(Date.UTC(2026, 4, 11, 9) + line * 83).toISOString();

const STEPS = ["fetched", "decoded", "resized", "tagged", "uploaded", "announced"];

export function haystack({ lines = 20_001, seed = 1 } = {}) {
  const { between, oneOf } = seeded(seed);
  const messages = Array.from(
    { length: lines },
    (_, index) => `INFO worker-${between(1, 24)} image img-${index} ${oneOf(STEPS)} in ${between(4, 120)}ms`,
  );
  const oddLine = Math.floor(lines * 0.65);
  messages[Math.floor(lines / 4)] = "ERROR thumbnail cache is full, 318 writes refused";
  messages[oddLine - 1] =
    `INFO worker-9 image img-${oddLine - 1} kept its location data because the scrubber was paused`;
  return { text: messages.map((message, index) => `${stamp(index)} ${message}\n`).join(""), oddLine };
}
