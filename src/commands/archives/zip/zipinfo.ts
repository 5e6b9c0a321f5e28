import { formatMode } from '../../../fs/modes.ts';
import { defineCommand } from '../../../kernel/index.ts';
import { strftime } from '../../../text/dates/index.ts';
import { isSymlink, STORED, type ZipEntry } from '../../shared/archives/zip-format.ts';
import { countFiles, openArchive, reportUnmatched, STATUS, totalsOf } from './archive.ts';
import { spreadLists } from './arguments.ts';

export const zipinfo = defineCommand({
  name: 'zipinfo',
  summary: "List a zip archive's entries in the manner of ls -l.",
  usage: '[OPTION]... ARCHIVE [PATTERN]...',
  operands: [1],
  options: {
    names: { short: '12', long: false, help: 'print only the names' },
    short: { short: 's', long: false, help: 'print a line for each entry, as by default' },
    heading: { short: 'h', long: false, help: 'print only the heading' },
    totals: { short: 't', long: false, help: 'print only the totals' },
    ignoreCase: { short: 'C', long: false, help: 'match either case' },
    exclude: { short: 'x', long: false, value: 'PATTERN...', repeats: true, help: 'leave out what matches' },
  },
  missing: ['-l', '-m', '-T', '-v', '-z'],
  rewrite: spreadLists(/^-x$/),
  usageStatus: STATUS.usage,
  *run(proc, flags, operands) {
    const archive = yield* openArchive(proc, operands, flags.exclude, flags.ignoreCase);
    const { chosen } = archive;
    const listsEntries = flags.names || flags.short || !(flags.heading || flags.totals);
    const isWhole = listsEntries && !flags.names && operands.length === 1;
    if (flags.heading || isWhole) {
      proc.stdout.print(
        `Archive:  ${archive.path}\nZip file size: ${archive.size} bytes, number of entries: ${archive.all.length}\n`,
      );
    }
    for (const entry of listsEntries ? chosen : [])
      yield* proc.stdout.write(`${flags.names ? entry.name : describe(entry, proc.env.get('TZ'))}\n`);
    if (flags.totals || isWhole) {
      const { size, packed } = totalsOf(chosen);
      proc.stdout.print(
        `${countFiles(chosen)}, ${size} bytes uncompressed, ${packed} bytes compressed:  ${(size && 100 - (100 * packed) / size).toFixed(1)}%\n`,
      );
    }
    return reportUnmatched(proc, archive);
  },
});

function typeOf(entry: ZipEntry): 'directory' | 'symlink' | 'file' {
  if (entry.name.endsWith('/')) return 'directory';
  return isSymlink(entry) ? 'symlink' : 'file';
}

function describe(entry: ZipEntry, timeZone: string | undefined): string {
  const { name, mode, size, method, mtimeMs } = entry;
  const rights = formatMode({
    type: typeOf(entry),
    mode: mode ?? 0o644,
  });
  const time = strftime('%y-%b-%d %R', mtimeMs, timeZone);
  return `${rights}  ${mode ? '3.0 unx' : '2.0 fat'} ${String(size).padStart(8)} bx ${method === STORED ? 'stor' : 'defN'} ${time} ${name}`;
}
