// The parts of a commit's or a tag's message.

/** Drops blanks at the ends of lines and needless empty lines, and comments where asked. */
export function tidy(message: string, dropsComments = false): string {
  const kept = message.split('\n').filter((line) => !dropsComments || line[0] !== '#');
  const text = kept
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
  return text && `${text}\n`;
}

const split = (message: string): string[] => /^\n*(.*?)(?:\n\s*\n(.*))?$/s.exec(message)?.slice(1) ?? [];

export const subjectOf = (message: string): string =>
  split(message)[0]
    .trimEnd()
    .replace(/[ \t\r]*\n/g, ' ');

export const bodyOf = (message: string): string => split(message)[1] ?? '';

/** The subject as a part of a file's name. */
export const slugOf = (message: string): string =>
  subjectOf(message)
    .replace(/[^\w.]+/g, '-')
    .replace(/\.+/g, '.')
    .replace(/^-|[-.]+$/g, '');

/** The `Key: value` lines that make up the last paragraph. */
export function trailersOf(message: string): string[] {
  const last = bodyOf(message).trimEnd().split('\n\n').at(-1)?.split('\n') ?? [];
  return last.every((line) => /^[\w-]+: |^\(cherry picked from/.test(line)) ? last : [];
}

export function addTrailer(message: string, trailer: string): string {
  const trailers = trailersOf(message);
  return trailers.at(-1) === trailer ? message : `${message.trimEnd()}\n${trailers.length > 0 ? '' : '\n'}${trailer}\n`;
}
