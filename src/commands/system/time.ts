import { defineCommand, FOR_APPENDING, FOR_WRITING } from '../../kernel/index.ts';
import { launch, OWN_FAILURE, redirect } from '../shared/launch.ts';

const USUAL_FORMAT = '%Uuser %Ssystem %Eelapsed %PCPU';
const POSIX_FORMAT = 'real %e\nuser %U\nsys %S';

const seconds = (ms: number): string => (Math.floor(ms / 10) / 100).toFixed(2);

export const time = defineCommand({
  name: 'time',
  summary: 'Run a command, and report how long it took.',
  usage: '[OPTION]... COMMAND [ARGUMENT]...',
  operands: [1],
  options: {
    format: { short: 'f', value: 'FORMAT', help: 'report by FORMAT' },
    portability: { short: 'p', help: 'report real, user and sys on three lines' },
    output: { short: 'o', value: 'FILE', help: 'write the report to FILE' },
    append: { short: 'a', help: 'with -o, keep what is in FILE' },
    quiet: { short: 'q', help: 'do not mention a failure of the command' },
  },
  notes: 'FORMAT has %e and %E (elapsed), %U, %S and %P (processor), %x (status) and %C (command). Others print as ?.',
  missing: ['-v'],
  stopAtOperand: true,
  failureStatus: OWN_FAILURE,
  *run(proc, { format, portability, output, append, quiet }, argv) {
    const started = performance.now();
    const child = launch(`cannot run ${argv[0]}`, () => proc.spawn(argv));
    const status = yield* proc.wait(child);
    const elapsed = performance.now() - started;
    const busy = Math.min(elapsed, child.cpuMs + child.childrenCpuMs);
    const facts = new Map(
      Object.entries({
        '%e': seconds(elapsed),
        '%E': `${Math.floor(elapsed / 60_000)}:${seconds(elapsed % 60_000).padStart(5, '0')}`,
        '%U': seconds(busy),
        '%S': seconds(0),
        '%P': `${Math.round((100 * busy) / elapsed) || 0}%`,
        '%x': String(status),
        '%C': argv.join(' '),
        '%%': '%',
        '\\n': '\n',
        '\\t': '\t',
        '\\\\': '\\',
      }),
    );
    if (output !== undefined) yield* redirect(proc, 2, output, append ? FOR_APPENDING : FOR_WRITING);
    if (status !== 0 && !quiet && !portability) {
      const ending = child.endSignal
        ? `terminated by signal ${child.endSignal}`
        : `exited with non-zero status ${status}`;
      proc.printError(`Command ${ending}\n`);
    }
    const chosen = format ?? (portability ? POSIX_FORMAT : (proc.env.get('TIME') ?? USUAL_FORMAT));
    proc.printError(`${chosen.replace(/[%\\]./g, (directive) => facts.get(directive) ?? '?')}\n`);
    return status;
  },
});
