import { asSystemError, SystemError } from '../../fs/errors.ts';
import { type Inode, permits, READ, WRITE } from '../../fs/inode.ts';
import { dirName, joinPath } from '../../fs/paths.ts';
import { copyTimes } from '../../fs/times.ts';
import { type Following, type Visit, walk } from '../../fs/walk.ts';
import { attempt, FOR_WRITING, loadFile, type Process, type Task, withContents } from '../../kernel/index.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';
import { confirm } from '../shared/confirm.ts';
import { type Backup, describeTransfer, isReachable } from './targets.ts';

export interface CopySettings {
  readonly follow: Following;
  readonly recursive?: boolean;
  /** What to make at the destination. The default is a copy of the content. */
  readonly method?: 'content' | 'attributes' | 'link' | 'symlink';
  /** Read FIFOs and devices instead of making new ones. */
  readonly readsSpecials: boolean;
  /** Any of `mode`, `timestamps` and `links`. */
  readonly preserve: ReadonlySet<string>;
  /** New files get the usual mode, whatever their source has. */
  readonly defaultMode?: boolean;
  readonly overwrite?: 'always' | 'ask' | 'never';
  readonly onlyOlder?: boolean;
  /** Remove a file that is in the way: always, or where it cannot be written. */
  readonly remove?: 'always' | 'unwritable';
  readonly backup: Backup | undefined;
  readonly verbose: boolean;
}

/** Copies files and trees for cp and install. Failures are reported, and the rest goes on. */
export class Copier {
  readonly #proc: Process;
  readonly #settings: CopySettings;
  /** The first copy of each file with several names. */
  readonly #copies = new Map<Inode, string>();
  /**
   * For each file made directly from an operand, the source's inode. A later operand must not overwrite such a file.
   */
  readonly #made = new Map<Inode, Inode>();

  constructor(proc: Process, settings: CopySettings) {
    this.#proc = proc;
    this.#settings = settings;
  }

  /** Copies one operand. Returns `false` if anything failed. */
  *copy(source: string, destination: string): Task<boolean> {
    const proc = this.#proc;
    const { follow, recursive } = this.#settings;
    const failedBefore = proc.failed;
    proc.failed = false;
    const directories: { path: string; isNew: boolean }[] = [];
    let top: Inode | undefined;
    const visits = walk(proc.fs, source, {
      follow,
      onError: (path, { message }, listing) =>
        proc.fail(`cannot ${listing ? 'access' : 'stat'} ${quoteName(path)}: ${message}`),
      onLoop: (path) => proc.fail(`cannot copy cyclic symbolic link ${quoteName(path)}`),
    });
    for (const visit of visits) {
      const { inode, depth, path } = visit;
      const target = depth === 0 ? destination : joinPath(directories[depth - 1].path, visit.name);
      if (depth === 0 && !visit.leaving && !isReachable(proc, target)) break;
      if (visit.leaving) this.#setAttributes(inode, target, directories[depth].isNew);
      else if (inode.type === 'symlink' && (follow === 'all' || (follow === 'operands' && depth === 0))) {
        this.#attempt('cannot stat', path, () => proc.fs.stat(path));
      } else if (inode.type !== 'directory') yield* this.#copyFile(visit, target);
      else if (!recursive || inode === top) {
        visit.skip = true;
        if (!recursive)
          proc.fail(`${proc.name === 'cp' ? '-r not specified; ' : ''}omitting directory ${quoteName(path)}`);
        else proc.fail(`cannot copy a directory, ${quoteName(source)}, into itself, ${quoteName(destination)}`);
      } else {
        directories[depth] = { path: target, isNew: !proc.fs.find(target, false) };
        visit.skip = !this.#enterDirectory(visit, target);
        top ??= proc.fs.find(target);
      }
      if (proc.due(4)) yield;
    }
    const succeeded = !proc.failed;
    proc.failed ||= failedBefore;
    return succeeded;
  }

