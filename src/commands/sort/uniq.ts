import {
  defineCommand,
  forEachInput,
  type OptionValues,
  UsageError,
  wholeNumber,
  ZERO_TERMINATED,
} from '../../kernel/index.ts';
import { BYTE_STRINGS } from '../../text/byte-strings.ts';

const options = {
  count: { short: 'c', help: 'start each line with how often it came' },
  repeated: { short: 'd', help: 'print only lines that are repeated, once each' },
  duplicates: { short: 'D', long: false, group: 'all', help: 'print every line that is repeated' },
  allRepeated: {
    value: 'HOW',
    implied: 'none',
    group: 'all',
    choices: ['none', 'prepend', 'separate'],
    help: 'as -D, with empty lines between runs',
  },
  skipFields: {
    short: 'f',
    value: 'N',
    parse: wholeNumber('invalid number of fields to skip'),
    default: 0,
    help: 'do not compare the first N fields',
  },
  group: {
    value: 'HOW',
    implied: 'separate',
    choices: ['prepend', 'append', 'separate', 'both'],
    help: 'print all lines, with empty lines between runs',
  },
  ignoreCase: { short: 'i', help: 'compare without regard to case' },
  skipChars: {
    short: 's',
    value: 'N',
    parse: wholeNumber('invalid number of bytes to skip'),
    default: 0,
    help: 'do not compare the first N bytes',
  },
  unique: { short: 'u', help: 'print only lines that are not repeated' },
  checkChars: {
    short: 'w',
    value: 'N',
    parse: wholeNumber('invalid number of bytes to compare'),
    help: 'compare at most N bytes',
  },
  zeroTerminated: ZERO_TERMINATED,
} as const;

type Flags = OptionValues<typeof options>;

export const uniq = defineCommand({
  name: 'uniq',
  summary: 'Print one line for each run of equal lines.',
  usage: '[OPTION]... [INPUT [OUTPUT]]',
  operands: [0, 2],
  options,
  numberOption: 'skipFields',
  *run(proc, flags, [source = '-', target = '-']) {
    const { count, repeated, unique, group } = flags;
    const all = flags.duplicates ? 'none' : flags.allRepeated;
    if (group && (count || repeated || all || unique))
      throw new UsageError('--group is mutually exclusive with -c/-d/-D/-u');
    if (count && all) throw new UsageError('printing all duplicated lines and repeat counts is meaningless');
    const end = flags.zeroTerminated ? '\0' : '\n';
    const keyOf = createKeyReader(flags);
    const spacing = group ?? all ?? 'none';
    const printsAtOnce = group !== undefined || !(count || repeated || all || unique);
    let gap = spacing === 'prepend' || spacing === 'both' ? end : '';
    let held = '';
    let heldKey: string | undefined;
    let times = 0;

    const takeGap = (): string => {
      const before = gap;
      if (spacing !== 'none') gap = end;
      return before;
    };
    const endRun = (): string => {
      if (times === 0 || printsAtOnce || (times === 1 ? repeated || all : unique)) return '';
      return (count ? `${String(times).padStart(7)} ` : '') + held + end;
    };
    const take = (line: string): string => {
      const key = keyOf(line);
      if (key === heldKey) {
        times++;
        if (!all) return group ? line + end : '';
        const shown = (times === 2 ? takeGap() : '') + held + end;
        held = line;
        return shown;
      }
      const shown = printsAtOnce ? takeGap() + line + end : endRun();
      held = line;
      heldKey = key;
      times = 1;
      return shown;
    };

    yield* forEachInput(proc, [source], function* (input) {
      const output = target === '-' ? proc.stdout : yield* proc.create(target);
      input.codec = BYTE_STRINGS;
      output.useCodec(BYTE_STRINGS);
      const delimiter = end.charCodeAt(0);
      for (let lines = yield* input.readLines(delimiter); lines; lines = yield* input.readLines(delimiter)) {
        let shown = '';
        for (const line of lines) shown += take(line);
        yield* output.write(shown);
      }
      output.print(endRun() + (times > 0 && (group === 'append' || group === 'both') ? end : ''));
    });
  },
});

function createKeyReader({
  skipFields,
  skipChars,
  checkChars = Infinity,
  ignoreCase,
}: Flags): (line: string) => string {
  const field = /[ \t\n]*[^ \t\n]+|[ \t\n]+/y;
  if (skipFields === 0 && skipChars === 0 && checkChars === Infinity && !ignoreCase) return (line) => line;
  return (line) => {
    let start = 0;
    for (let i = 0; i < skipFields && start < line.length; i++) {
      field.lastIndex = start;
      field.test(line);
      start = field.lastIndex;
    }
    const key = line.slice(start + skipChars, start + skipChars + checkChars);
    return ignoreCase ? key.replace(/[A-Z]+/g, (run) => run.toLowerCase()) : key;
  };
}
