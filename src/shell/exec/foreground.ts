import { PARK, type Process, type Task } from '../../kernel/index.ts';
import { describeSignal, SIGINT, SIGPIPE, SIGTSTP } from '../../kernel/signals.ts';
import { BREAK, type ShellState } from '../state/shell.ts';
import { printCommand } from '../syntax/print.ts';
import { isDoomed, runSignalTraps } from './traps.ts';

/** Waits for children and gives their statuses. In a terminal, children that are stopped become a job instead. */
export function* waitForeground(sh: ShellState, children: readonly Process[], describe?: () => string): Task<number[]> {
  const { foreground, command } = sh;
  const text = describe ?? ((): string => (command ? printCommand(command) : ''));
  sh.foreground = children;
  // As in bash, the command decides about a SIGINT without a trap: the shell ends only if the command ends by it.
  const disposition = sh.proc.disposition(SIGINT);
  const defersInterrupt = !sh.interactive && disposition !== 'ignore' && !sh.traps.has('INT');
  let wasInterrupted = false;
  const noteInterrupt = (): void => {
    const index = defersInterrupt ? sh.proc.caughtSignals.indexOf(SIGINT) : -1;
    if (index >= 0) wasInterrupted = sh.proc.caughtSignals.splice(index, 1).length > 0;
  };
  if (defersInterrupt) sh.proc.setDisposition(SIGINT, 'catch');
  try {
    for (const child of children) {
      while (child.status === undefined) {
        if (child.stopped && sh.interactive) {
          const { id } = sh.jobs.add(children, text, sh.options.pipefail);
          sh.proc.printError(`\n[${id}]+  Stopped                 ${text()}\n`);
          // As in bash, the loops around a stopped command end.
          if (sh.loopDepth > 0) Object.assign(sh, { jump: BREAK, jumpLoops: sh.loopDepth });
          return children.map(() => 128 + SIGTSTP);
        }
        if (isDoomed(sh)) yield* runSignalTraps(sh);
        child.changed.add(sh.proc);
        yield PARK;
        noteInterrupt();
      }
    }
  } finally {
    sh.foreground = foreground;
    if (defersInterrupt) sh.proc.setDisposition(SIGINT, disposition);
  }
  const signal = children.at(-1)?.endSignal;
  // As in bash, the trap for a Ctrl-C that ended the command runs before the ERR trap and `set -e`.
  if (signal === SIGINT && (wasInterrupted || sh.traps.has('INT'))) {
    sh.status = 128 + SIGINT;
    if (wasInterrupted) sh.proc.caughtSignals.push(SIGINT);
    yield* runSignalTraps(sh);
  }
  if (signal && signal !== SIGINT && signal !== SIGPIPE) sh.proc.printError(`${describeSignal(signal)}\n`);
  return children.map(({ status }) => status ?? 0);
}