  #enterDirectory({ path, inode, depth }: Visit, target: string): boolean {
    const { fs } = this.#proc;
    const existing = fs.find(target, depth === 0 && target.endsWith('/.'));
    if (existing === inode) return this.#refuse(`${quoteName(path)} and ${quoteName(target)} are the same file`);
    if (existing?.type === 'directory') return true;
    if (existing)
      return this.#refuse(`cannot overwrite non-directory ${quoteName(target)} with directory ${quoteName(path)}`);
    return this.#attempt('cannot create directory', target, () => {
      fs.chmod(target, fs.mkdir(target).mode | 0o700);
      if (this.#settings.verbose) this.#proc.stdout.print(describeTransfer(path, target));
    });
  }

  *#copyFile(visit: Visit, target: string): Task {
    const proc = this.#proc;
    const { fs } = proc;
    const { path, inode, depth } = visit;
    const { method = 'content', preserve, readsSpecials, backup, remove, verbose } = this.#settings;
    const firstCopy = this.#copies.get(inode);
    const isContent = inode.type === 'file' || (inode.type !== 'symlink' && readsSpecials);
    const writesThrough = isContent && !firstCopy && (method === 'content' || method === 'attributes');
    let existing = fs.find(target, false);
    let backupName: string | undefined;
    if (existing) {
      const resolved = writesThrough && !backup && remove !== 'always' ? fs.find(target) : existing;
      if (!resolved) return proc.fail(`not writing through dangling symlink ${quoteName(target)}`);
      if (!(yield* this.#mayReplace(visit, target, resolved))) return;
      const forced = remove === 'always' || (remove && (!writesThrough || !permits(resolved, WRITE)));
      if (backup) {
        backupName = yield* backup(target);
        if (!backupName) return;
      } else if (forced || (!writesThrough && method === 'content')) {
        if (!this.#attempt('cannot remove', target, () => fs.unlink(target))) return;
        if (verbose && (remove === 'always' || !writesThrough)) proc.stdout.print(`removed ${quoteName(target)}\n`);
      }
      existing = fs.find(target, false);
    }
    if (verbose) proc.stdout.print(describeTransfer(path, target, backupName));

    const original = method === 'link' ? path : firstCopy;
    if (original !== undefined) {
      const what = (): string => `cannot create hard link ${quoteName(target)} to ${quoteName(original)}`;
      yield* loadFile(proc, original);
      attempt(proc, what, () => fs.link(original, target, inode.type !== 'symlink'));
      return;
    }
    if (method === 'symlink') return this.#makeSymlink(path, target);
    if (!(isContent ? yield* this.#copyContent(visit, target) : this.#copyNode(inode, target))) return;
    this.#setAttributes(inode, target, !existing);
    if (preserve.has('links') && (inode.nlink > 1 || this.#settings.follow !== 'none')) this.#copies.set(inode, target);
    if (depth === 0) this.#made.set(fs.lstat(target), inode);
  }

  *#mayReplace({ path, inode, depth }: Visit, target: string, existing: Inode): Task<boolean> {
    const proc = this.#proc;
    const { overwrite, onlyOlder, method, backup } = this.#settings;
    const [from, to] = [quoteName(path), quoteName(target)];
    if (overwrite === 'never' || (existing === inode && method === 'link')) return false;
    if (existing === inode || (inode.type === 'symlink' && existing === proc.fs.find(path))) {
      return this.#refuse(`${from} and ${to} are the same file`);
    }
    if (existing.type === 'directory') return this.#refuse(`cannot overwrite directory ${to} with non-directory`);
    if (onlyOlder && existing.mtimeMs >= inode.mtimeMs) return false;
    const madeFrom = depth === 0 && !backup ? this.#made.get(existing) : undefined;
    if (madeFrom === inode) proc.warn(`warning: source file ${from} specified more than once`);
    else if (madeFrom) proc.fail(`will not overwrite just-created ${to} with ${from}`);
    return !madeFrom && (overwrite !== 'ask' || (yield* confirm(proc, `${proc.name}: overwrite ${to}? `)));
  }

  *#copyContent({ path, inode }: Visit, target: string): Task<boolean> {
    const proc = this.#proc;
    const { fs } = proc;
    const { method, defaultMode } = this.#settings;
    const mode = defaultMode ? 0o666 : inode.mode & 0o777;
    if (!permits(inode, READ)) return this.#refuse(`cannot open ${quoteName(path)} for reading: Permission denied`);
    try {
      const existing = fs.find(target);
      if (target.endsWith('/') && !existing) throw new SystemError(fs.find(dirName(target)) ? 'ENOTDIR' : 'ENOENT');
      if (method === 'attributes') fs.openInode(target, { write: true, create: true, mode });
      else if (inode.type === 'file' && (existing?.type ?? 'file') === 'file')
        yield* withContents(proc, () => fs.copyFile(inode, target, mode));
      else {
        const input = yield* proc.open(path === '-' ? './-' : path);
        const output = yield* proc.create(target, { ...FOR_WRITING, mode });
        for (let block = yield* input.read(); block; block = yield* input.read()) yield* output.write(block);
        input.close();
        output.close();
      }
      return true;
    } catch (error) {
      const { code, message } = asSystemError(error);
      return this.#refuse(
        `${code === 'ENOSPC' ? 'error writing' : 'cannot create regular file'} ${quoteName(target)}: ${message}`,
      );
    }
  }

  #copyNode(inode: Inode, target: string): boolean {
    const { fs } = this.#proc;
    if (inode.type === 'symlink')
      return this.#attempt('cannot create symbolic link', target, () => fs.symlink(inode.target, target));
    if (inode.type === 'fifo') return this.#attempt('cannot create fifo', target, () => fs.mkfifo(target, inode.mode));
    return this.#refuse(`cannot create special file ${quoteName(target)}: Operation not permitted`);
  }

  #makeSymlink(path: string, target: string): void {
    const proc = this.#proc;
    if (path.startsWith('/') || proc.fs.find(dirName(target)) === proc.fs.cwd) {
      const what = (): string => `cannot create symbolic link ${quoteName(target)} to ${quoteName(path)}`;
      attempt(proc, what, () => proc.fs.symlink(path, target));
    } else proc.fail(`${quoteIfNeeded(target)}: can make relative symbolic links only in current directory`);
  }

  #setAttributes(source: Inode, target: string, isNew: boolean): void {
    const { fs } = this.#proc;
    const { preserve, defaultMode } = this.#settings;
    const isLink = source.type === 'symlink';
    if (preserve.has('timestamps'))
      this.#attempt('preserving times for', target, () => copyTimes(fs, source, target, !isLink));
    if (isLink || !(preserve.has('mode') || (isNew && source.type === 'directory'))) return;
    const mode = preserve.has('mode') ? source.mode : (defaultMode ? 0o777 : source.mode & 0o1777) & ~fs.umask;
    this.#attempt('preserving permissions for', target, () => fs.chmod(target, mode));
  }

  #attempt(what: string, path: string, action: () => void): boolean {
    return attempt(this.#proc, () => `${what} ${quoteName(path)}`, action);
  }

  #refuse(message: string): false {
    this.#proc.fail(message);
    return false;
  }
}
