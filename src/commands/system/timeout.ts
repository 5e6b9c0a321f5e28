import { defineCommand } from '../../kernel/index.ts';
import { SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGNAL_NAMES, SIGQUIT, SIGTERM } from '../../kernel/signals.ts';
import { quoteArgument } from '../../text/quote.ts';
import { failedToRun, launch, OWN_FAILURE } from '../shared/launch.ts';
import { readDuration } from './duration.ts';
import { readSignal } from './signal-options.ts';

const TIMED_OUT = 124;

export const timeout = defineCommand({
  name: 'timeout',
  summary: 'Run a command, and end it with status 124 if it takes too long.',
  usage: '[OPTION]... TIME COMMAND [ARGUMENT]...',
  operands: [2],
  options: {
    preserveStatus: { help: "end with the command's status even after a time-out" },
    foreground: { help: 'signal only the command, not what it started' },
    killAfter: {
      short: 'k',
      value: 'TIME',
      parse: readDuration,
      default: 0,
      help: 'send KILL this long after the first signal',
    },
    signal: { short: 's', value: 'SIGNAL', parse: readSignal, default: SIGTERM, help: 'send this instead of TERM' },
    verbose: { short: 'v', help: 'say when a signal is sent' },
  },
  notes: 'TIME is written as for sleep; 0 means no limit.',
  stopAtOperand: true,
  failureStatus: OWN_FAILURE,
  *run(proc, { preserveStatus, foreground, killAfter, signal, verbose }, [duration, ...argv]) {
    let deadline = performance.now() + (readDuration(duration) || Infinity);
    for (const passedOn of [SIGHUP, SIGINT, SIGQUIT, SIGTERM]) proc.setDisposition(passedOn, 'catch');
    const child = launch(failedToRun(argv), () => proc.spawn(argv, { newGroup: !foreground }));

    function send(sent: number): void {
      if (verbose) proc.warn(`sending signal ${SIGNAL_NAMES.get(sent) ?? sent} to command ${quoteArgument(argv[0])}`);
      const target = foreground ? child.pid : -child.pid;
      if (!proc.kernel.signal(target, sent)) child.kill(sent);
      proc.kernel.signal(target, SIGCONT);
    }

    let timedOut = false;
    try {
      while (child.status === undefined) {
        const caught = proc.caughtSignals.shift();
        if (caught !== undefined) send(caught);
        else if (performance.now() >= deadline) {
          send(timedOut ? SIGKILL : signal);
          deadline = performance.now() + ((!timedOut && killAfter) || Infinity);
          timedOut = true;
        } else {
          child.changed.add(proc);
          yield* proc.parkUntil(deadline);
        }
      }
    } finally {
      // The command has a process group of its own, so a KILL sent to timeout's group does not reach it.
      if (child.status === undefined && !foreground) proc.kernel.signal(-child.pid, SIGKILL);
    }
    return timedOut && !preserveStatus && child.endSignal !== SIGKILL ? TIMED_OUT : child.status;
  },
});
