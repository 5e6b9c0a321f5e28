// What unzip and zipinfo share: finding an archive, choosing its entries and reading their data.
import { CommandError, Input, type Process, streamOf, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { plural } from '../../../text/sizes.ts';
import { DEFLATED, isEncrypted, readZip, STORED, type ZipEntry } from '../../shared/archives/zip-format.ts';
import { Checksum, inflate } from '../../shared/compression/deflate.ts';
import { BZIP2, type CompressionFormat, loadCompressor, XZ, ZSTD } from '../../shared/compression/formats.ts';
import { asFormatError, type ByteSink, FormatError } from '../../shared/compression/streams.ts';
import { EntryPatterns } from './arguments.ts';

export const STATUS = { warned: 1, damaged: 2, noArchive: 9, usage: 10, noMatch: 11, cannotWrite: 50 };

export interface ZipArchive {
  readonly path: string;
  readonly size: number;
  readonly all: ZipEntry[];
  readonly chosen: ZipEntry[];
  /** The patterns that chose nothing. */
  readonly unmatched: string[];
}

export function* openArchive(
  proc: Process,
  [name, ...patterns]: string[],
  excluded: string[],
  ignoreCase: boolean,
): Task<ZipArchive> {
  const path = [name, `${name}.zip`, `${name}.ZIP`].find((one) => proc.fs.find(one) && !proc.fs.isDirectory(one));
  if (path === undefined)
    throw new CommandError(` cannot find or open ${name}, ${name}.zip or ${name}.ZIP.`, STATUS.noArchive);
  const bytes = yield* (yield* proc.open(path)).readAll();
  let all: ZipEntry[];
  try {
    all = readZip(bytes, proc.env.get('TZ'));
  } catch (error) {
    throw new CommandError(`${path}: ${asFormatError(error).message}`, STATUS.noArchive);
  }
  const wanted = new EntryPatterns(patterns, ignoreCase);
  const unwanted = new EntryPatterns(excluded, ignoreCase);
  const used = new Set<number>();
  const chosen: ZipEntry[] = [];
  for (const entry of all) {
    const matching = wanted.matching(entry.name);
    // As in Info-ZIP, an entry counts only for the first pattern that matches it.
    if (matching.length > 0) used.add(Math.min(...matching));
    if ((patterns.length === 0 || matching.length > 0) && !unwanted.matches(entry.name)) chosen.push(entry);
    if (proc.due(wanted.cost + unwanted.cost)) yield;
  }
  return { path, size: bytes.length, all, chosen, unmatched: patterns.filter((_, index) => !used.has(index)) };
}

/** Names the patterns that chose nothing, and gives the status that this comes to. */
export function reportUnmatched(proc: Process, { unmatched }: ZipArchive): number {
  for (const pattern of unmatched) proc.printError(`caution: filename not matched:  ${pattern}\n`);
  return unmatched.length > 0 ? STATUS.noMatch : 0;
}

const LZMA = 14;
const OTHER_METHODS: Record<number, CompressionFormat | undefined> = { 12: BZIP2, [LZMA]: XZ, 93: ZSTD, 95: XZ };

/** A .lzma file has the same five bytes of settings as the entry, and then the size. */
function asLzmaFile({ data, size }: ZipEntry): Uint8Array {
  return concatBytes([data.subarray(4, 9), new Uint8Array(BigUint64Array.of(BigInt(size)).buffer), data.subarray(9)]);
}

/** Hands over an entry's data. Throws `FormatError` where it cannot be read or its checksum is wrong. */
export function* readEntry(proc: Process, entry: ZipEntry, sink: ByteSink): Task {
  if (isEncrypted(entry)) throw new FormatError('encryption is not supported');
  const format = OTHER_METHODS[entry.method];
  if (entry.method !== STORED && entry.method !== DEFLATED && !format)
    throw new FormatError(`unsupported compression method ${entry.method}`);
  const input = new Input(proc, streamOf(entry.method === LZMA ? asLzmaFile(entry) : entry.data), entry.name);
  let size = 0;
  const bounded: ByteSink = (bytes) => {
    size += bytes.length;
    if (size > entry.size) throw new FormatError('the data is longer than its header says');
    return sink(bytes);
  };
  const checksum = entry.method === DEFLATED ? yield* inflate(input, bounded) : new Checksum();
  const summed: ByteSink = (bytes) => {
    checksum.add(bytes);
    return bounded(bytes);
  };
  if (format) yield* (yield* loadCompressor(proc, format)).decompress(proc, input, summed);
  for (let block = entry.method === STORED && (yield* input.read()); block; block = yield* input.read())
    yield* summed(block);
  input.close();
  if (checksum.crc !== entry.crc)
    throw new FormatError(`bad CRC ${formatCrc(checksum.crc)}  (should be ${formatCrc(entry.crc)})`);
}

export const formatCrc = (crc: number): string => crc.toString(16).padStart(8, '0');
export const countFiles = (entries: ZipEntry[]): string => plural(entries.length, 'file');
export const totalsOf = (entries: ZipEntry[]): { size: number; packed: number } => ({
  size: entries.reduce((sum, { size }) => sum + size, 0),
  packed: entries.reduce((sum, { data }) => sum + data.length, 0),
});
