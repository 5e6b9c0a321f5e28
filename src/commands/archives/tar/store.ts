import { type Inode, permits, READ } from '../../../fs/inode.ts';
import { ownerName } from '../../../fs/modes.ts';
import { joinPath, withoutTrailingSlashes } from '../../../fs/paths.ts';
import { type Visit, walk } from '../../../fs/walk.ts';
import { attempt, CommandError, type Output, type Task, withContents } from '../../../kernel/index.ts';
import { decode } from '../../../text/codec.ts';
import { parseDate } from '../../../text/dates/parse.ts';
import { BlockWriter } from '../../shared/archives/block-writer.ts';
import { encodeMember, paddingAfter, type TarFormat, type TarMember, TYPES } from '../../shared/archives/tar-format.ts';
import { asFormatError } from '../../shared/compression/streams.ts';
import { IgnoreFiles } from '../../shared/ignore-files.ts';
import { findOwner } from '../../shared/ownership.ts';
import { orGiveUp, type TarJob } from './job.ts';

const CACHE_TAG = 'CACHEDIR.TAG';
const CACHE_SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';

/** Writes files into an archive. */
export class Storer {
  readonly #job: TarJob;
  readonly #format: TarFormat;
  readonly #mtimeMs: number | undefined;
  readonly #newerMs: number;
  /** The name under which each file was first stored. */
  readonly #names = new Map<Inode, string>();
  /** The absolute paths of all that was stored, each directory after its entries. */
  readonly #stored: string[] = [];

  readonly #ignoreFiles = new WeakMap<Visit, IgnoreFiles>();

  constructor(job: TarJob) {
    const { format, posix, mtime, newer, newerMtime } = job.flags;
    this.#job = job;
    if (posix || format?.startsWith('p')) this.#format = 'pax';
    else this.#format = format === 'ustar' ? format : 'gnu';
    this.#mtimeMs = this.#readTime(mtime);
    this.#newerMs = this.#readTime(newerMtime ?? newer) ?? -Infinity;
  }

