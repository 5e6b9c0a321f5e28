import type { Inode } from '../../fs/inode.ts';
import type { TimeField } from '../../fs/times.ts';
import { walk } from '../../fs/walk.ts';
import { CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { strftime } from '../../text/dates/index.ts';
import { compileGlob, GlobList } from '../../text/glob/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { parseSize } from '../../text/sizes.ts';
import { followingFor } from '../shared/following.ts';
import { allocatedBytes } from '../shared/metadata.ts';
import { readNameList, tailsOf } from '../shared/name-lists.ts';
import { blocksOf, humanUnit, readTimeStyle, readUnit, unitFromEnvironment } from '../shared/units.ts';

interface Usage {
  size: number;
  latestMs: number;
}

const UNITS = new Map([
  ['bytes', blocksOf(1)],
  ['humanReadable', humanUnit(1024)],
  ['si', humanUnit(1000)],
  ['kibibytes', blocksOf(1024)],
  ['mebibytes', blocksOf(1024 ** 2)],
]);

const TIME_FIELDS: Record<string, TimeField> = {
  mtime: 'mtimeMs',
  atime: 'atimeMs',
  access: 'atimeMs',
  use: 'atimeMs',
  ctime: 'ctimeMs',
  status: 'ctimeMs',
};

function readDepth(text: string): number {
  if (!/^\d+$/.test(text)) throw new UsageError(`invalid maximum depth ${quoteArgument(text)}`);
  return Number(text);
}

function readThreshold(text: string): (size: number) => boolean {
  const limit = parseSize(text.replace(/^-/, ''));
  if (limit === undefined) throw new CommandError(`invalid -t argument '${text}'`);
  return (size) => (text.startsWith('-') ? size <= limit : size >= limit);
}

function add(sum: Usage, { size, latestMs }: Usage): void {
  sum.size += size;
  sum.latestMs = Math.max(sum.latestMs, latestMs);
}

export const du = defineCommand({
  name: 'du',
  summary: 'Add up the space that directories take, in KiB by default.',
  options: {
    null: { short: '0', help: 'end each line with NUL' },
    all: { short: 'a', help: 'show files too' },
    apparentSize: { help: "count files' lengths, not their pages" },
    blockSize: { short: 'B', value: 'SIZE', parse: readUnit, help: 'show sizes in this unit' },
    bytes: { short: 'b', help: 'the same as --apparent-size -B1' },
    total: { short: 'c', help: 'end with the sum' },
    dereferenceArgs: { short: 'DH', group: 'follow', help: 'follow the symbolic links among the operands' },
    maxDepth: { short: 'd', value: 'N', parse: readDepth, help: 'show nothing deeper than N' },
    files0From: { value: 'FILE', help: 'read the operands from FILE, each ending in NUL' },
    humanReadable: { short: 'h', help: 'show sizes as 1.5K and 20M' },
    inodes: { help: 'count files instead of space' },
    kibibytes: { short: 'k', long: false, help: 'the same as -B1K' },
    dereference: { short: 'L', group: 'follow', help: 'follow all symbolic links' },
    countLinks: { short: 'l', help: 'count a file once for each of its names' },
    mebibytes: { short: 'm', long: false, help: 'the same as -B1M' },
    noDereference: { short: 'P', group: 'follow', help: 'follow no symbolic links, as by default' },
    separateDirs: { short: 'S', help: "leave subdirectories out of a directory's size" },
    si: { help: 'the same as -h, in powers of 1000' },
    summarize: { short: 's', help: 'show only the operands' },
    threshold: {
      short: 't',
      value: '[-]SIZE',
      parse: readThreshold,
      help: 'show only what is at least, or at most, so large',
    },
    time: {
      value: 'WORD',
      implied: 'mtime',
      choices: ['mtime', 'atime', 'access', 'use', 'ctime', 'status'],
      help: 'show the latest time',
    },
    timeStyle: { value: 'STYLE', default: 'long-iso', help: 'full-iso, long-iso, iso or +FORMAT' },
    excludeFrom: { short: 'X', value: 'FILE', repeats: true, help: 'read patterns to exclude from FILE' },
    exclude: { value: 'PATTERN', repeats: true, help: 'leave out matching files' },
    oneFileSystem: { short: 'x', help: 'there is one file system, so this changes nothing' },
  },
  deviations: ['Files take whole pages of 4 KiB, and directories none. No file is sparse.'],
  *run(proc, flags, operands, given) {
    if (flags.all && flags.summarize) throw new UsageError('cannot both summarize and show all entries');
    if (flags.summarize && flags.maxDepth)
      throw new UsageError(`warning: summarizing conflicts with --max-depth=${flags.maxDepth}`);
    const maxDepth = flags.summarize ? 0 : (flags.maxDepth ?? Infinity);
    const chosen = given.findLast(({ key }) => key === 'blockSize' || UNITS.has(key));
    const sizeUnit =
      UNITS.get(chosen?.key ?? '') ?? flags.blockSize ?? unitFromEnvironment(proc.env, 'du') ?? blocksOf(1024);
    const unit = flags.inodes && sizeUnit.bytes ? blocksOf(1) : sizeUnit;
    const follow = followingFor(flags.dereference, flags.dereferenceArgs);
    const field = TIME_FIELDS[flags.time ?? 'atime'];
    const timeFormat = flags.timeStyle === 'iso' ? '%F' : readTimeStyle(flags.timeStyle)[0];
    const patterns = [...flags.exclude];
    for (const path of flags.excludeFrom) patterns.push(...(yield* readNameList(proc, path)));
    const excluded = new GlobList(patterns.map((pattern) => compileGlob(pattern)));
    let roots = operands.length > 0 ? operands : ['.'];
    if (flags.files0From !== undefined) roots = yield* readNameList(proc, flags.files0From, '\0');
    const bytesOf = (inode: Inode): number => (flags.apparentSize || flags.bytes ? inode.size : allocatedBytes(inode));

    const measure = (inode: Inode): Usage => ({
      size: flags.inodes ? 1 : bytesOf(inode),
      latestMs: inode[field],
    });

    function show({ size, latestMs }: Usage, name: string): void {
      const time = flags.time ? `${strftime(timeFormat, latestMs, proc.env.get('TZ'))}\t` : '';
      proc.stdout.print(`${unit.format(size)}\t${time}${name}${flags.null ? '\0' : '\n'}`);
    }

    const seen = new Set<Inode>();
    const total = { size: 0, latestMs: 0 };
    for (const root of roots) {
      const sums: Usage[] = [];
      const visits = walk(proc.fs, root, {
        follow,
        onError: (path, { message }, listing) =>
          proc.fail(`cannot ${listing ? 'read directory' : 'access'} ${quoteName(path)}: ${message}`),
        onLoop() {},
      });
      for (const visit of visits) {
        if (proc.due(excluded.cost)) yield;
        const { path, inode, depth } = visit;
        const isDirectory = inode.type === 'directory';
        if (!visit.leaving) {
          visit.skip = seen.has(inode) || (excluded.size > 0 && tailsOf(path).some((tail) => excluded.matches(tail)));
          if (visit.skip) continue;
          if (!flags.countLinks) seen.add(inode);
          sums[depth] = measure(inode);
          add(total, sums[depth]);
          if (isDirectory) continue;
        }
        if (depth > 0 && !(isDirectory && flags.separateDirs)) add(sums[depth - 1], sums[depth]);
        const isShown = depth === 0 || (depth <= maxDepth && (isDirectory || flags.all));
        if (isShown && flags.threshold?.(sums[depth].size) !== false) show(sums[depth], path);
      }
    }
    if (flags.total) show(total, 'total');
  },
});
