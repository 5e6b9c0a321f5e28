import { asSystemError } from '../../../fs/errors.ts';
import { baseName, joinPath } from '../../../fs/paths.ts';
import { attempt, defineCommand, type OptionValues, type Process, type Task } from '../../../kernel/index.ts';
import { concatBytes } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { strftime } from '../../../text/dates/index.ts';
import { isSymlink, STORED, type ZipEntry } from '../../shared/archives/zip-format.ts';
import { asFormatError, FormatError } from '../../shared/compression/streams.ts';
import { Destination } from '../destination.ts';
import {
  countFiles,
  formatCrc,
  openArchive,
  readEntry,
  reportUnmatched,
  STATUS,
  totalsOf,
  type ZipArchive,
} from './archive.ts';
import { spreadLists } from './arguments.ts';
import { zipinfo } from './zipinfo.ts';

const options = {
  list: { short: 'l', long: false, help: 'list the entries' },
  verbose: { short: 'v', long: false, help: 'list them with their compression and checksums' },
  test: { short: 't', long: false, help: 'only check the entries' },
  pipe: { short: 'p', long: false, help: 'print their data, and nothing else' },
  cat: { short: 'c', long: false, help: 'print their names and data' },
  directory: { short: 'd', long: false, value: 'DIR', help: 'unpack into DIR' },
  exclude: { short: 'x', long: false, value: 'PATTERN...', repeats: true, help: 'leave out what matches' },
  overwrite: { short: 'o', long: false, help: 'replace files without asking' },
  never: { short: 'n', long: false, help: 'never replace files' },
  update: { short: 'u', long: false, help: 'replace only older files' },
  freshen: { short: 'f', long: false, help: 'the same, and make no new files' },
  junkPaths: { short: 'j', long: false, help: 'unpack without directories' },
  ignoreCase: { short: 'C', long: false, help: 'match either case' },
  noTimes: { short: 'D', long: false, repeats: true, help: "do not restore directories' times; twice, nor files'" },
  quiet: { short: 'q', long: false, repeats: true, help: 'say less; twice, still less' },
} as const;

type Flags = OptionValues<typeof options>;

const MAX_LINK_BYTES = 4096;

const unpacker = defineCommand({
  name: 'unzip',
  summary: 'List, check or unpack a zip archive.',
  usage: '[OPTION]... ARCHIVE [PATTERN]...',
  operands: [1],
  options,
  notes: 'With -Z first, it acts as zipinfo.',
  deviations: [
    'No entry is unpacked outside the target directory.',
    'It reads the whole archive first.',
    'It cannot decrypt. Besides deflate, it expands bzip2, LZMA, xz and zstd.',
  ],
  missing: ['-a', '-K', '-L', '-P', '-T', '-X', '-z', '-:'],
  rewrite: spreadLists(/^-x$/),
  failureStatus: STATUS.cannotWrite,
  usageStatus: STATUS.usage,
  *run(proc, flags, operands) {
    const archive = yield* openArchive(proc, operands, flags.exclude, flags.ignoreCase);
    if (!flags.quiet && !flags.pipe) proc.stdout.print(`Archive:  ${archive.path}\n`);
    if (flags.list || flags.verbose) {
      yield* list(proc, flags, archive.chosen);
      return archive.chosen.length === 0 && operands.length > 1 ? STATUS.noMatch : 0;
    }
    const status = yield* flags.test || flags.pipe || flags.cat
      ? check(proc, flags, archive)
      : unpack(proc, flags, archive);
    return Math.max(status, reportUnmatched(proc, archive));
  },
});

export const unzip = {
  ...unpacker,
  main(proc: Process): Task<number> {
    const [name, first = '', ...rest] = proc.argv;
    if (!first.startsWith('-Z')) return unpacker.main(proc);
    proc.argv = [name, ...(first === '-Z' ? [] : [`-${first.slice(2)}`]), ...rest];
    return zipinfo.main(proc);
  },
};

const column = (value: number, width: number): string => String(value).padStart(width);
const progress = (verb: string, name: string): string => `${verb.padStart(11)}: ${name.padEnd(22)}  `;
const verbFor = ({ method }: ZipEntry): string => (method === STORED ? 'extracting' : 'inflating');

function* list(proc: Process, { verbose, quiet }: Flags, entries: ZipEntry[]): Task {
  const sizes = (size: number, method: string, packed: number): string =>
    verbose
      ? `${column(size, 8)}  ${method.padEnd(6)} ${column(packed, 8)} ${column(Math.round(size && 100 - (100 * packed) / size), 3)}%`
      : `${column(size, 9)} `;
  const heading = verbose
    ? ' Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n--------  ------  ------- ---- ---------- ----- --------  ----\n'
    : '  Length      Date    Time    Name\n---------  ---------- -----   ----\n';
  if (quiet < 2) proc.stdout.print(heading);
  for (const { name, size, method, data, mtimeMs, crc } of entries) {
    const time = strftime('%F %R', mtimeMs, proc.env.get('TZ'));
    yield* proc.stdout.write(
      `${sizes(size, method === STORED ? 'Stored' : 'Defl:N', data.length)} ${time} ${verbose ? formatCrc(crc) : ''}  ${name}\n`,
    );
  }
  const { size, packed } = totalsOf(entries);
  const [rule, width] = verbose ? ['--------          -------  ---', 58] : ['---------', 30];
  if (quiet < 2)
    proc.stdout.print(`${rule.padEnd(width)}-------\n${sizes(size, '', packed).padEnd(width)}${countFiles(entries)}\n`);
}

