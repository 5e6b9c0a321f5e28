import { type Inode, permits, READ } from '../../../fs/inode.ts';
import { TYPE_BITS } from '../../../fs/modes.ts';
import { baseName, joinPath } from '../../../fs/paths.ts';
import { walk } from '../../../fs/walk.ts';
import {
  attempt,
  CommandError,
  defineCommand,
  Input,
  loadContents,
  type OptionValues,
  type Process,
  streamOf,
  type Task,
} from '../../../kernel/index.ts';
import { concatBytes, NO_BYTES } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';
import { DEFLATED, isEncrypted, readZip, STORED, writeZip, type ZipEntry } from '../../shared/archives/zip-format.ts';
import { deflate } from '../../shared/compression/deflate.ts';
import { asFormatError } from '../../shared/compression/streams.ts';
import { readNameList } from '../../shared/name-lists.ts';
import { EntryPatterns, spreadLists } from './arguments.ts';

const STATUS = { damaged: 3, failedTest: 8, nothingToDo: 12, cannotWrite: 15, usage: 16, unreadable: 18 };

const options = {
  recursePaths: { short: 'r', help: 'take directories with all they hold' },
  quiet: { short: 'q', help: 'print only errors' },
  junkPaths: { short: 'j', help: 'store names without their directories' },
  noDirEntries: { short: 'D', help: 'store no entries for directories' },
  symlinks: { short: 'y', help: 'store symbolic links as links' },
  exclude: { short: 'x', value: 'PATTERN...', repeats: true, help: 'leave out what matches' },
  include: { short: 'i', value: 'PATTERN...', repeats: true, help: 'take only what matches' },
  namesStdin: { short: '@', help: 'read names from standard input' },
  update: { short: 'u', help: 'replace only entries that are older than their files' },
  freshen: { short: 'f', help: 'the same, and add no new entries' },
  filesync: { help: 'also written as -FS: update, and drop the entries that are not among the files' },
  delete: { short: 'd', help: 'remove the entries that match' },
  move: { short: 'm', help: 'remove files once they are stored' },
  test: { short: 'T', help: 'check the archive with unzip before removing any files' },
  showFiles: { help: 'also written as -sf: only list the entries, or what would be stored' },
  noExtra: { short: 'X', help: 'store no exact times' },
  grow: { short: 'g', help: 'an existing archive is always added to, so this changes nothing' },
  level: { value: 'N', parse: Number, default: 6, help: 'how hard to compress, written as -0 to -9' },
} as const;

const TWO_LETTER_OPTIONS = new Map([
  ['-FS', '--filesync'],
  ['-sf', '--show-files'],
]);

type Flags = OptionValues<typeof options>;

interface Candidate {
  readonly path: string;
  readonly inode: Inode;
}

