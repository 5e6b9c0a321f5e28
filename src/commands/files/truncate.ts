import { attempt, CommandError, defineCommand, loadFile, UsageError } from '../../kernel/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';
import { PAGE_SIZE } from '../shared/metadata.ts';
import { statReference } from './reference.ts';

const ADJUSTMENTS: Record<string, (size: number, amount: number) => number> = {
  '': (_size, amount) => amount,
  '+': (size, amount) => size + amount,
  '-': (size, amount) => Math.max(size - amount, 0),
  '<': Math.min,
  '>': Math.max,
  '/': (size, amount) => Math.floor(size / amount) * amount,
  '%': (size, amount) => Math.ceil(size / amount) * amount,
};

function readSize(text: string): { operator: string; amount: number } {
  const [, operator, number] = /^\s*([-+<>/%]?)(.*)$/s.exec(text) as RegExpExecArray;
  const amount = parseSize(number.replace(/[gt]/, (letter) => letter.toUpperCase()));
  if (amount === undefined || number.endsWith('b')) throw new CommandError(`Invalid number: ${quoteArgument(text)}`);
  if (amount === 0 && (operator === '/' || operator === '%')) throw new CommandError('division by zero');
  return { operator, amount };
}

export const truncate = defineCommand({
  name: 'truncate',
  summary: 'Cut files down, or fill them up with zeros, to a size.',
  usage: 'OPTION... FILE...',
  options: {
    noCreate: { short: 'c', help: 'make no files' },
    ioBlocks: { short: 'o', help: 'count in blocks of 4096 bytes' },
    reference: { short: 'r', value: 'FILE', help: "start from this file's size" },
    size: { short: 's', value: 'SIZE', parse: readSize, help: 'the size, or a change to it' },
  },
  notes: 'SIZE may start with + or - (by so much), < (at most), > (at least), / or % (round down or up to a multiple).',
  *run(proc, { noCreate, ioBlocks, reference, size }, operands) {
    const { fs } = proc;
    if (!size && reference === undefined) throw new UsageError('you must specify either ‘--size’ or ‘--reference’');
    if (size?.operator === '' && reference !== undefined)
      throw new UsageError('you must specify a relative ‘--size’ with ‘--reference’');
    if (operands.length === 0) throw new UsageError('missing file operand');
    const base = reference === undefined ? undefined : statReference(proc, reference).size;
    const { operator = '+', amount = 0 } = size ?? {};
    for (const path of operands) {
      if (noCreate && !fs.find(path)) continue;
      if (
        !attempt(
          proc,
          () => `cannot open ${quoteName(path)} for writing`,
          () => fs.openInode(path, { write: true, create: true }),
        )
      )
        continue;
      yield* loadFile(proc, path);
      const length = ADJUSTMENTS[operator](base ?? fs.stat(path).size, amount * (ioBlocks ? PAGE_SIZE : 1));
      attempt(
        proc,
        () => `failed to truncate ${quoteName(path)} at ${length} bytes`,
        () => fs.truncate(path, length),
      );
      if (proc.due(8)) yield;
    }
  },
});
