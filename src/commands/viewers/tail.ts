import { asSystemError } from '../../fs/errors.ts';
import {
  BLOCK_SIZE,
  CommandError,
  defineCommand,
  type Input,
  type Process,
  RegularFile,
  type Task,
  VERBOSE_WORDING,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { NEWLINE } from '../../text/bytes.ts';
import { quoteArgument } from '../../text/quote.ts';
import { createTitler, HeldBlocks, parseCount, unitOf } from '../shared/portions.ts';
import { type FollowedFile, follow } from './follow.ts';

const amountOf = (unit: string) => (text: string) => ({
  count: parseCount(text.replace(/^-/, ''), unit),
  fromStart: text.startsWith('+'),
});

function parseSeconds(text: string): number {
  if (text === '' || !(Number(text) >= 0)) throw new CommandError(`invalid number of seconds: ${quoteArgument(text)}`);
  return Number(text);
}

/** `tail -5f` and `tail +3` stand for `-n` or `-c` where at most one file follows. */
function rewriteOldSyntax(args: readonly string[]): readonly string[] {
  const [first = '', ...rest] = args;
  const match = /^([-+])(\d*)([bcl]?)(f?)$/.exec(first);
  if (!match || first === '-' || first === '-c' || (first[0] === '+' && rest.length > 1)) return args;
  const [, sign, digits, unit, follows] = match;
  if (!digits && !unit && sign === '-') return args;
  const amount = `${unit === 'b' || unit === 'c' ? '-c' : '-n'}${sign}${digits || 10}${unit === 'b' ? unit : ''}`;
  if (rest.length > (rest[0] === '--' ? 2 : 1) || /^-[^-]/.test(rest[0] ?? '')) {
    throw new CommandError(`option used in invalid context -- ${first[1]}`);
  }
  return [amount, ...(follows ? ['-f'] : []), ...rest];
}

export const tail = defineCommand({
  name: 'tail',
  summary: 'Print the end of each file: 10 lines by default.',
  options: {
    bytes: { short: 'c', value: '[+]NUM', parse: amountOf('bytes'), group: 'unit', help: 'print NUM bytes' },
    lines: { short: 'n', value: '[+]NUM', parse: amountOf('lines'), group: 'unit', help: 'print NUM lines' },
    followFile: { short: 'f', long: false, help: 'go on printing what is added to the file' },
    followName: { short: 'F', long: false, help: 'the same as --follow=name --retry' },
    follow: { value: 'HOW', implied: 'descriptor', choices: ['descriptor', 'name'], help: 'as -f; what to keep to' },
    maxUnchangedStats: { value: 'N', help: 'names are checked all the time, so this changes nothing' },
    pid: { value: 'PID', parse: wholeNumber('invalid PID'), help: 'stop following when this process ends' },
    quiet: { short: 'q', long: ['quiet', 'silent'], group: 'names', help: 'never print file names' },
    retry: { help: 'wait for a file that cannot be opened' },
    sleepInterval: { short: 's', value: 'SECONDS', parse: parseSeconds, help: 'look for news at least this often' },
    verbose: { short: 'v', group: 'names', help: 'always print file names' },
    zeroTerminated: ZERO_TERMINATED,
  },
  notes: 'With a plus, printing starts at byte or line NUM. NUM may end in b, K, M, G, KB, MB and so on.',
  rewrite: rewriteOldSyntax,
  *run(proc, flags, operands, given) {
    const count = (flags.bytes ?? flags.lines)?.count ?? 10;
    // As in GNU tail, a plus on any count applies, even if a later count has none.
    const fromStart = given.some(({ key, value }) => (key === 'bytes' || key === 'lines') && value.fromStart);
    const lineEnd = flags.zeroTerminated ? 0 : NEWLINE;
    const delimiter = flags.bytes ? undefined : lineEnd;
    const byName = flags.followName || flags.follow === 'name';
    const follows = byName || flags.followFile || flags.follow !== undefined;
    if (count === 0 && !fromStart && !follows) return;
    const title = createTitler(proc, flags.verbose || (operands.length > 1 && !flags.quiet));
    const retry = flags.retry || flags.followName;
    const followed: FollowedFile[] = [];
    for (const name of operands.length > 0 ? operands : ['-']) {
      let input: Input | undefined;
      try {
        input = yield* proc.open(name);
        title(input);
        yield* (fromStart ? copyFrom : copyLast)(proc, input, count, delimiter);
        if (follows && (name !== '-' || input.file instanceof RegularFile)) followed.push({ name, input });
        else input.close();
      } catch (error) {
        proc.fail(`${VERBOSE_WORDING(name, input !== undefined)}: ${asSystemError(error).message}`);
        if (retry && !input) followed.push({ name, input });
      }
    }
    if (!follows || (followed.length === 0 && !proc.failed)) return;
    yield* follow(proc, followed, { byName, retry, pid: flags.pid, seconds: flags.sleepInterval, title });
  },
});

function* copyFrom(proc: Process, input: Input, first: number, delimiter: number | undefined): Task {
  const unit = unitOf(delimiter);
  let skip = first - 1;
  for (let block = yield* input.read(); block; block = yield* input.read()) {
    const found = skip > 0 ? unit.count(block) : 0;
    if (found >= skip) yield* proc.stdout.write(skip > 0 ? block.subarray(unit.endOf(block, skip)) : block);
    skip -= found;
  }
}

function* copyLast(proc: Process, input: Input, count: number, delimiter: number | undefined): Task {
  if (input.file instanceof RegularFile) yield* seekNearEnd(input, input.file, count, delimiter);
  const held = new HeldBlocks(proc, count, delimiter);
  while (yield* held.readFrom(input)) held.dropSurplus();
  for (const block of held.finish().last) yield* proc.stdout.write(block);
}

/** Skips the part of a file that lies before its last `count` units for certain. */
function* seekNearEnd(input: Input, file: RegularFile, count: number, delimiter: number | undefined): Task {
  const start = file.position;
  let position = Math.max(start, file.node.size);
  for (let found = 0; found <= count && position > start; ) {
    const size = Math.min(BLOCK_SIZE, position - start);
    position -= size;
    file.position = position;
    found += unitOf(delimiter).count(yield* input.readExactly(size));
  }
  file.position = position;
}
