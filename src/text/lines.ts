/** The lines of a block, without their delimiters. The last line need not end in one. */
export function splitLines(text: string, delimiter = '\n'): string[] {
  const lines = text.split(delimiter);
  if (lines[lines.length - 1] === '') lines.pop();
  return lines;
}

/** Joins lines, ending each with the delimiter. */
export const joinLines = (lines: readonly string[], delimiter = '\n'): string =>
  lines.length === 0 ? '' : lines.join(delimiter) + delimiter;