export const zip = defineCommand({
  name: 'zip',
  summary: 'Make a zip archive, or add files to one.',
  usage: '[OPTION]... ARCHIVE FILE...',
  operands: [1],
  options,
  deviations: ['It compresses only with deflate, and cannot encrypt.', 'It reads its whole input first.'],
  missing: ['-c', '-e', '-F', '-l', '-n', '-o', '-P', '-R', '-s', '-t', '-v', '-z', '-Z'],
  numberOption: 'level',
  rewrite: (args) =>
    spreadLists(/^(-[xi]|--exclude|--include)$/)(args.map((arg) => TWO_LETTER_OPTIONS.get(arg) ?? arg)),
  failureStatus: STATUS.unreadable,
  usageStatus: STATUS.usage,
  *run(proc, flags, [given, ...names]) {
    const archive = given === '-' || baseName(given).includes('.') ? given : `${given}.zip`;
    const timeZone = proc.env.get('TZ');
    function say(text: string, isError = false): void {
      if (flags.quiet && !isError) return;
      if (archive === '-') proc.printError(text);
      else proc.stdout.print(text);
    }
    function giveUp(message: string, status: number): number {
      say(`\nzip error: ${message} (${archive})\n`, true);
      return status;
    }

    if (flags.level > 9) throw new CommandError(`invalid level ${flags.level}`, STATUS.usage);
    const paths = flags.namesStdin ? [...names, ...(yield* readNameList(proc, '-'))] : names;
    const existing = archive === '-' ? undefined : proc.fs.find(archive);
    if (existing?.type === 'file') yield* loadContents(proc, archive);
    const entries = new Map<string, ZipEntry>();
    try {
      if (existing?.type === 'file')
        for (const entry of readZip(proc.fs.readFile(archive), timeZone)) entries.set(entry.name, entry);
    } catch (error) {
      return giveUp(`Zip file structure invalid: ${asFormatError(error).message}`, STATUS.damaged);
    }
    if ([...entries.values()].some(isEncrypted)) return giveUp('Encrypted archives are not supported', STATUS.damaged);

    const candidates = flags.delete
      ? new Map<string, Candidate>()
      : yield* findCandidates(proc, flags, paths, existing, say);
    if (flags.showFiles && paths.length === 0)
      return proc.stdout.print(listNames('Archive contains', [...entries.values()]));
    if (flags.showFiles) return proc.stdout.print(listCandidates(candidates));
    if ((yield* applyChanges(proc, flags, entries, candidates, paths, say)) > 0) {
      const bytes = concatBytes([...writeZip([...entries.values()], timeZone, !flags.noExtra)]);
      if (!(yield* save(proc, archive, bytes))) return giveUp('Could not create output file', STATUS.cannotWrite);
    } else if (candidates.size > 0 && (flags.update || flags.freshen)) return STATUS.nothingToDo;
    else if (!(flags.filesync || flags.test) || !existing) return giveUp('Nothing to do!', STATUS.nothingToDo);
    if (flags.test && archive !== '-') {
      if ((yield* proc.run(['unzip', '-tqq', archive])) !== 0) return giveUp('Zip file invalid', STATUS.failedTest);
      say(`test of ${archive} OK\n`);
    }
    if (flags.move) removeStored(proc, candidates);
  },
});

const listNames = (heading: string, entries: Pick<ZipEntry, 'name' | 'size'>[]): string =>
  `${heading}:\n${entries.map(({ name }) => `  ${name}\n`).join('')}Total ${entries.length} entries (${entries.reduce((sum, { size }) => sum + size, 0)} bytes)\n`;

const listCandidates = (candidates: ReadonlyMap<string, Candidate>): string =>
  listNames(
    'Would Add/Update',
    [...candidates].map(([name, { inode }]) => ({ name, size: inode.type === 'file' ? inode.size : 0 })),
  );

/** Writes the archive, and tells whether that worked. */
function* save(proc: Process, archive: string, bytes: Uint8Array): Task<boolean> {
  if (archive !== '-')
    return attempt(
      proc,
      () => archive,
      () => proc.fs.writeFile(archive, bytes),
    );
  yield* proc.stdout.write(bytes);
  return true;
}

/** Carries out `--move`. A directory goes only if that has left it empty. */
function removeStored(proc: Process, candidates: ReadonlyMap<string, Candidate>): void {
  for (const { path, inode } of [...candidates.values()].reverse()) {
    if (inode.type !== 'directory' || proc.fs.lstat(path) !== inode) proc.fs.unlink(path);
    else if (inode.entries.size === 0) proc.fs.rmdir(path);
  }
}

/** Deletes, replaces and adds entries, and says how many. */
function* applyChanges(
  proc: Process,
  flags: Flags,
  entries: Map<string, ZipEntry>,
  candidates: Map<string, Candidate>,
  patterns: string[],
  say: (text: string) => void,
): Task<number> {
  const named = new EntryPatterns(flags.delete ? patterns : []);
  const filter = filterOf(flags);
  let changes = 0;
  for (const name of entries.keys()) {
    if (proc.due(named.cost + filter.cost)) yield;
    const goes = flags.delete ? named.matches(name) && filter.wants(name) : flags.filesync && !candidates.has(name);
    if (!goes) continue;
    say(`deleting: ${name}\n`);
    entries.delete(name);
    changes++;
  }
  const onlyNewer = flags.update || flags.freshen || flags.filesync;
  const replacements = [...candidates].filter(([name]) => entries.has(name));
  const additions = [...candidates].filter(([name]) => !entries.has(name));
  for (const [name, candidate] of [...replacements, ...additions]) {
    const old = entries.get(name);
    const { mtimeMs, type, size } = candidate.inode;
    const isCurrent = old && old.mtimeMs > mtimeMs - 1000 && !(flags.filesync && type === 'file' && size !== old.size);
    if (old ? onlyNewer && isCurrent : flags.freshen) continue;
    const entry = yield* makeEntry(proc, name, candidate, flags.level);
    const saving = Math.round(100 * (1 - entry.data.length / entry.size)) || 0;
    const replacing = flags.freshen ? 'freshening' : 'updating';
    say(`${old ? replacing : '  adding'}: ${name} (${entry.method === STORED ? 'stored' : 'deflated'} ${saving}%)\n`);
    entries.set(name, entry);
    changes++;
  }
  return changes;
}

