import type { Claim, Hints, Shape, Stream } from "../shape";
import { SHAPES } from ".";

export type NamedClaim = Claim & { readonly shape: string };

/** Offers the stream to each shape in turn, and takes from it the lines that they claim. */
export function askShapes(stream: Stream, shapes: readonly Shape[], hints: Hints): NamedClaim[] {
  return shapes.flatMap((shape) => {
    const isAsked = stream.hasLinesLeft && !(hints.printsFiles && shape.skipsPrintedFiles);
    const claim = isAsked ? shape.claim(stream, hints) : undefined;
    if (!claim) return [];
    stream.take(claim.lines);
    return [{ ...claim, shape: shape.name }];
  });
}

export function shapesNamed(...names: readonly string[]): Shape[] {
  return SHAPES.filter(({ name }) => names.includes(name));
}
