import { timeOf } from '../../fs/times.ts';
import { CommandError, checkStringLength, defineCommand, forEachInput, UsageError } from '../../kernel/index.ts';
import { formatInstant, type Instant, instantAt } from '../../text/dates/index.ts';
import { parseDate, parseTimestamp } from '../../text/dates/parse.ts';
import { quoteArgument } from '../../text/quote.ts';

const USUAL = '%a %b %e %H:%M:%S %Z %Y';
const EMAIL = '%a, %d %b %Y %H:%M:%S %z';
const ISO_8601 = { hours: '%FT%H%:z', minutes: '%FT%H:%M%:z', date: '%F', seconds: '%FT%T%:z', ns: '%FT%T,%N%:z' };
const RFC_3339 = { date: '%F', seconds: '%F %T%:z', ns: '%F %T.%N%:z' };

export const date = defineCommand({
  name: 'date',
  summary: 'Print the time, or work out another.',
  usage: '[OPTION]... [+FORMAT]',
  operands: [0, 1],
  options: {
    date: {
      short: 'd',
      value: 'DATE',
      help: 'use this time: "2024-01-31 12:00", "@1700000000", "2 days ago", "next friday"',
    },
    file: { short: 'f', value: 'FILE', help: 'do as -d for each line of FILE' },
    iso: {
      short: 'I',
      long: 'iso-8601',
      value: 'UNIT',
      implied: 'date',
      choices: ['hours', 'minutes', 'date', 'seconds', 'ns'],
      help: 'print as ISO 8601, down to UNIT',
    },
    rfcEmail: { short: 'R', long: ['rfc-email', 'rfc-2822', 'rfc-822'], help: 'print as in an email' },
    rfc: {
      long: 'rfc-3339',
      value: 'UNIT',
      choices: ['date', 'seconds', 'ns'],
      help: 'print as RFC 3339, down to UNIT',
    },
    reference: { short: 'r', value: 'FILE', help: 'use the time when FILE was modified' },
    set: { short: 's', value: 'DATE', help: 'set the clock, which is not permitted' },
    utc: { short: 'u', long: ['utc', 'universal'], help: 'use UTC, whatever TZ says' },
  },
  notes: "FORMAT takes strftime's conversions, with %N, %q, %:z, the flags - _ 0 + ^ # and widths.",
  missing: ['--debug', '--resolution'],
  *run(proc, flags, [operand]) {
    const timeZone = flags.utc ? 'UTC' : proc.env.get('TZ');
    const custom = operand?.startsWith('+') ? operand.slice(1) : undefined;
    const formats = [
      custom,
      flags.iso && ISO_8601[flags.iso],
      flags.rfc && RFC_3339[flags.rfc],
      flags.rfcEmail ? EMAIL : undefined,
    ];
    const [format = USUAL, another] = formats.filter((one) => one !== undefined);
    if (another !== undefined) throw new CommandError('multiple output formats specified');
    const sources = [flags.date, flags.file, flags.reference].filter((one) => one !== undefined).length;
    if (sources > 1) throw new UsageError('the options to specify dates for printing are mutually exclusive');
    for (const [, width] of format.matchAll(/%[-_^#+]*(\d+)/g)) checkStringLength(proc.limits, Number(width));
    const now = instantAt(proc.fs.tree.now());

    function show(instant: Instant | undefined, text = ''): void {
      if (instant) proc.stdout.print(`${formatInstant(format, instant, timeZone)}\n`);
      else proc.fail(`invalid date ${quoteArgument(text)}`);
    }

    const stamp = custom === undefined ? operand : undefined;
    if (stamp !== undefined && sources > 0) {
      throw new UsageError(`the argument ${quoteArgument(stamp)} lacks a leading '+'`);
    }
    const setting = stamp ?? flags.set;
    if (setting !== undefined) {
      const instant =
        stamp === undefined
          ? parseDate(setting, timeZone, now)
          : parseTimestamp(stamp.replace(/^(\d{8})(\d*)/, '$2$1'), timeZone);
      if (instant) proc.fail('cannot set date: Operation not permitted');
      show(instant, setting);
    } else if (flags.file !== undefined) {
      yield* forEachInput(proc, [flags.file], function* (input) {
        for (let lines = yield* input.readLines(); lines; lines = yield* input.readLines()) {
          for (const line of lines) {
            show(parseDate(line, timeZone, now), line);
            if (proc.due(8)) yield;
          }
        }
      });
    } else if (flags.reference !== undefined) show(timeOf(proc.fs.stat(flags.reference), 'mtimeMs'));
    else show(flags.date === undefined ? now : parseDate(flags.date, timeZone, now), flags.date);
  },
});