/** Reads every entry, for -t, -p and -c. */
function* check(proc: Process, { test, pipe, quiet }: Flags, { path, chosen, all }: ZipArchive): Task<number> {
  const talks = !quiet && !pipe;
  let status = 0;
  for (const entry of chosen) {
    if (talks) proc.stdout.print(test ? progress('testing', entry.name) : `${progress(verbFor(entry), entry.name)}\n`);
    try {
      yield* readEntry(proc, entry, function* (bytes) {
        if (!test) yield* proc.stdout.write(bytes);
      });
      if (talks) proc.stdout.print(test ? ' OK\n' : '\n');
    } catch (error) {
      const report = `${talks ? '' : `${entry.name.padEnd(22)} `} ${asFormatError(error).message}\n`;
      if (test) proc.stdout.print(report);
      else proc.printError(report);
      status = STATUS.damaged;
    }
  }
  if (test && status > 0) proc.stdout.print(`At least one error was detected in ${path}.\n`);
  else if (test && quiet < 2) {
    proc.stdout.print(
      `No errors detected in ${chosen.length === all.length ? `compressed data of ${path}` : `${path} for the ${countFiles(chosen)} tested`}.\n`,
    );
  }
  return status;
}

/** Writes entries into a folder. */
class Unpacker {
  /** The exit status so far. */
  status = 0;
  readonly #proc: Process;
  readonly #flags: Flags;
  readonly #destination: Destination;
  /** Whether to replace files, once an option or an answer has settled that for all. */
  #standingAnswer: boolean | undefined;

  constructor(proc: Process, flags: Flags, destination: Destination) {
    this.#proc = proc;
    this.#flags = flags;
    this.#destination = destination;
    if (flags.never || flags.overwrite) this.#standingAnswer = !flags.never;
  }

  /** Reports any failure, and notes it in `status`. */
  *add(entry: ZipEntry): Task {
    const proc = this.#proc;
    const flags = this.#flags;
    const parts = entry.name.split('/');
    const safe = parts.filter((part) => part !== '' && part !== '.' && part !== '..').join('/');
    if (safe === '' || (flags.junkPaths && entry.name.endsWith('/'))) return;
    if (!flags.junkPaths && (parts[0] === '' || parts.includes('..'))) {
      proc.printError(
        `warning:  skipped ${parts[0] === '' ? 'the leading "/"' : '"../" path component(s)'} in ${entry.name}\n`,
      );
      this.status ||= STATUS.warned;
    }
    const name = flags.junkPaths ? baseName(safe) : safe;
    const shown = flags.directory === undefined ? name : joinPath(flags.directory, name);
    try {
      yield* this.#place(entry, name, shown);
    } catch (error) {
      const isDamage = error instanceof FormatError;
      proc.printError(`error:  cannot create ${shown}: ${isDamage ? error.message : asSystemError(error).message}\n`);
      this.status = Math.max(this.status, isDamage ? STATUS.damaged : STATUS.cannotWrite);
    }
  }

  #say(text: string): void {
    if (!this.#flags.quiet) this.#proc.stdout.print(text);
  }

  *#mayReplace(shown: string): Task<boolean> {
    const proc = this.#proc;
    if (this.#standingAnswer !== undefined) return this.#standingAnswer;
    proc.printError(`replace ${shown}? [y]es, [n]o, [A]ll, [N]one: `);
    const answer = yield* proc.stdin.readLine();
    if (answer === null) {
      proc.printError(' NULL\n(EOF or read error, treating as "[N]one" ...)\n');
      this.status ||= STATUS.warned;
    }
    if (answer === null || /^[AN]/.test(answer)) this.#standingAnswer = answer?.[0] === 'A';
    return /^[yYA]/.test(answer ?? '');
  }

  *#place(entry: ZipEntry, name: string, shown: string): Task {
    const proc = this.#proc;
    const { fs } = proc;
    const flags = this.#flags;
    const path = this.#destination.locate(name);
    const existing = fs.find(path, false);
    const isDirectory = entry.name.endsWith('/');
    const mode = (entry.mode ?? (isDirectory ? 0o777 : 0o666) & ~fs.umask) & 0o777;
    if (!existing && flags.freshen) return;
    if (isDirectory) {
      if (existing) return;
      this.#say(`   creating: ${shown}/\n`);
      return this.#destination.makeDirectory(path, mode, flags.noTimes ? undefined : entry.mtimeMs);
    }
    if (existing && (flags.update || flags.freshen) && existing.mtimeMs >= entry.mtimeMs) return;
    if (existing && !(yield* this.#mayReplace(shown))) return;
    this.#destination.clear(path);
    if (isSymlink(entry) && entry.size < MAX_LINK_BYTES) {
      const blocks: Uint8Array[] = [];
      yield* readEntry(proc, entry, function* (bytes) {
        blocks.push(bytes);
      });
      fs.symlink(decode(concatBytes(blocks)), path);
      return this.#say(`${progress('linking', shown)}-> ${fs.readlink(path)} \n`);
    }
    this.#say(`${progress(verbFor(entry), shown)}\n`);
    const output = yield* proc.create(path);
    yield* readEntry(proc, entry, (bytes) => output.write(bytes));
    output.close();
    fs.chmod(path, mode);
    if (flags.noTimes < 2) fs.utimes(path, entry.mtimeMs, entry.mtimeMs);
  }
}

function* unpack(proc: Process, flags: Flags, { chosen }: ZipArchive): Task<number> {
  const { fs } = proc;
  const { directory = '.' } = flags;
  const describe = (): string => `cannot create extraction directory ${directory}`;
  if (!fs.isDirectory(directory) && !attempt(proc, describe, () => fs.mkdir(directory))) return STATUS.damaged;
  const destination = new Destination(fs, directory);
  const unpacker = new Unpacker(proc, flags, destination);
  for (const entry of chosen) {
    yield* unpacker.add(entry);
    if (proc.due(4)) yield;
  }
  destination.finish();
  return unpacker.status;
}
