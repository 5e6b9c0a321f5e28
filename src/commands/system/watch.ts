import {
  createPipe,
  defineCommand,
  Input,
  type Process,
  streamOf,
  type Task,
  wholeNumber,
} from '../../kernel/index.ts';
import { NO_BYTES } from '../../text/bytes.ts';
import { formatInstant, instantAt } from '../../text/dates/index.ts';
import { failedToRun, launch } from '../shared/launch.ts';
import { readDuration } from './duration.ts';

const CLEAR_SCREEN = '\x1b[H\x1b[2J';
const SHORTEST_INTERVAL_MS = 100;
const COMMAND_FAILED = 8;

function* capture(proc: Process, argv: readonly string[]): Task<{ output: string; status: number }> {
  const { reader, writer } = createPipe();
  const input = new Input(proc, proc.adopt(reader), argv[0]);
  const streams = { stdin: streamOf(NO_BYTES), stdout: writer, stderr: writer };
  const child = launch(failedToRun(argv), () => proc.spawn(argv, streams));
  const output = yield* input.readAllText();
  input.close();
  return { output, status: yield* proc.wait(child) };
}

export const watch = defineCommand({
  name: 'watch',
  summary: 'Run a command again and again, and show its output.',
  usage: '[OPTION]... COMMAND [ARG]...',
  operands: [1],
  stopAtOperand: true,
  options: {
    interval: {
      short: 'n',
      value: 'SECONDS',
      parse: readDuration,
      default: 2000,
      help: 'wait so long between runs, not 2',
    },
    noTitle: { short: 't', help: 'leave out the heading' },
    errexit: { short: 'e', help: 'end with status 8 when the command fails' },
    chgexit: { short: 'g', help: 'end when the output changes' },
    equexit: {
      short: 'q',
      value: 'N',
      parse: wholeNumber('failed to parse argument', 1),
      help: 'end when the output has stayed the same N times',
    },
    exec: { short: 'x', help: 'run the command itself, not through sh -c' },
    color: { short: 'c', help: 'colours always show, so this changes nothing' },
  },
  deviations: ['Where the output is not a terminal, the runs follow each other as plain text.'],
  missing: ['-b', '-d', '-p', '-w'],
  *run(proc, flags, operands) {
    const interval = Math.max(flags.interval, SHORTEST_INTERVAL_MS);
    const command = operands.join(' ');
    let previous: string | undefined;
    for (let repeats = 0; ; yield* proc.sleep(interval)) {
      const { output, status } = yield* capture(proc, flags.exec ? operands : ['/bin/sh', '-c', command]);
      const now = formatInstant('%c', instantAt(Date.now()), proc.env.get('TZ'));
      if (proc.stdout.file.terminal) proc.stdout.print(CLEAR_SCREEN);
      if (!flags.noTitle) proc.stdout.print(`Every ${(interval / 1000).toFixed(1)}s: ${command}  ${now}\n\n`);
      yield* proc.stdout.write(/[^\n]$/.test(output) ? `${output}\n` : output);
      proc.flush();
      if (flags.errexit && status !== 0) return COMMAND_FAILED;
      repeats = output === previous ? repeats + 1 : 0;
      if (repeats === flags.equexit || (flags.chgexit && previous !== undefined && repeats === 0)) return 0;
      previous = output;
    }
  },
});
