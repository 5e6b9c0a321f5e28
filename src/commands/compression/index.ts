import { asSystemError } from '../../fs/errors.ts';
import {
  CommandError,
  type DefinedCommand,
  defineCommand,
  type Input,
  type OptionValues,
  type Process,
  type Task,
} from '../../kernel/index.ts';
import { decodeLatin1 } from '../../text/byte-strings.ts';
import { writeConvertedFile } from '../shared/compression/converted-file.ts';
import { BZIP2, type CompressionFormat, loadCompressor, suffixOf, XZ, ZSTD } from '../shared/compression/formats.ts';
import { type ByteSink, chosenLevel, copyRest, FormatError, peek } from '../shared/compression/streams.ts';

const options = {
  stdout: { short: 'c', long: ['stdout', 'to-stdout'], help: 'write to standard output, and keep the files' },
  compress: { short: 'z', group: 'mode', help: 'compress' },
  decompress: { short: 'd', long: ['decompress', 'uncompress'], group: 'mode', help: 'decompress' },
  test: { short: 't', group: 'mode', help: 'only check the files' },
  force: { short: 'f', help: 'overwrite files and take links; with -dc, pass on what is not compressed' },
  keep: { short: 'k', group: 'keep', help: 'keep the files' },
  quiet: { short: 'q', help: 'print no warnings' },
  verbose: { short: 'v', help: 'name each file when it is done' },
  level: { value: 'N', parse: Number, group: 'level', help: 'how hard to try, written as -N' },
  fast: { group: 'level', help: 'the same as -1' },
  best: { group: 'level', help: 'the same as -9' },
} as const;

const threads = { short: 'T', value: 'N', help: 'there is one thread, so this changes nothing' } as const;
const OWN_OPTIONS = {
  bzip2: {},
  xz: { threads, extreme: { short: 'e', help: 'accepted, but it tries no harder' } },
  zstd: {
    threads,
    output: { short: 'o', long: false, value: 'FILE', help: 'write to FILE' },
    rm: { group: 'keep', help: 'remove the files, which zstd otherwise keeps' },
    ultra: { help: 'levels above 19 always work, so this changes nothing' },
    noProgress: { help: 'no progress is shown, so this changes nothing' },
  },
} as const;

const IN_MEMORY = [
  'It decompresses in memory, up to 60% of memoryBytes at a time.',
  'It writes long input as several streams.',
];
const DEVIATIONS: Record<string, readonly string[]> = {
  bzip2: IN_MEMORY,
  xz: ['-8 and -9 compress as -7 does.'],
  zstd: IN_MEMORY,
};

type Flags = OptionValues<typeof options> & { output?: string; rm?: boolean };

function* convert(proc: Process, format: CompressionFormat, flags: Flags, input: Input, sink: ByteSink): Task {
  const compressor = yield* loadCompressor(proc, format);
  const level = chosenLevel(flags, flags.level ?? format.levels[1]);
  if (!flags.decompress) return yield* compressor.compress(proc, input, sink, level);
  if (format.magic.test(decodeLatin1(yield* peek(input, 6)))) return yield* compressor.decompress(proc, input, sink);
  if (!flags.force || !flags.stdout || flags.test) throw new FormatError(`not in ${format.name} format`);
  yield* copyRest(input, sink);
}

function targetOf(format: CompressionFormat, { decompress }: Flags, path: string): string {
  const suffix = suffixOf(format, path);
  if (decompress && suffix) return path.slice(0, -suffix.length) + format.suffixes[suffix];
  if (decompress && format === BZIP2) return `${path}.out`;
  if (decompress) throw new CommandError('unknown suffix, skipping');
  if (suffix && format !== ZSTD) throw new CommandError(`already has the suffix ${suffix}, skipping`);
  return path + Object.keys(format.suffixes)[0];
}

