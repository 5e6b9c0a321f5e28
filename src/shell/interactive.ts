// The read-and-run loop of a `bash` that is started from the terminal. The terminal edits each line before this shell
// reads it.
import { settle, type Task } from '../kernel/index.ts';
import { SIGINT, SIGQUIT, SIGTSTP } from '../kernel/signals.ts';
import { RecordReader } from './builtins/records.ts';
import { isScriptError } from './exec/failures.ts';
import { runSource, sourceText } from './exec/script.ts';
import { LineInterrupted } from './state/errors.ts';
import { getText } from './state/read.ts';
import { NO_JUMP, type ShellState } from './state/shell.ts';
import { isIncomplete } from './syntax/fragments.ts';
import { preparePrompt } from './terminal-support.ts';

/** Gives nothing at the end of input. */
function* readCommand(sh: ShellState): Task<string | undefined> {
  let source = '';
  do {
    sh.proc.printError(source ? (getText(sh, 'PS2') ?? '> ') : yield* preparePrompt(sh));
    const reader = new RecordReader(sh, new Map());
    source += yield* settle(reader.record());
    if (reader.ending) return source || undefined;
    source += '\n';
  } while (isIncomplete(source, sh));
  return source;
}

export function* runInteractively(sh: ShellState, startupFile: string | undefined): Task<number> {
  const { proc } = sh;
  for (const signal of [SIGINT, SIGQUIT, SIGTSTP]) proc.setDisposition(signal, 'catch');
  for (let path = startupFile; ; path = undefined) {
    try {
      if (path && proc.fs.find(path)) yield* sourceText(sh, path, proc.fs.readText(path), []);
      const source = yield* readCommand(sh);
      if (source === undefined) break;
      if (/^\S/.test(source)) sh.history = [...sh.history, source.trimEnd()];
      yield* runSource(sh, source, { label: '' });
    } catch (error) {
      if (isScriptError(error)) sh.reportOnce(error);
      else if (error instanceof LineInterrupted) proc.printError('\n');
      else throw error;
      sh.status = error instanceof LineInterrupted ? 128 + SIGINT : 1;
      sh.jump = NO_JUMP;
    }
  }
  proc.printError('exit\n');
  return sh.status;
}
