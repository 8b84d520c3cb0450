// What each model charges for an image, by the formulas that the providers publish.

/** How a model charges for an image, and the sizes in pixels that it takes without scaling. */
export interface ImageTariff {
  readonly width: number;
  readonly minHeight: number;
  readonly maxHeight: number;
  tokens(width: number, height: number): number;
}

const countSquares = (side: number, width: number, height: number) =>
  Math.ceil(width / side) * Math.ceil(height / side);

/** This size is whole patches of both 28 and 32 pixels, and within every model's budget of them. */
const PAGE = { width: 896, minHeight: 224, maxHeight: 1344 };

/** A model that charges `percent` of a token for each square of `side` pixels. */
const byPatches = (side: number, percent: number): ImageTariff => ({
  ...PAGE,
  tokens: (width, height) => Math.ceil((countSquares(side, width, height) * percent) / 100),
});

/** A model that charges `base`, and `each` for a tile of 512 pixels. It scales an image until its short side is 768. */
const byTiles = (base: number, each: number): ImageTariff => ({
  width: 768,
  minHeight: 768,
  maxHeight: 2048,
  tokens: (width, height) => base + each * countSquares(512, width, height),
});

/** The first match counts. Those without a tariff take no image in a result, or charge more than for text. */
const TARIFFS: readonly (readonly [RegExp, ImageTariff?])[] = [
  [/claude-(?:instant|v?2|3-5-haiku)|gpt-4o-mini|o[13]-mini|-spark|-audio|-realtime|-search/],
  [/claude-/, byPatches(28, 100)],
  [/gpt-(?:4\.1|5[.\d]*)-(?:codex-)?mini/, byPatches(32, 162)],
  [/gpt-(?:4\.1|5[.\d]*)-nano/, byPatches(32, 246)],
  [/\bo4-mini/, byPatches(32, 172)],
  [/gpt-(?:5\.[2-6]|6)\b/, byPatches(32, 120)],
  [/gpt-5(?:\.1)?(?:-|$)/, byTiles(70, 140)],
  [/gpt-4(?:o|\.1)\b/, byTiles(85, 170)],
  [/(?:^|\/)o[13](?:-|$)/, byTiles(75, 150)],
  [/gemini-[34]\b/, { ...PAGE, tokens: () => 1120 }],
];

export function findImageTariff(model: string): ImageTariff | undefined {
  return TARIFFS.find(([pattern]) => pattern.test(model))?.[1];
}
