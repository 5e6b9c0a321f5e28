// The archive's bytes. As in GNU's tar, compression is another program at the end of a pipe.
import { asSystemError } from '../../../fs/errors.ts';
import type { Inode } from '../../../fs/inode.ts';
import { Input, Output, type Process, type Task } from '../../../kernel/index.ts';
import { BLOCK, isHeader } from '../../shared/archives/tar-format.ts';
import { TarReader } from '../../shared/archives/tar-reader.ts';
import { readThrough, writeThrough } from '../../shared/compression/filter.ts';
import { asFormatError, peek } from '../../shared/compression/streams.ts';
import { cannotOpen, fatal, type TarJob } from './job.ts';

const COMPRESSIONS = [
  { program: 'gzip', option: '-z', magic: [0x1f, 0x8b], suffix: /\.(t?gz|taz)$/ },
  { program: 'bzip2', option: '-j', magic: [0x42, 0x5a, 0x68], suffix: /\.(t?bz2|tbz)$/ },
  { program: 'xz', option: '-J', magic: [0xfd, 0x37, 0x7a, 0x58], suffix: /\.t?xz$/ },
  { program: 'zstd', option: '--zstd', magic: [0x28, 0xb5, 0x2f, 0xfd], suffix: /\.t?zst$/ },
] as const;

export function chosenCompressor({ flags, archive }: TarJob): string[] | undefined {
  const guesses = flags.create && flags.autoCompress;
  const chosen =
    COMPRESSIONS.find(({ program }) => flags[program]) ??
    COMPRESSIONS.find(({ suffix }) => guesses && suffix.test(archive));
  return (flags.useCompressProgram ?? chosen?.program)?.trim().split(/\s+/);
}

function checkInstalled(proc: Process, argv: string[]): void {
  try {
    proc.resolve(argv);
  } catch (error) {
    throw fatal(`${argv[0]}: Cannot exec: ${asSystemError(error).message}`);
  }
}

export function* open<Opened>(path: string, opening: Task<Opened>): Task<Opened> {
  try {
    return yield* opening;
  } catch (error) {
    throw cannotOpen(path, error);
  }
}

function* awaitSuccess(proc: Process, child: Process): Task {
  if ((yield* proc.wait(child)) !== 0) throw fatal(`Child returned status ${child.status}`);
}

/** Reports damage that `reading` finds. */
export function* readChecked(proc: Process, reading: Task): Task {
  try {
    yield* reading;
  } catch (error) {
    proc.fail(asFormatError(error).message);
  }
}

export function* readArchive(job: TarJob, use: (reader: TarReader) => Task): Task {
  const { proc, archive, flags } = job;
  const raw = yield* open(archive, proc.open(archive));
  if (raw.file.terminal) throw fatal('Refusing to read archive contents from terminal (missing -f option?)');
  const start = yield* open(archive, peek(raw, BLOCK));
  const found = isHeader(start)
    ? undefined
    : COMPRESSIONS.find(({ magic }) => magic.every((byte, at) => start[at] === byte));
  const chosen = chosenCompressor(job);
  if (found && !chosen && archive === '-') throw fatal(`Archive is compressed. Use ${found.option} option`);
  const argv = chosen ?? (found && [found.program]);
  if (!argv && start.length === 0) return proc.fail('This does not look like a tar archive');
  if (!argv) return yield* readChecked(proc, use(new TarReader(raw, flags.ignoreZeros)));
  checkInstalled(proc, argv);
  const { child, file } = readThrough(proc, [...argv, '-d'], raw.file);
  const input = new Input(proc, file, archive);
  yield* readChecked(proc, use(new TarReader(input, flags.ignoreZeros)));
  // The rest is read too, since the compressor checks the data only at its end.
  while (yield* input.read());
  yield* awaitSuccess(proc, child);
}

/**
 * Creates the archive. `fill` writes the members and returns their size, and gets the archive's inode so that it can
 * skip it.
 */
export function* writeArchive(job: TarJob, fill: (output: Output, archive: Inode) => Task<number>): Task {
  const { proc, archive } = job;
  const argv = chosenCompressor(job);
  if (argv) checkInstalled(proc, argv);
  const raw = archive === '-' ? proc.stdout : yield* open(archive, proc.create(archive));
  if (raw.file.terminal) throw fatal('Refusing to write archive contents to terminal (missing -f option?)');
  const filter = argv && writeThrough(proc, argv, raw.file);
  const output = filter ? new Output(proc, filter.file) : raw;
  const size = yield* fill(output, raw.file.inode);
  const end = endAfter(job, size);
  yield* output.write(end);
  if (job.flags.totals) proc.printError(`Total bytes written: ${size + end.length}\n`);
  output.close();
  if (filter) yield* awaitSuccess(proc, filter.child);
}

/** The bytes that end an archive of this size: two empty blocks, and more up to the end of a record. */
export function endAfter({ flags }: TarJob, size: number): Uint8Array {
  const record = (flags.blockingFactor || 1) * BLOCK;
  return new Uint8Array(Math.ceil((size + 2 * BLOCK) / record) * record - size);
}
