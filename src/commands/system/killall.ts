import { baseName } from '../../fs/paths.ts';
import { defineCommand, type Process } from '../../kernel/index.ts';
import { SIGTERM } from '../../kernel/signals.ts';
import { allProcesses } from './process-facts.ts';
import { readSignal, spellOutSignal } from './signal-options.ts';

export const killall = defineCommand({
  name: 'killall',
  summary: 'Signal all processes with some names.',
  usage: '[OPTION]... NAME...',
  operands: [1],
  options: {
    exact: { short: 'e', help: 'names always match exactly, so this changes nothing' },
    ignoreCase: { short: 'I', help: 'match either case' },
    quiet: { short: 'q', help: 'say nothing where no process has a name' },
    signal: {
      short: 's',
      value: 'SIGNAL',
      parse: readSignal,
      default: SIGTERM,
      help: 'send this instead of TERM; also written as -9 or -KILL',
    },
    verbose: { short: 'v', help: 'name each process' },
    wait: { short: 'w', help: 'wait until they have ended' },
  },
  missing: ['-g', '-i', '-l', '-o', '-r', '-u', '-y'],
  rewrite: spellOutSignal,
  *run(proc, { ignoreCase, quiet, signal, verbose, wait }, names) {
    const fold = (name: string): string => (ignoreCase ? name.toLowerCase() : name);
    const signalled: Process[] = [];
    for (const name of names) {
      const found = allProcesses(proc).filter((one) => one !== proc && fold(one.title) === fold(baseName(name)));
      if (found.length === 0 && !quiet) proc.printError(`${name}: no process found\n`);
      proc.failed ||= found.length === 0;
      for (const one of found) {
        one.kill(signal);
        signalled.push(one);
        if (verbose) proc.printError(`Killed ${one.title}(${one.pid}) with signal ${signal}\n`);
      }
    }
    for (const one of wait ? signalled : []) yield* proc.wait(one);
  },
});
