import { attempt, CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { quoteArgument, quoteIfNeeded } from '../../text/quote.ts';
import { humanSize } from '../../text/sizes.ts';
import { capacity, FILE_SYSTEM_TYPE } from '../shared/metadata.ts';
import { blocksOf, humanUnitFor, readUnit, unitFromEnvironment } from '../shared/units.ts';

const ALL_FIELDS = 'source,fstype,itotal,iused,iavail,ipcent,size,used,avail,pcent,file,target';
const LEFT_ALIGNED = ['source', 'fstype', 'file', 'target'];

const percent = (free: number, whole: number): string => `${Math.ceil(((whole - free) * 100) / whole)}%`;

export const df = defineCommand({
  name: 'df',
  summary: "Show how much of the sandbox's quota of space and files is used.",
  options: {
    all: { short: 'a', help: 'there is one file system, so this changes nothing' },
    blockSize: { short: 'B', value: 'SIZE', parse: readUnit, group: 'unit', help: 'show sizes in this unit' },
    humanReadable: { short: 'h', group: 'unit', help: 'show sizes as 1.5K and 20M' },
    si: { short: 'H', group: 'unit', help: 'the same, in powers of 1000' },
    inodes: { short: 'i', help: 'count files instead of space' },
    kibibytes: { short: 'k', long: false, group: 'unit', help: 'the same as -B1K' },
    mebibytes: { short: 'm', long: false, group: 'unit', help: 'the same as -B1M' },
    local: { short: 'l', help: 'the file system is local, so this changes nothing' },
    sync: { long: ['sync', 'no-sync'], help: 'the figures are always current, so this changes nothing' },
    output: { value: 'FIELDS', implied: ALL_FIELDS, help: `show these: ${ALL_FIELDS}` },
    portability: { short: 'P', help: "use POSIX's headings" },
    total: { help: 'end with the sum' },
    type: { short: 't', value: 'TYPE', repeats: true, help: 'show only file systems of this type' },
    printType: { short: 'T', help: 'show the type' },
    excludeType: { short: 'x', value: 'TYPE', repeats: true, help: 'leave out file systems of this type' },
  },
  missing: ['-v'],
  *run(proc, flags, operands) {
    const human = humanUnitFor(flags);
    let fixed = flags.blockSize ?? unitFromEnvironment(proc.env, 'df');
    if (flags.mebibytes) fixed = blocksOf(1024 ** 2);
    if (flags.kibibytes) fixed = blocksOf(1024);
    const unit = human ?? fixed ?? blocksOf(1024);
    const count = human ?? blocksOf(1);
    const isPosix = flags.portability && !human;
    const blocks =
      unit.bytes && `${isPosix ? unit.bytes : humanSize(unit.bytes).replace('.0', '').replace(/\d$/, '$&B')}-blocks`;
    const { bytes, freeBytes, files, freeFiles } = capacity(proc.fs);
    const columns = new Map<string, [heading: string, width: number, value?: string]>([
      ['source', ['Filesystem', 14, FILE_SYSTEM_TYPE]],
      ['fstype', ['Type', 4, FILE_SYSTEM_TYPE]],
      ['itotal', ['Inodes', 5, count.format(files)]],
      ['iused', ['IUsed', 5, count.format(files - freeFiles)]],
      ['iavail', ['IFree', 5, count.format(freeFiles)]],
      ['ipcent', ['IUse%', 4, percent(freeFiles, files)]],
      ['size', [blocks || 'Size', 5, unit.format(bytes)]],
      ['used', ['Used', 5, unit.format(bytes - freeBytes)]],
      ['avail', [human || flags.output ? 'Avail' : 'Available', 5, unit.format(freeBytes)]],
      ['pcent', [isPosix ? 'Capacity' : 'Use%', 4, percent(freeBytes, bytes)]],
      ['file', ['File', 0]],
      ['target', ['Mounted on', 0, '/']],
    ]);
    const figures = flags.inodes ? 'itotal,iused,iavail,ipcent' : 'size,used,avail,pcent';
    const fields = (flags.output ?? `source,${flags.printType ? 'fstype,' : ''}${figures},target`).split(',');
    const reachable = operands.filter((path) =>
      attempt(
        proc,
        () => quoteIfNeeded(path),
        () => proc.fs.stat(path),
      ),
    );
    const paths = operands.length > 0 ? reachable : ['-'];
    if (paths.length === 0) return;
    if (
      flags.excludeType.includes(FILE_SYSTEM_TYPE) ||
      (flags.type.length > 0 && !flags.type.includes(FILE_SYSTEM_TYPE))
    ) {
      throw new CommandError('no file systems processed');
    }
    const table = fields.map((field, index) => {
      const column = columns.get(field);
      if (!column) throw new UsageError(`option --output: field ${quoteArgument(field)} unknown`);
      const [heading, least, value] = column;
      const isText = LEFT_ALIGNED.includes(field);
      const textInTotal = field === 'source' ? 'total' : '-';
      const sum = isText ? textInTotal : (value ?? '');
      const cells = [heading, ...paths.map((path) => value ?? path), ...(flags.total ? [sum] : [])];
      const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), least);
      return cells.map((cell) =>
        isText ? cell.padEnd(index === fields.length - 1 ? 0 : width) : cell.padStart(width),
      );
    });
    for (const row of table[0].keys()) proc.stdout.print(`${table.map((cells) => cells[row]).join(' ')}\n`);
  },
});
