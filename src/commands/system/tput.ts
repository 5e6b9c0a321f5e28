import { CommandError, defineCommand, UsageError } from '../../kernel/index.ts';

const SIZES = new Map<string, { variable: string; field: 'columns' | 'rows'; usual: number }>([
  ['cols', { variable: 'COLUMNS', field: 'columns', usual: 80 }],
  ['lines', { variable: 'LINES', field: 'rows', usual: 24 }],
]);

/** `ground` is 30 for the text and 40 for the background. Colours 8 to 15 are the bright ones. */
function color(ground: number, number: number): string {
  if (number < 8) return `\x1b[${ground + number}m`;
  if (number < 16) return `\x1b[${ground + 52 + number}m`;
  return `\x1b[${ground + 8};5;${number}m`;
}

function colorCount(type: string): number {
  if (type === 'dumb') return -1;
  return type.includes('256') ? 256 : 8;
}

const SEQUENCES = new Map<string, string | ((first: number, second: number) => string)>(
  Object.entries({
    bel: '\x07',
    blink: '\x1b[5m',
    bold: '\x1b[1m',
    civis: '\x1b[?25l',
    clear: '\x1b[H\x1b[2J\x1b[3J',
    cnorm: '\x1b[?12l\x1b[?25h',
    cr: '\r',
    cub: (count: number) => `\x1b[${count}D`,
    cud: (count: number) => `\x1b[${count}B`,
    cuf: (count: number) => `\x1b[${count}C`,
    cup: (row: number, column: number) => `\x1b[${row + 1};${column + 1}H`,
    cuu: (count: number) => `\x1b[${count}A`,
    cuu1: '\x1b[A',
    dim: '\x1b[2m',
    ed: '\x1b[J',
    el: '\x1b[K',
    home: '\x1b[H',
    op: '\x1b[39;49m',
    rc: '\x1b8',
    rev: '\x1b[7m',
    ritm: '\x1b[23m',
    rmso: '\x1b[27m',
    rmul: '\x1b[24m',
    sc: '\x1b7',
    setab: (number: number) => color(40, number),
    setaf: (number: number) => color(30, number),
    sgr0: '\x1b(B\x1b[m',
    sitm: '\x1b[3m',
    smso: '\x1b[7m',
    smul: '\x1b[4m',
  }),
);

export const tput = defineCommand({
  name: 'tput',
  summary: "Print a terminal's size, or the sequence for a color, a style or a move.",
  usage: '[-T TYPE] CAPABILITY [NUMBER]...',
  operands: [1],
  options: {
    type: { short: 'T', long: false, value: 'TYPE', help: 'use TYPE instead of TERM' },
  },
  notes: `The capabilities are cols, lines, colors and these:
${[...SEQUENCES.keys()].join(' ')}`,
  deviations: ['Every type but dumb counts as xterm.'],
  missing: ['-S', '-x'],
  failureStatus: 2,
  *run(proc, { type = proc.env.get('TERM') }, [name, ...numbers]) {
    if (!type) throw new CommandError('No value for $TERM and no -T specified');
    const extra = numbers.find((text) => !/^\d+$/.test(text));
    if (extra !== undefined) throw new UsageError(`one capability at a time: '${extra}'`);
    const size = SIZES.get(name);
    const terminal = [1, 2, 0].map((fd) => proc.fds.find(fd)?.terminal).find(Boolean);
    if (size)
      return proc.stdout.print(`${Number(proc.env.get(size.variable)) || terminal?.[size.field] || size.usual}\n`);
    if (name === 'colors') return proc.stdout.print(`${colorCount(type)}\n`);
    const sequence = SEQUENCES.get(name);
    if (!sequence) throw new CommandError(`unknown terminfo capability '${name}'`, 4);
    if (type === 'dumb') return 1;
    const [first = 0, second = 0] = numbers.map(Number);
    return proc.stdout.print(typeof sequence === 'string' ? sequence : sequence(first, second));
  },
});
