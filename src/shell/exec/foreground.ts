import { PARK, type Process, type Task } from '../../kernel/index.ts';
import { describeSignal, SIGINT, SIGPIPE, SIGTSTP } from '../../kernel/signals.ts';
import { BREAK, type Shell } from '../state/shell.ts';
import { printCommand } from '../syntax/print.ts';
import { isDoomed, runSignalTraps } from './traps.ts';

/** Waits for children and gives their statuses. In a terminal, children that are stopped become a job instead. */
export function* waitForeground(sh: Shell, children: readonly Process[], describe?: () => string): Task<number[]> {
  const { foreground, command } = sh;
  const text = describe ?? ((): string => (command ? printCommand(command) : ''));
  sh.foreground = children;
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
      }
    }
  } finally {
    sh.foreground = foreground;
  }
  const signal = children.at(-1)?.endSignal;
  if (signal && signal !== SIGINT && signal !== SIGPIPE) sh.proc.printError(`${describeSignal(signal)}\n`);
  return children.map(({ status }) => status ?? 0);
}