  /** Stores all operands and gives the size written. `present` has the times of members that need no update. */
  *storeAll(output: Output, archive: Inode, present?: ReadonlyMap<string, number>): Task<number> {
    const job = this.#job;
    const { proc, flags } = job;
    const { fs } = proc;
    const home = fs.cwd;
    const blocks = new BlockWriter(output);
    let size = 0;
    try {
      for (const { name, directory, recursive, excludes } of job.selection.operands) {
        orGiveUp(directory, () => fs.chdir(directory));
        const visits = walk(fs, withoutTrailingSlashes(name), {
          follow: flags.dereference ? 'all' : 'none',
          onError: (path, { message }, listing) => this.#cannot(path, `${listing ? 'open' : 'stat'}: ${message}`),
        });
        for (const visit of visits) {
          const { path, inode, leaving } = visit;
          if (proc.due(4)) yield;
          const isExcluded = !leaving && (excludes(path) || (yield* withContents(proc, () => this.#isMarked(visit))));
          visit.skip = isExcluded || !recursive;
          if (isExcluded) continue;
          const member = leaving ? undefined : this.#admit(path, inode, archive, present);
          const written = member ? yield* this.#write(blocks, member, path, inode) : 0;
          size += written;
          const isDone = inode.type === 'directory' ? leaving || visit.skip : written > 0;
          if (isDone && flags.removeFiles) this.#stored.push(path.startsWith('/') ? path : joinPath(fs.getcwd(), path));
        }
        fs.cwd = home;
      }
    } finally {
      blocks.flush();
    }
    return size;
  }

  /** Carries out `--remove-files`. Call it only once the archive is complete. */
  removeStored(): void {
    const { proc } = this.#job;
    for (const path of this.#stored) {
      attempt(
        proc,
        () => `${path}: Cannot unlink`,
        () => (proc.fs.lstat(path).type === 'directory' ? proc.fs.rmdir(path) : proc.fs.unlink(path)),
      );
    }
  }

  /** Whether a file in the tree asks for this one to be left out. */
  #isMarked(visit: Visit): boolean {
    const {
      proc: { fs },
      flags,
    } = this.#job;
    const { path, name, inode, parent } = visit;
    const isDirectory = inode.type === 'directory';
    const isCache = (directory: Inode | undefined): boolean => {
      const tag = directory?.type === 'directory' ? directory.entries.get(CACHE_TAG) : undefined;
      return tag?.type === 'file' && decode(tag.content.read(0, CACHE_SIGNATURE.length)) === CACHE_SIGNATURE;
    };
    if (flags.excludeCachesAll ? isCache(inode) : flags.excludeCaches && name !== CACHE_TAG && isCache(parent?.inode))
      return true;
    const above = parent && this.#ignoreFiles.get(parent);
    if (flags.excludeVcsIgnores && isDirectory) this.#ignoreFiles.set(visit, new IgnoreFiles(fs, path, above));
    return above?.ignores(path, isDirectory) ?? false;
  }

  #admit(path: string, inode: Inode, archive: Inode, present?: ReadonlyMap<string, number>): TarMember | undefined {
    const job = this.#job;
    const { proc, flags } = job;
    const changedMs = flags.newerMtime === undefined ? Math.max(inode.ctimeMs, inode.mtimeMs) : inode.mtimeMs;
    if (inode.type !== 'directory' && changedMs < this.#newerMs) return undefined;
    if (inode.type === 'symlink' && flags.dereference) job.noteDifference(`${path}: File removed before we read it`);
    else if (inode === archive && inode.type === 'file') proc.warn(`${path}: file is the archive; not dumped`);
    else if (inode.type === 'file' && !permits(inode, READ)) this.#cannot(path, 'open: Permission denied');
    else if (inode.type === 'directory' && !permits(inode, READ)) return undefined;
    else {
      const member = this.#describe(path, inode);
      return (present?.get(member.name) ?? -Infinity) < Math.floor(inode.mtimeMs / 1000) * 1000 ? member : undefined;
    }
    return undefined;
  }

  #describe(path: string, inode: Inode): TarMember {
    const job = this.#job;
    const { mode, owner, group, numericOwner, clampMtime, hardDereference, dereference } = job.flags;
    const isDirectory = inode.type === 'directory';
    const name = job.transform(job.relativeName(path), 'r');
    const mayRecur = inode.nlink > 1 || dereference || job.selection.operands.length > 1;
    const original = this.#names.get(inode);
    if (!isDirectory && !hardDereference && original === undefined && mayRecur)
      this.#names.set(inode, job.relativeName(path, 'hard link targets'));
    const [user, uid] = readOwner(owner, inode.uid);
    const [groupName, gid] = readOwner(group, inode.gid);
    const symlink = inode.type === 'symlink' ? job.transform(inode.target, 's') : '';
    return {
      name: isDirectory ? joinPath(name, '') : name,
      type: TYPES[original === undefined ? inode.type : 'link'],
      mode: mode?.(inode.mode, isDirectory, job.proc.fs.umask) ?? inode.mode,
      uid,
      gid,
      size: inode.type === 'file' && original === undefined ? inode.size : 0,
      mtimeMs: Math.min(this.#mtimeMs ?? inode.mtimeMs, clampMtime ? inode.mtimeMs : Infinity),
      linkName: original === undefined ? symlink : job.transform(original, 'h'),
      user: numericOwner ? '' : user,
      group: numericOwner ? '' : groupName,
    };
  }

  *#write(output: BlockWriter, member: TarMember, path: string, inode: Inode): Task<number> {
    const job = this.#job;
    let header: Uint8Array;
    try {
      header = encodeMember(member, this.#format);
    } catch (error) {
      job.proc.fail(`${path}: ${asFormatError(error).message}`);
      return 0;
    }
    // These chunks are the content as the header describes it, whatever happens to the file meanwhile.
    const chunks =
      inode.type === 'file' && member.size > 0 ? yield* withContents(job.proc, () => inode.content.share()) : [];
    if (job.flags.verbose) {
      const shownPath = inode.type === 'directory' ? joinPath(path, '') : path;
      job.announce({ ...member, mtimeMs: inode.mtimeMs }, job.flags.showTransformedNames ? member.name : shownPath);
    }
    output.add(header);
    for (const { bytes } of chunks) {
      output.add(bytes);
      if (job.proc.due(1 + (bytes.length >> 12))) yield;
    }
    output.addZeros(paddingAfter(member.size));
    return header.length + member.size + paddingAfter(member.size);
  }

  #cannot(path: string, what: string): void {
    const { proc, flags } = this.#job;
    if (flags.ignoreFailedRead) proc.warn(`${path}: Warning: Cannot ${what}`);
    else proc.fail(`${path}: Cannot ${what}`);
  }

  #readTime(text: string | undefined): number | undefined {
    if (text === undefined) return undefined;
    const { fs, env } = this.#job.proc;
    const epochMs = /^[./]/.test(text) ? fs.stat(text).mtimeMs : parseDate(text, env.get('TZ'))?.epochMs;
    if (epochMs === undefined) throw new CommandError(`Unknown date format ‘${text}’`);
    return epochMs;
  }
}

/** Reads `NAME`, `ID` or `NAME:ID`. */
function readOwner(text: string | undefined, actual: number): [name: string, id: number] {
  const [name, number = name] = text?.split(':') ?? [''];
  const id = findOwner(number) ?? actual;
  if (!/^\+?\d*$/.test(name)) return [name, id];
  return [findOwner(ownerName(id)) === id ? ownerName(id) : '', id];
}
