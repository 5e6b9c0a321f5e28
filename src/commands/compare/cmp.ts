import { SystemError } from '../../fs/errors.ts';
import { READ } from '../../fs/inode.ts';
import { BLOCK_SIZE, defineCommand, type Input, type Task, UsageError } from '../../kernel/index.ts';
import { countByte, firstDifference, NEWLINE, NO_BYTES } from '../../text/bytes.ts';
import { showByte } from '../../text/quote.ts';
import { parseOffset } from '../../text/sizes.ts';

const sizeFor =
  (option: string) =>
  (text: string): number => {
    const size = parseOffset(text);
    if (size === undefined) throw new UsageError(`invalid --${option} value '${text}'`);
    return size;
  };

const octal = (byte: number): string => byte.toString(8).padStart(3);

export const cmp = defineCommand({
  name: 'cmp',
  summary: 'Compare two files byte by byte. The status is 0 where they are equal, 1 where not, and 2 after an error.',
  usage: '[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]',
  operands: [1, 4],
  failureStatus: 2,
  options: {
    printBytes: { short: 'b', help: 'show the bytes that differ' },
    ignoreInitial: { short: 'i', value: 'SKIP1[:SKIP2]', default: '0', help: 'skip so many bytes at the start' },
    verbose: { short: 'l', help: 'list every byte that differs' },
    bytes: {
      short: 'n',
      value: 'LIMIT',
      parse: sizeFor('bytes'),
      default: Infinity,
      help: 'compare at most LIMIT bytes',
    },
    quiet: { short: 's', long: ['quiet', 'silent'], help: 'print nothing' },
  },
  *run(proc, { printBytes, ignoreInitial, verbose, bytes: limit, quiet }, [first, second = '-', ...skipOperands]) {
    if (verbose && quiet) throw new UsageError('options -l and -s are incompatible');
    const given = ignoreInitial.split(':');
    const skips = [0, 1].map((i) => sizeFor('ignore-initial')(skipOperands[i] ?? given[i] ?? given[0]));
    if (quiet && [first, second].some((name) => name !== '-' && !proc.fs.allows(name, READ))) return 2;
    const inputs = [yield* proc.open(first), yield* proc.open(second)];
    if (inputs[0].file.inode === inputs[1].file.inode && skips[0] === skips[1]) return 0;
    const sizes = inputs.map(({ file: { inode } }, i) => (inode.type === 'file' ? inode.size - skips[i] : 2 ** 63));
    const width = String(Math.min(limit, ...sizes)).length;
    for (const [i, input] of inputs.entries()) {
      for (let left = skips[i]; left > 0; ) left -= (yield* readFrom(input, left)).length || left;
    }
    let [offset, lines, atLineStart, status] = [0, 0, true, 0];
    while (offset < limit) {
      const a = yield* readFrom(inputs[0], limit - offset);
      const b = yield* readFrom(inputs[1], a.length || 1);
      if (a.length === 0 || b.length === 0) {
        if (a.length === b.length) break;
        const lineNote = atLineStart ? `, line ${lines}` : `, in line ${lines + 1}`;
        const where = verbose ? '' : lineNote;
        const when = offset === 0 ? 'which is empty' : `after byte ${offset}${where}`;
        if (!quiet) proc.warn(`EOF on ${a.length === 0 ? first : second} ${when}`);
        return 1;
      }
      inputs[0].unread(a.subarray(b.length));
      for (let at = firstDifference(a, b, 0); at < b.length; at = firstDifference(a, b, at + 1)) {
        if (quiet) return 1;
        const [x, y, number] = [a[at], b[at], offset + at + 1];
        const both = `${octal(x)} ${showByte(x).padEnd(verbose ? 4 : 0)} ${octal(y)} ${showByte(y)}`;
        if (!verbose) {
          const line = lines + countByte(a.subarray(0, at), NEWLINE) + 1;
          proc.stdout.print(
            `${first} ${second} differ: byte ${number}, line ${line}${printBytes ? ` is ${both}` : ''}\n`,
          );
          return 1;
        }
        proc.stdout.print(`${String(number).padStart(width)} ${printBytes ? both : `${octal(x)} ${octal(y)}`}\n`);
        status = 1;
      }
      offset += b.length;
      if (!quiet && !verbose) lines += countByte(b, NEWLINE);
      atLineStart = b.at(-1) === NEWLINE;
    }
    return status;
  },
});

function* readFrom(input: Input, max: number): Task<Uint8Array> {
  if (input.file.inode.type === 'directory') throw new SystemError('EISDIR', input.name);
  return (yield* input.read(Math.min(max, BLOCK_SIZE))) ?? NO_BYTES;
}
