// The tasks that the host's calls run: a script or program in a fresh process, or a turn of a lasting shell.
import { asSystemError } from '../../fs/errors.ts';
import type { Call } from '../../kernel/call.ts';
import {
  CommandError,
  FOR_WRITING,
  type OpenFile,
  openFile,
  type Process,
  settle,
  streamOf,
  type Task,
} from '../../kernel/index.ts';
import { changeDirectory } from '../../shell/builtins/directories.ts';
import { runCommandString } from '../../shell/programs.ts';
import { runInSession, startJob } from '../../shell/session.ts';
import { createShell } from '../../shell/startup.ts';
import type { ShellState } from '../../shell/state/shell.ts';
import { noteTerminalSize } from '../../shell/terminal-support.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { singleQuote } from '../../text/quote.ts';
import type { RunRequest } from '../protocol.ts';
import type { DirectoryTrail } from './directory-trail.ts';

/** How long a finished call waits for jobs that are still busy, and for filters such as `>(tee log)`. */
const LINGER_MS = { busy: 30, filters: 1000 };

export function* runFresh(proc: Process, command: RunRequest['command'], cwd: string): Task<number> {
  try {
    proc.fs.chdir(cwd);
  } catch (error) {
    throw new CommandError(`cannot start in ${cwd}: ${asSystemError(error).message}`);
  }
  if (typeof command === 'string') return yield* runCommandString(createShell(proc), command);
  try {
    return yield* proc.become(proc.resolve(command));
  } catch (error) {
    const { code, message } = asSystemError(error);
    throw new CommandError(
      `${command[0]}: ${code === 'ENOENT' ? 'command not found' : message}`,
      code === 'ENOENT' ? 127 : 126,
    );
  }
}

export function* runTurn(
  sh: ShellState,
  { command, cwd, log }: RunRequest,
  trail: DirectoryTrail,
  onJob: (pid: number) => void,
): Task<number> {
  const script = typeof command === 'string' ? command : command.map(singleQuote).join(' ');
  const gone = trail.settle(sh);
  if (cwd !== undefined) changeDirectory(sh, cwd);
  else if (gone && sh.proc.call.terminal) {
    // The person typed this line under a prompt that still showed the old directory.
    sh.report(`${gone} is gone, so the line was not run. The shell is now in ${sh.directory}`);
    return 1;
  } else if (gone) sh.report(`${gone} is gone. The shell is now in ${sh.directory}`);
  if (sh.proc.call.terminal && /^\S/.test(script)) sh.history = [...sh.history.slice(-999), script.trimEnd()];
  noteTerminalSize(sh);
  if (log === undefined) return yield* runInSession(sh, script);
  const file: OpenFile = yield* settle(openFile(sh.proc, log, FOR_WRITING));
  onJob(startJob(sh, script, streamOf(NO_BYTES), file).pid);
  return 0;
}

/** Gives output that is just about to be written, as by `echo hi &`, the chance to make it into the result. */
export async function linger(call: Call): Promise<void> {
  const started = performance.now();
  const isBusy = ({ state, loading }: Process): boolean => state === 'ready' || loading;
  for (;;) {
    const waited = performance.now() - started;
    const waits =
      (call.filters.size > 0 && waited < LINGER_MS.filters) ||
      (waited < LINGER_MS.busy && call.processes.values().some(isBusy));
    if (!waits) return;
    await new Promise((resolve) => setTimeout(resolve, 1));
  }
}
