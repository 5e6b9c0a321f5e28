// The compressions other than deflate. Each loads its library on first use.
import { describeLoadFailure } from '../../../kernel/errors.ts';
import { CommandError, type Input, type Process, type Task } from '../../../kernel/index.ts';
import type { ByteSink } from './streams.ts';

/**
 * One format's library. Both methods read `input` to its end, which may be at once, and send all output to `sink`.
 * The caller closes the input. They pause between blocks, and throw `LimitError` or `CommandError` at the memory limit.
 */
export interface Compressor {
  /** `level` lies within the format's `levels`. */
  compress(proc: Process, input: Input, sink: ByteSink, level: number): Task;
  /** Takes several streams in a row too. Throws `FormatError` where the data is damaged, perhaps after some output. */
  decompress(proc: Process, input: Input, sink: ByteSink): Task;
}

export interface CompressionFormat {
  readonly name: string;
  /** Matches the first bytes, read as Latin-1. */
  readonly magic: RegExp;
  /** Each suffix with what takes its place in the plain file's name. The first is the one that is written. */
  readonly suffixes: Readonly<Record<string, string>>;
  readonly levels: readonly [least: number, usual: number, most: number];
  readonly load: () => Promise<{ compressor: Compressor }>;
}

export const XZ: CompressionFormat = {
  name: 'xz',
  magic: /^(\xfd7zXZ|\]\0\0)/,
  suffixes: { '.xz': '', '.txz': '.tar', '.lzma': '', '.tlz': '.tar' },
  levels: [0, 6, 9],
  load: () => import('./xz.ts'),
};

export const BZIP2: CompressionFormat = {
  name: 'bzip2',
  magic: /^BZh[1-9]/,
  suffixes: { '.bz2': '', '.bz': '', '.tbz2': '.tar', '.tbz': '.tar' },
  levels: [1, 9, 9],
  load: () => import('./bzip2.ts'),
};

export const ZSTD: CompressionFormat = {
  name: 'zstd',
  // The second form is a frame that readers skip.
  magic: /^(\(\xb5\/\xfd|[P-_]\*M)/,
  suffixes: { '.zst': '', '.tzst': '.tar', '.zstd': '' },
  levels: [1, 3, 22],
  load: () => import('./zstd.ts'),
};

export const suffixOf = ({ suffixes }: CompressionFormat, path: string): string | undefined =>
  Object.keys(suffixes).find((suffix) => path.endsWith(suffix));

const loaded = new Map<string, Compressor>();

export function* loadCompressor(proc: Process, { name, load }: CompressionFormat): Task<Compressor> {
  const known = loaded.get(name);
  if (known) return known;
  const loading = load().catch((error: Error) => {
    throw new CommandError(`cannot load ${name}: ${describeLoadFailure(error)}`);
  });
  const { compressor } = yield* proc.await(loading);
  loaded.set(name, compressor);
  return compressor;
}
