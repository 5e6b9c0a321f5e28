// The parts of a commit's or a tag's message.
import { splitLines } from '../../../text/lines.ts';
import { lines } from '../wording.ts';

/** Drops blanks at the ends of lines and needless empty lines, and the lines that start with `commentChar`. */
export function tidy(message: string, commentChar?: string): string {
  const kept = message.split('\n').filter((line) => !commentChar || !line.startsWith(commentChar));
  const text = kept
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .replace(/^\n+|\n+$/g, '');
  return text && `${text}\n`;
}

const split = (message: string): string[] => /^(?:[ \t\r]*\n)*(.*?)(?:\n\s*\n(.*))?$/s.exec(message)?.slice(1) ?? [];

export const subjectOf = (message: string): string =>
  split(message)[0]
    .trimEnd()
    .replace(/[ \t\r]*\n/g, ' ');

export const bodyOf = (message: string): string => split(message)[1] ?? '';

/** The subject as a part of a file's name. */
export const slugOf = (message: string, subject = message.replace(/^\n+|\n.*/gs, '')): string =>
  subject
    .replace(/[^\w.]+/g, '-')
    .replace(/\.+/g, '.')
    .replace(/^-|[-.]+$/g, '');

export const SCISSORS = '------------------------ >8 ------------------------';

export const commented = (text: string, commentChar: string): string =>
  lines(splitLines(text), (line) => commentChar + (/^[^\t]/.test(line) ? ` ${line}` : line));

export function beforeScissors(message: string, commentChar: string): string {
  const at = `\n${message}`.indexOf(`\n${commentChar} ${SCISSORS}\n`);
  return at < 0 ? message : message.slice(0, at);
}

export const CLEANUP_OPTION = {
  value: 'MODE',
  choices: ['default', 'strip', 'whitespace', 'scissors', 'verbatim'],
  help: 'tidy the message so',
} as const;

/** Tidies a message as `--cleanup` asks. The default mode removes comment lines only if the message was edited. */
export function cleanUp(message: string, mode = 'default', wasEdited: boolean, commentChar: string): string {
  if (mode === 'verbatim') return message;
  const kept = mode === 'scissors' && wasEdited ? beforeScissors(message, commentChar) : message;
  return tidy(kept, mode === 'strip' || (mode === 'default' && wasEdited) ? commentChar : undefined);
}

export const SCISSORS_NOTE = `${SCISSORS}\nDo not modify or remove the line above.\nEverything below it will be ignored.\n`;
