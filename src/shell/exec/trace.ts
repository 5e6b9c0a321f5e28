import { settle, type Task } from '../../kernel/index.ts';
import { nextCharacter } from '../../text/characters.ts';
import { encode } from '../../text/codec.ts';
import { expandPrompt } from '../expand/words.ts';
import { ShellError } from '../state/errors.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { ParseError } from '../syntax/scanner.ts';

/** Prints one line for `set -x`. */
export function* trace(sh: ShellState, text: string): Task {
  const { options, status, substitutionStatus } = sh;
  let prefix = getText(sh, 'PS4') ?? '';
  sh.options = { ...options, xtrace: false };
  try {
    prefix = yield* settle(expandPrompt(sh, prefix));
  } catch (error) {
    if (!(error instanceof ShellError || error instanceof ParseError)) throw error;
    sh.report(error.message);
  } finally {
    Object.assign(sh, { options, status, substitutionStatus });
  }
  const line = `${prefix.slice(0, nextCharacter(prefix, 0)).repeat(sh.traceDepth)}${prefix}${text}\n`;
  const file = sh.proc.fds.find(Number(getText(sh, 'BASH_XTRACEFD') || Number.NaN));
  if (file) file.write(encode(line));
  else sh.proc.printError(line);
}
