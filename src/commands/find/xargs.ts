import {
  CommandError,
  checkStringLength,
  defineCommand,
  type GivenOption,
  insist,
  type OpenFile,
  type OptionValues,
  type Process,
  type Task,
  UsageError,
} from '../../kernel/index.ts';
import { encode } from '../../text/codec.ts';
import { resolveEscapes } from '../../text/escapes.ts';
import { quoteArgument } from '../../text/quote.ts';
import { confirm } from '../shared/confirm.ts';
import { QUOTING_STYLES } from '../shared/quoting.ts';
import { sizeOf, USUAL_LINE_BYTES } from './batches.ts';
import { delimitedItems, type ItemReader, quotedItems } from './items.ts';
import { CommandPool } from './pool.ts';

const countOf =
  (letter: string, least = 1) =>
  (text: string) => {
    if (!/^[-+]?\d+$/.test(text)) throw new UsageError(`invalid number "${text}" for -${letter} option`);
    if (Number(text) < least) throw new UsageError(`value ${text} for -${letter} option should be >= ${least}`);
    return Number(text);
  };

function readDelimiter(text: string): number {
  const bytes = encode(resolveEscapes(text, 'format').text);
  if (bytes.length === 1) return bytes[0];
  throw new CommandError(
    `Invalid input delimiter specification ${text}: the delimiter must be either a single character or an escape sequence starting with \\.`,
  );
}

const options = {
  null: { short: '0', group: 'delimiter', help: 'items end in NUL, and quotes mean nothing' },
  argFile: { short: 'a', value: 'FILE', help: 'read the items from FILE, and leave standard input to the command' },
  delimiter: {
    short: 'd',
    value: 'CHARACTER',
    parse: readDelimiter,
    group: 'delimiter',
    help: 'items end in this, and quotes mean nothing',
  },
  end: { short: 'E', long: false, value: 'WORD', group: 'end', help: 'stop reading at this item' },
  eof: { short: 'e', value: 'WORD', implied: '', group: 'end', help: 'the same as -E' },
  marker: {
    short: 'I',
    long: false,
    value: 'TEXT',
    help: 'run once for each line, with the line in the place of TEXT',
  },
  replace: { short: 'i', value: 'TEXT', implied: '{}', help: 'the same as -I, with {} by default' },
  lines: { short: 'L', long: false, value: 'N', parse: countOf('L'), help: 'use at most N lines for each command' },
  maxLines: { short: 'l', value: 'N', implied: '1', parse: countOf('l'), help: 'the same as -L, with 1 by default' },
  maxArgs: { short: 'n', value: 'N', parse: countOf('n'), help: 'use at most N items for each command' },
  openTty: { short: 'o', help: 'give the command the terminal as its input' },
  maxProcs: {
    short: 'P',
    value: 'N',
    parse: countOf('P', 0),
    default: 1,
    help: 'run N commands at a time; 0 for as many as can be',
  },
  interactive: { short: 'p', help: 'ask on the terminal before each command' },
  processSlotVar: { value: 'NAME', help: 'set this variable to a number that no other running command has' },
  noRunIfEmpty: { short: 'r', help: 'without items, run nothing' },
  maxChars: {
    short: 's',
    value: 'N',
    parse: countOf('s'),
    default: USUAL_LINE_BYTES,
    help: 'keep each command line within N bytes',
  },
  verbose: { short: 't', help: 'print each command on stderr first' },
  exit: { short: 'x', help: 'fail where the items of -n do not fit' },
} as const;

const NUL_WARNING = 'WARNING: an argument cannot hold a NUL, so the rest of its item is lost. For such a list, use -0.';

/** How items are shared out among commands. */
interface Grouping {
  marker?: string;
  lines?: number;
  items?: number;
}