function* convertToFile(proc: Process, format: CompressionFormat, flags: Flags, input: Input): Task {
  const { fs } = proc;
  const { name: path, file } = input;
  const removes = path !== '-' && (format === ZSTD ? !!flags.rm : !flags.keep);
  if (removes && !flags.force && (fs.lstat(path).type !== 'file' || file.inode.nlink > 1))
    throw new CommandError('not a regular file with one link, skipping');
  const target = flags.output ?? targetOf(format, flags, path);
  const old = fs.find(target, false);
  if (old?.type === 'device') {
    const device = yield* proc.create(target);
    return yield* convert(proc, format, flags, input, (bytes) => device.write(bytes));
  }
  if (old && (!flags.force || old === file.inode)) throw new CommandError(`${target} already exists; not overwritten`);
  yield* writeConvertedFile(proc, {
    source: input,
    target,
    removesSource: removes,
    convert: (sink) => convert(proc, format, flags, input, sink),
  });
}

function* convertOperand(proc: Process, format: CompressionFormat, flags: Flags, input: Input): Task {
  if (flags.test) return yield* convert(proc, format, flags, input, function* () {});
  if (!flags.stdout && (input.name !== '-' || flags.output !== undefined))
    return yield* convertToFile(proc, format, flags, input);
  if (!flags.decompress && !flags.force && proc.stdout.file.terminal)
    throw new CommandError('compressed data is not written to a terminal');
  yield* convert(proc, format, flags, input, (bytes) => proc.stdout.write(bytes));
}

const define = (
  format: CompressionFormat,
  name: string,
  summary: string,
  implied: Partial<Flags> = {},
): DefinedCommand =>
  defineCommand({
    name,
    summary,
    options: { ...options, ...OWN_OPTIONS[format.name as keyof typeof OWN_OPTIONS] } as typeof options,
    deviations: DEVIATIONS[format.name],
    numberOption: 'level',
    *run(proc, given, operands) {
      const flags: Flags = { ...given, ...implied };
      flags.decompress = (flags.decompress || flags.test) && !flags.compress;
      const [least, usual, most] = format.levels;
      const { level = usual } = flags;
      if (!(level >= least && level <= most)) throw new CommandError(`invalid level ${level}`);
      if (flags.output !== undefined && operands.length > 1) throw new CommandError('-o takes only one file to read');
      let status = 0;
      for (const path of operands.length > 0 ? operands : ['-']) {
        const shown = path === '-' ? '(stdin)' : path;
        let input: Input | undefined;
        try {
          input = yield* proc.open(path);
          yield* convertOperand(proc, format, flags, input);
          if (flags.verbose) proc.printError(`${shown}: ${flags.test ? 'ok' : 'done'}\n`);
        } catch (error) {
          const isDamage = error instanceof FormatError;
          proc.warn(`${shown}: ${(isDamage || error instanceof CommandError ? error : asSystemError(error)).message}`);
          status = Math.max(status, isDamage && format === BZIP2 ? 2 : 1);
        } finally {
          input?.close();
        }
      }
      return status;
    },
  });

const UNPACK = { decompress: true };
const PRINT = { decompress: true, stdout: true };

export const xz = define(XZ, 'xz', 'Replace files with .xz ones, or compress standard input.');
export const unxz = define(XZ, 'unxz', 'Decompress files, as xz -d does.', UNPACK);
export const xzcat = define(XZ, 'xzcat', 'Print compressed files, as xz -dc does.', PRINT);
export const bzip2 = define(BZIP2, 'bzip2', 'Replace files with .bz2 ones, or compress standard input.');
export const bunzip2 = define(BZIP2, 'bunzip2', 'Decompress files, as bzip2 -d does.', UNPACK);
export const bzcat = define(BZIP2, 'bzcat', 'Print compressed files, as bzip2 -dc does.', PRINT);
export const zstd = define(ZSTD, 'zstd', 'Write a .zst file beside each file, or compress standard input.');
export const unzstd = define(ZSTD, 'unzstd', 'Decompress files, as zstd -d does.', UNPACK);
export const zstdcat = define(ZSTD, 'zstdcat', 'Print compressed files, as zstd -dcf does.', { ...PRINT, force: true });
