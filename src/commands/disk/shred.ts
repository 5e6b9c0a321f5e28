import { asSystemError } from '../../fs/errors.ts';
import { WRITE } from '../../fs/inode.ts';
import { CommandError, defineCommand, type Process, type Task, UsageError, wholeNumber } from '../../kernel/index.ts';
import { quoteArgument, quoteIfNeeded } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';

const DISK_BLOCK = 4096;
/** The most that `getRandomValues` gives at once. */
const RANDOM_BLOCK = 65_536;

function readSize(text: string): number {
  const size = parseSize(text);
  if (size === undefined) throw new CommandError(`invalid file size: ${quoteArgument(text)}`);
  return size;
}

function* overwrite(proc: Process, path: string, size: number, withZeros: boolean): Task {
  const output = yield* proc.create(path, { write: true });
  try {
    for (let left = size; left > 0; left -= RANDOM_BLOCK) {
      const bytes = new Uint8Array(Math.min(left, RANDOM_BLOCK));
      yield* output.write(withZeros ? bytes : crypto.getRandomValues(bytes));
      yield;
    }
  } finally {
    output.close();
  }
}

export const shred = defineCommand({
  name: 'shred',
  summary: 'Overwrite files with random bytes, and remove them if asked.',
  usage: '[OPTION]... FILE...',
  options: {
    force: { short: 'f', help: 'make a file writable if need be' },
    iterations: {
      short: 'n',
      value: 'N',
      parse: wholeNumber('invalid number of passes'),
      default: 3,
      help: 'overwrite N times, not 3',
    },
    size: { short: 's', value: 'SIZE', parse: readSize, help: 'overwrite so many bytes' },
    unlink: { short: 'u', long: false, help: 'remove each file afterwards' },
    remove: { value: 'HOW', implied: 'wipesync', choices: ['unlink', 'wipe', 'wipesync'], help: 'the same as -u' },
    verbose: { short: 'v', help: 'tell of each pass' },
    exact: { short: 'x', help: 'do not round the size up to a whole block' },
    zero: { short: 'z', help: 'end with a pass of zeros' },
  },
  deviations: [
    "Copies stay as they are: those in snapshots, in git, and in what the browser's storage has yet to discard.",
  ],
  missing: ['--random-source', 'operands other than regular files'],
  *run(proc, flags, operands) {
    if (operands.length === 0) throw new UsageError('missing file operand');
    const passes = flags.iterations + (flags.zero ? 1 : 0);
    for (const path of operands) {
      const name = quoteIfNeeded(path);
      let stage = 'failed to open for writing';
      try {
        const inode = path === '-' ? undefined : proc.fs.stat(path);
        if (inode?.type !== 'file') {
          proc.fail(`${name}: ${inode?.type === 'directory' ? `${stage}: Is a directory` : 'invalid file type'}`);
          continue;
        }
        if (flags.force && !proc.fs.allows(path, WRITE)) proc.fs.chmod(path, 0o200);
        // A file that may not be written is refused even where there is no pass to make.
        yield* overwrite(proc, path, 0, true);
        stage = 'error writing';
        const size = flags.size ?? (flags.exact ? inode.size : Math.ceil(inode.size / DISK_BLOCK) * DISK_BLOCK);
        for (let pass = 1; pass <= passes && size > 0; pass++) {
          const withZeros = pass > flags.iterations;
          if (flags.verbose) proc.warn(`${name}: pass ${pass}/${passes} (${withZeros ? '000000' : 'random'})...`);
          yield* overwrite(proc, path, size, withZeros);
        }
        if (!flags.unlink && !flags.remove) continue;
        stage = 'failed to remove';
        proc.fs.truncate(path, 0);
        proc.fs.unlink(path);
        if (flags.verbose) proc.warn(`${name}: removed`);
      } catch (error) {
        proc.fail(`${name}: ${stage}: ${asSystemError(error).message}`);
      }
    }
  },
});