export const xargs = defineCommand({
  name: 'xargs',
  summary: 'Run a command, echo by default, with items from standard input as further arguments.',
  usage: '[OPTION]... [COMMAND [ARGUMENT]...]',
  options,
  notes:
    'The status is 123 if a command fails, 124 if one gives 255, 125 if a signal ends one, and 126 or 127 if it cannot run.',
  missing: ['--show-limits'],
  stopAtOperand: true,
  *run(proc, flags, operands, given) {
    const grouping = chooseGrouping(proc, given);
    const { argFile = '-' } = flags;
    const input = yield* insist(`Cannot open input file ${quoteArgument(argFile)}`, proc.open(argFile));
    const delimiter = flags.null ? 0 : flags.delimiter;
    const read =
      delimiter === undefined ? quotedItems(input, grouping.marker !== undefined) : delimitedItems(input, delimiter);
    let stdin: OpenFile | undefined;
    if (flags.openTty) stdin = (yield* proc.open('/dev/tty')).file;
    else if (input.name === '-') stdin = (yield* proc.open('/dev/null')).file;
    const pool = new CommandPool(proc, flags.maxProcs, stdin, flags.processSlotVar);

    function* start(argv: string[]): Task {
      const line =
        flags.verbose || flags.interactive
          ? argv.map((word) => QUOTING_STYLES.get('shell-escape')?.(word)).join(' ')
          : '';
      if (flags.interactive) {
        const terminal = yield* proc.open('/dev/tty');
        if (!(yield* confirm(proc, `${line} ?...`, terminal))) return;
      } else if (flags.verbose) proc.printError(`${line}\n`);
      yield* pool.start(argv);
    }

    try {
      yield* feed(proc, flags, grouping, operands.length > 0 ? operands : ['echo'], read, start);
      yield* pool.waitUntil(0);
    } catch (error) {
      if (error instanceof CommandError) yield* pool.abandon();
      throw error;
    }
    return pool.status;
  },
});

/** Of -I, -L and -n the last one counts, except that -n1 does not undo -I. */
function chooseGrouping(proc: Process, given: GivenOption<typeof options>[]): Grouping {
  const names = {
    marker: ['--replace', '--replace/-I/-i'],
    lines: ['--max-lines', '-L'],
    items: ['--max-args', '--max-args/-n'],
  };
  let grouping: Grouping = {};
  for (const { key, value } of given) {
    const earlier = Object.keys(grouping)[0] as keyof Grouping | undefined;
    if (key === 'marker' || key === 'replace') grouping = { marker: value };
    else if (key === 'lines' || key === 'maxLines') grouping = { lines: value };
    else if (key === 'maxArgs' && (value > 1 || earlier !== 'marker')) grouping = { items: value };
    if (earlier && !(earlier in grouping)) {
      const [[old], [, present]] = [names[earlier], names[Object.keys(grouping)[0] as keyof Grouping]];
      proc.warn(`warning: options ${old} and ${present} are mutually exclusive, ignoring previous ${old} value`);
    }
  }
  return grouping;
}

/** Shares out the items among commands, and starts each as soon as it is complete. */
function* feed(
  proc: Process,
  flags: OptionValues<typeof options>,
  { marker, lines = Infinity, items = Infinity }: Grouping,
  command: string[],
  read: ItemReader,
  start: (argv: string[]) => Task,
): Task {
  const room = flags.maxChars - (marker === undefined ? sizeOf(...command) : 0);
  if (room < 0) throw new CommandError('cannot fit single argument within argument list size limit');
  const endWord = flags.null || flags.delimiter !== undefined ? undefined : flags.end || flags.eof || undefined;
  const mustFit = lines !== Infinity || (flags.exit && items !== Infinity);
  let batch = { words: [] as string[], size: 0, lines: 0 };
  let sawNul = false;
  let mustRun = !flags.noRunIfEmpty && marker === undefined;

  function flush(): Task {
    const { words } = batch;
    batch = { words: [], size: 0, lines: 0 };
    mustRun = false;
    return start([...command, ...words]);
  }

  try {
    reading: for (let block = yield* read(); block; block = yield* read()) {
      for (const { text: item, endsLine } of block) {
        const text = item.includes('\0') ? item.slice(0, item.indexOf('\0')) : item;
        if (text !== item && !sawNul) proc.warn(NUL_WARNING);
        sawNul ||= text !== item;
        if (text === endWord) break reading;
        const size = sizeOf(text);
        if (size > room) throw new CommandError('argument line too long');
        if (marker !== undefined) {
          checkStringLength(proc.limits, size * command.join().split(marker).length);
          const argv = command.map((word, index) => (index > 0 ? word.replaceAll(marker, () => text) : word));
          if (sizeOf(...argv) > room) throw new CommandError('argument list too long');
          yield* start(argv);
          continue;
        }
        if (batch.size + size > room) {
          if (mustFit) throw new CommandError('argument list too long');
          yield* flush();
        }
        batch.words.push(text);
        batch.size += size;
        if (endsLine) batch.lines++;
        if (batch.words.length >= items || batch.lines >= lines) yield* flush();
        if (proc.due()) yield;
      }
    }
  } catch (error) {
    // What came before a fault in the input still runs.
    if (error instanceof CommandError && batch.words.length > 0 && !mustFit) yield* flush();
    throw error;
  }
  if (batch.words.length > 0 || mustRun) yield* flush();
}
