import { CommandError, defineCommand, wholeNumber } from '../../kernel/index.ts';
import { measureMemory } from '../../kernel/proc-folder.ts';
import { readDuration } from './duration.ts';

/** Takes the first unit in which the size has at most three characters, as procps does. */
function humanAmount(bytes: number, base: number): string {
  if (bytes < 1000) return `${bytes}B`;
  const spellings = [...'KMGTP'].flatMap((letter, index) => {
    const amount = bytes / base ** (index + 1);
    return [amount.toFixed(1), String(Math.floor(amount))].map((figure) => figure + letter);
  });
  return (spellings.find((text) => text.length <= 4) ?? spellings.at(-1)) + (base === 1024 ? 'i' : '');
}

function powerOfUnit({ bytes, mebi, gibi }: Record<'bytes' | 'mebi' | 'gibi', boolean>): number {
  if (bytes) return 0;
  if (mebi) return 2;
  return gibi ? 3 : 1;
}

const row = (label: string, cells: readonly string[]): string =>
  `${label.padEnd(8)}${cells.map((cell) => ` ${cell.padStart(11)}`).join('')}\n`;

export const free = defineCommand({
  name: 'free',
  summary: "Show how much of the sandbox's allowance for files, variables and buffers is used.",
  usage: '[OPTION]...',
  operands: [0, 0],
  options: {
    bytes: { short: 'b', group: 'unit', help: 'show bytes' },
    kibi: { short: 'k', group: 'unit', help: 'show KiB, as by default' },
    mebi: { short: 'm', group: 'unit', help: 'show MiB' },
    gibi: { short: 'g', group: 'unit', help: 'show GiB' },
    human: { short: 'h', help: 'show sizes as 1.5Gi and 20Mi' },
    si: { help: 'use powers of 1000' },
    total: { short: 't', help: 'end with the sum' },
    seconds: { short: 's', value: 'N', parse: readDuration, help: 'repeat every N seconds' },
    count: { short: 'c', value: 'N', parse: wholeNumber('failed to parse count argument', 1), help: 'show N reports' },
  },
  deviations: ['The memory of programs with a worker of their own, such as python3 and node, is not counted.'],
  missing: ['-l', '-v', '-w', '--kilo', '--mega', '--giga', '--tera', '--peta', '--tebi', '--pebi'],
  *run(proc, flags) {
    if (flags.seconds === 0) throw new CommandError('seconds argument is not a positive number');
    const base = flags.si ? 1000 : 1024;
    const unit = base ** powerOfUnit(flags);
    const show = (bytes: number): string => (flags.human ? humanAmount(bytes, base) : String(Math.floor(bytes / unit)));
    for (let left = flags.count ?? (flags.seconds ? Infinity : 1); ; ) {
      const { total, used, free } = measureMemory(proc.kernel);
      proc.stdout.print(row('', ['total', 'used', 'free', 'shared', 'buff/cache', 'available']));
      proc.stdout.print(row('Mem:', [total, used, free, 0, 0, free].map(show)) + row('Swap:', [0, 0, 0].map(show)));
      if (flags.total) proc.stdout.print(row('Total:', [total, used, free].map(show)));
      if (--left === 0) return;
      yield* proc.stdout.write('\n');
      proc.flush();
      yield* proc.sleep(flags.seconds ?? 1000);
    }
  },
});
