/** The lines of a block, without their delimiters. The last line need not end in one. */
export function splitLines(text: string, delimiter = '\n'): string[] {
  const lines = text.split(delimiter);
  if (lines[lines.length - 1] === '') lines.pop();
  return lines;
}

/** Joins lines, ending each with the delimiter. */
export const joinLines = (lines: readonly string[], delimiter = '\n'): string =>
  lines.length === 0 ? '' : lines.join(delimiter) + delimiter;

/** Whether some line is longer than `limit`. It looks at few characters where none is. */
export function hasLongLine(text: string, limit: number, delimiter = '\n'): boolean {
  for (let start = 0; text.length - start > limit; ) {
    const end = text.lastIndexOf(delimiter, start + limit);
    if (end < start || limit < 0) return true;
    start = end + 1;
  }
  return false;
}

/** The lines of a text, each with its newline. Only the last may lack one. */
export function splitAfterNewlines(text: string): string[] {
  const lines: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export const withoutNewline = (line: string): string => (line.endsWith('\n') ? line.slice(0, -1) : line);
