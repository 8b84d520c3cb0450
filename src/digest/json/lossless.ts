export function encodeLossless(_text: string): string | undefined {
  return undefined;
}

export function decodeLossless(text: string): string {
  return text;
}
