import { asSystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import { baseName } from '../../fs/paths.ts';
import { walk } from '../../fs/walk.ts';
import {
  CommandError,
  type DefinedCommand,
  defineCommand,
  type Input,
  type OptionValues,
  type Process,
  type Task,
} from '../../kernel/index.ts';
import { byteLength } from '../../text/codec.ts';
import { writeConvertedFile } from '../shared/compression/converted-file.ts';
import { type GzipHeader, isGzip, readHeader, readMembers, writeGzip } from '../shared/compression/gzip-format.ts';
import { type ByteSink, chosenLevel, copyRest, FormatError, peek } from '../shared/compression/streams.ts';

const options = {
  stdout: { short: 'c', long: ['stdout', 'to-stdout'], help: 'write to standard output, and keep the files' },
  decompress: { short: 'd', long: ['decompress', 'uncompress'], help: 'decompress' },
  force: { short: 'f', help: 'overwrite files and take links; with -dc, pass on what is not compressed' },
  keep: { short: 'k', help: 'keep the files' },
  list: { short: 'l', help: 'show the sizes before and after compression' },
  noName: { short: 'n', group: 'name', help: "leave out the file's name and time" },
  name: { short: 'N', group: 'name', help: "restore the file's name and time" },
  quiet: { short: 'q', help: 'print no warnings' },
  recursive: { short: 'r', help: 'take all the files in directories' },
  suffix: { short: 'S', value: 'SUFFIX', default: '.gz', help: 'use this instead of .gz' },
  test: { short: 't', help: 'only check the files' },
  verbose: { short: 'v', help: 'say how much each file shrinks' },
  level: { value: 'N', parse: Number, default: 6, group: 'level', help: 'how hard to try, written as -1 to -9' },
  fast: { group: 'level', help: 'the same as -1' },
  best: { group: 'level', help: 'the same as -9' },
} as const;

type Flags = OptionValues<typeof options>;

const WARNED = 2;
const SUFFIXES = ['.gz', '-gz', '.z', '-z', '_z', '.tgz', '.taz'];

const defineGzip = (name: string, summary: string, implied: Partial<Flags>): DefinedCommand =>
  defineCommand({
    name,
    summary,
    options,
    missing: ['-h', '-L', '-V', '--rsyncable', '--synchronous'],
    numberOption: 'level',
    *run(proc, given, operands) {
      const flags = { ...given, ...implied };
      proc.name = 'gzip';
      if (!(flags.level >= 1 && flags.level <= 9)) throw new CommandError(`invalid level ${flags.level}`);
      if (flags.suffix === '') throw new CommandError("invalid suffix ''");
      return yield* new GzipRun(proc, flags).all(operands.length > 0 ? operands : ['-']);
    },
  });

export const gzip = defineGzip('gzip', 'Replace files with compressed ones, or compress standard input.', {});
export const gunzip = defineGzip('gunzip', 'Decompress files, as gzip -d does.', { decompress: true });
export const zcat = defineGzip('zcat', 'Print compressed files, as gzip -dc does.', { decompress: true, stdout: true });

interface Sizes {
  packed: number;
  plain: number;
  /** The size of the gzip header and trailer. */
  overhead: number;
}

const overheadOf = ({ name }: GzipHeader): number => 18 + (name ? byteLength(name) + 1 : 0);
const ratioOf = ({ packed, plain, overhead }: Sizes): string =>
  `${(plain && (100 * (plain - packed + overhead)) / plain).toFixed(1).padStart(5)}%`;
const listLine = (packed: unknown, plain: unknown, ratio: string, name: string): string =>
  `${String(packed).padStart(19)} ${String(plain).padStart(19)} ${ratio} ${name}\n`;

class GzipRun {
  readonly #proc: Process;
  readonly #flags: Flags;
  readonly #unpacks: boolean;
  readonly #listed: Sizes[] = [];
  #hasWarned = false;

  constructor(proc: Process, flags: Flags) {
    this.#proc = proc;
    this.#flags = flags;
    this.#unpacks = flags.decompress || flags.test || flags.list;
  }

  *all(operands: string[]): Task<number> {
    const proc = this.#proc;
    const { fs } = proc;
    const { recursive, suffix, quiet } = this.#flags;
    for (const operand of operands) {
      if (operand === '-') {
        yield* this.#file(operand, proc.stdin.file.inode);
        continue;
      }
      const root = this.#unpacks && !fs.find(operand, false) && !this.#suffixOf(operand) ? operand + suffix : operand;
      for (const visit of walk(fs, root, { onError: (path, { message }) => proc.fail(`${path}: ${message}`) })) {
        visit.skip = !recursive;
        if (visit.inode.type !== 'directory') yield* this.#file(visit.path, visit.inode);
        else if (!recursive) this.#warn(`${visit.path} is a directory -- ignored`);
        if (proc.due()) yield;
      }
    }
    if (this.#listed.length > 1 && !quiet) {
      const total = { ...(this.#listed.at(-1) as Sizes), packed: 0, plain: 0 };
      for (const key of ['packed', 'plain'] as const) for (const sizes of this.#listed) total[key] += sizes[key];
      proc.stdout.print(listLine(total.packed, total.plain, ratioOf(total), '(totals)'));
    }
    if (proc.failed) return 1;
    return this.#hasWarned ? WARNED : 0;
  }

  *#file(path: string, inode: Inode): Task {
    const proc = this.#proc;
    const { stdout, test, list, force } = this.#flags;
    const inPlace = path !== '-' && !stdout && !test && !list;
    if (inPlace && !this.#mayReplace(path, inode)) return;
    if (!this.#unpacks && !inPlace && !force && proc.stdout.file.terminal) {
      throw new CommandError('compressed data not written to a terminal. Use -f to force compression.');
    }
    let input: Input | undefined;
    try {
      input = yield* proc.open(path);
      yield* inPlace ? this.#replace(input) : this.#stream(input);
    } catch (error) {
      const name = path === '-' ? 'stdin' : path;
      if (error instanceof FormatError) proc.printError('\n');
      proc.fail(`${name}: ${error instanceof FormatError ? error.message : asSystemError(error).message}`);
    } finally {
      input?.close();
    }
  }

  #mayReplace(path: string, { type, nlink }: Inode): boolean {
    const { force, keep, recursive, quiet } = this.#flags;
    const suffix = this.#suffixOf(path);
    if (type === 'symlink' && !force) this.#proc.fail(`${path}: Too many levels of symbolic links`);
    else if (type !== 'file' && type !== 'symlink')
      this.#warn(`${path} is not a directory or a regular file - ignored`);
    else if (nlink > 1 && !force && !keep)
      this.#warn(`${path} has ${nlink - 1} other link${nlink > 2 ? 's' : ''} -- file ignored`);
    else if (this.#unpacks ? suffix : !suffix || force) return true;
    else if (recursive || quiet) return false;
    else if (suffix) this.#proc.warn(`${path} already has ${suffix} suffix -- unchanged`);
    else this.#warn(`${path}: unknown suffix -- ignored`);
    return false;
  }

  *#stream(input: Input): Task {
    const proc = this.#proc;
    const { test, list, force, verbose, quiet } = this.#flags;
    const sink: ByteSink = function* (bytes) {
      if (!test && !list) yield* proc.stdout.write(bytes);
    };
    if (this.#unpacks && force && !test && !list && !isGzip(yield* peek(input, 2))) return yield* copyRest(input, sink);
    const sizes = yield* this.#convert(input, sink, yield* this.#originOf(input));
    if (list) {
      this.#listed.push(sizes);
      if (this.#listed.length === 1 && !quiet)
        proc.stdout.print(listLine('compressed', 'uncompressed', ' ratio', 'uncompressed_name'));
      proc.stdout.print(
        listLine(
          sizes.packed,
          sizes.plain,
          ratioOf(sizes),
          input.name === '-' ? 'stdout' : this.#plainName(input.name),
        ),
      );
    } else if (verbose)
      proc.printError(`${input.name === '-' ? '' : `${input.name}:\t`}${test ? ' OK' : ratioOf(sizes)}\n`);
  }

  *#replace(input: Input): Task {
    const proc = this.#proc;
    const { fs } = proc;
    const { force, keep, verbose, suffix } = this.#flags;
    const path = input.name;
    const origin = yield* this.#originOf(input);
    const { name, mtimeMs } = this.#unpacks && this.#flags.name ? origin : ({} as GzipHeader);
    const usualTarget = this.#unpacks ? this.#plainName(path) : path + suffix;
    const target = name ? path.replace(/[^/]*$/, () => baseName(name)) : usualTarget;
    if (fs.find(target, false) && (!force || target === path))
      return this.#warn(`${target} already exists;\tnot overwritten`);
    const sizes = yield* writeConvertedFile(proc, {
      source: input,
      target,
      removesSource: !keep,
      convert: (sink) => this.#convert(input, sink, origin),
    });
    if (mtimeMs) fs.utimes(target, undefined, mtimeMs);
    if (verbose) proc.printError(`${path}:\t${ratioOf(sizes)} -- ${keep ? 'created' : 'replaced with'} ${target}\n`);
  }

  *#originOf(input: Input): Task<GzipHeader> {
    if (this.#unpacks) return yield* readHeader(input);
    const { type, mtimeMs } = input.file.inode;
    return this.#flags.noName || type !== 'file'
      ? {}
      : { name: input.name === '-' ? undefined : baseName(input.name), mtimeMs };
  }

  *#convert(input: Input, sink: ByteSink, origin: GzipHeader): Task<Sizes> {
    const sizes = { packed: this.#unpacks ? input.file.inode.size : 0, plain: 0, overhead: overheadOf(origin) };
    if (this.#unpacks) {
      sizes.plain = yield* readMembers(input, sink);
      let rest = yield* input.read();
      while (rest?.every((byte) => byte === 0)) rest = yield* input.read();
      if (rest) this.#warn(`${input.name === '-' ? 'stdin' : input.name}: decompression OK, trailing garbage ignored`);
      return sizes;
    }
    const counting: ByteSink = (bytes) => {
      sizes.packed += bytes.length;
      return sink(bytes);
    };
    sizes.plain = yield* writeGzip(this.#proc, input, counting, chosenLevel(this.#flags, this.#flags.level), origin);
    return sizes;
  }

  #suffixOf(path: string): string | undefined {
    const name = baseName(path).toLowerCase();
    return [this.#flags.suffix, ...SUFFIXES].find(
      (suffix) => name.length > suffix.length && name.endsWith(suffix.toLowerCase()),
    );
  }

  #plainName(path: string): string {
    const suffix = this.#suffixOf(path) ?? '';
    return path.slice(0, path.length - suffix.length) + (suffix === '.tgz' || suffix === '.taz' ? '.tar' : '');
  }

  #warn(message: string): void {
    if (!this.#flags.quiet) this.#proc.warn(message);
    this.#hasWarned = true;
  }
}