/** The choice that `-i` and `-x` make, and what one name counts towards a time slice. */
function filterOf({ include, exclude }: Flags): { wants(name: string): boolean; cost: number } {
  const [included, excluded] = [include, exclude].map(
    (patterns) => new EntryPatterns(patterns.map((pattern) => pattern.replace(/^(\.\/)+/, ''))),
  );
  return {
    wants: (name) => !excluded.matches(name) && (include.length === 0 || included.matches(name)),
    cost: included.cost + excluded.cost,
  };
}

/** The files to store, by the names of their entries. */
function* findCandidates(
  proc: Process,
  flags: Flags,
  paths: string[],
  archive: Inode | undefined,
  say: (text: string) => void,
): Task<Map<string, Candidate>> {
  const candidates = new Map<string, Candidate>();
  const filter = filterOf(flags);
  const unmatched = (path: string): void => say(`\tzip warning: name not matched: ${path}\n`);
  for (const root of paths) {
    if (root === '-') {
      candidates.set(root, { path: root, inode: proc.stdin.file.inode });
      continue;
    }
    for (const visit of walk(proc.fs, root, { follow: flags.symlinks ? 'none' : 'all', onError: unmatched })) {
      const { path, inode, leaving } = visit;
      const isDirectory = inode.type === 'directory';
      const whole = (isDirectory ? joinPath(path, '') : path).replace(/^(\.?\/)+/, '');
      const name = flags.junkPaths ? baseName(whole) : whole;
      visit.skip = !flags.recursePaths;
      if (proc.due(filter.cost)) yield;
      if (
        leaving ||
        inode === archive ||
        name === '' ||
        !filter.wants(whole) ||
        (isDirectory && (flags.junkPaths || flags.noDirEntries))
      )
        continue;
      if (inode.type === 'fifo' || inode.type === 'device' || (inode.type === 'symlink' && !flags.symlinks))
        unmatched(path);
      else if (!permits(inode, READ)) proc.fail(`could not open for reading: ${path}`);
      else if ((candidates.get(name)?.inode ?? inode) !== inode)
        throw new CommandError(`cannot repeat names in zip file: ${name}`, STATUS.usage);
      else candidates.set(name, { path, inode });
    }
  }
  return candidates;
}

function* makeEntry(proc: Process, name: string, { path, inode }: Candidate, level: number): Task<ZipEntry> {
  if (inode.type === 'file') yield* loadContents(proc, path);
  let plain = NO_BYTES;
  if (inode.type === 'file') plain = inode.content.bytes();
  if (inode.type === 'symlink') plain = encode(inode.target);
  if (path === '-') plain = yield* proc.stdin.readAll();
  const blocks: Uint8Array[] = [];
  function* keep(bytes: Uint8Array): Task {
    proc.reserve(bytes.length);
    blocks.push(bytes);
  }
  const { crc, size } = yield* deflate(proc, new Input(proc, streamOf(plain), name), keep, level);
  const packed = concatBytes(blocks);
  const shrinks = packed.length < size && inode.type !== 'symlink';
  const mode = TYPE_BITS[path === '-' ? 'file' : inode.type] | inode.mode;
  return {
    name,
    method: shrinks ? DEFLATED : STORED,
    flags: 0,
    crc,
    size,
    mtimeMs: inode.mtimeMs,
    mode,
    data: shrinks ? packed : plain,
  };
}
