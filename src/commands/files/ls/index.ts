import { asSystemError } from '../../../fs/errors.ts';
import { type DirectoryNode, EXECUTE, type Inode, permits } from '../../../fs/inode.ts';
import { joinPath } from '../../../fs/paths.ts';
import { defineCommand, type Process, type Task } from '../../../kernel/index.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { quoteIfNeeded, quoteName } from '../../../text/quote.ts';
import { allocatedBytes } from '../../shared/metadata.ts';
import { type ListedFile, sortEntries } from './entries.ts';
import { formatLines } from './lines.ts';
import { NameStyle } from './names.ts';
import { type ListingSettings, options, resolveSettings } from './options.ts';

export const ls = defineCommand({
  name: 'ls',
  summary: 'List files and what directories hold.',
  options,
  missing: ['-D', '--dired', '--hyperlink', '-Z', '--context'],
  failureStatus: 2,
  *run(proc, flags, operands, given) {
    return yield* new FileLister(proc, resolveSettings(proc, flags, given)).run(operands.length > 0 ? operands : ['.']);
  },
});

/** A directory to list, and the one that it was found in. */
interface PendingDirectory {
  readonly entry: ListedFile;
  readonly parent?: PendingDirectory;
}

class FileLister {
  readonly #proc: Process;
  readonly #settings: ListingSettings;
  readonly #style: NameStyle;
  readonly #isShown: (name: string) => boolean;
  #status = 0;
  #hasPrinted = false;

  constructor(proc: Process, settings: ListingSettings) {
    this.#proc = proc;
    this.#settings = settings;
    this.#style = new NameStyle(proc, settings);
    this.#isShown = nameFilter(settings);
  }

  *run(operands: string[]): Task<number> {
    const { flags } = this.#settings;
    const entries = sortEntries(
      this.#proc.fs,
      operands.flatMap((path) => this.#operand(path)),
      this.#settings,
    );
    const isListed = ({ inode }: ListedFile): boolean => inode.type === 'directory' && !flags.directory;
    const files = entries.filter((entry) => !isListed(entry));
    yield* this.#print(files, entries);
    this.#hasPrinted = files.length > 0;
    const pending: PendingDirectory[] = entries
      .filter(isListed)
      .map((entry) => ({ entry }))
      .reverse();
    for (let next = pending.pop(); next; next = pending.pop()) {
      const children = yield* this.#list(next, flags.recursive || operands.length > 1);
      for (const entry of flags.recursive ? children.reverse() : []) {
        if (isListed(entry) && entry.name !== '.' && entry.name !== '..') pending.push({ entry, parent: next });
      }
      if (this.#proc.due(4)) yield;
    }
    return this.#status;
  }

  #operand(path: string): ListedFile[] {
    const { fs } = this.#proc;
    const { flags, layout, marks } = this.#settings;
    const entersLinks =
      flags.dereferenceCommandLineSymlinkToDir || !(flags.directory || layout === 'long' || marks === 'classify');
    try {
      const follow = flags.dereference || flags.dereferenceCommandLine || (entersLinks && fs.isDirectory(path));
      return [{ name: path, path, inode: fs.stat(path, follow) }];
    } catch (error) {
      this.#report(`cannot access ${quoteName(path)}`, error, 2);
      return [];
    }
  }

  *#list({ entry: { path, inode }, parent }: PendingDirectory, withHeading: boolean): Task<ListedFile[]> {
    const proc = this.#proc;
    const { flags, layout, spaceUnit, lineEnd } = this.#settings;
    for (let above = parent; above; above = above.parent) {
      if (above.entry.inode !== inode) continue;
      proc.warn(`${quoteIfNeeded(path)}: not listing already-listed directory`);
      this.#status = 2;
      return [];
    }
    let names: readonly string[];
    try {
      names = proc.fs.readdir(path);
    } catch (error) {
      this.#report(`cannot open directory ${quoteName(path)}`, error, parent ? 1 : 2);
      return [];
    }
    if (withHeading) proc.stdout.print(`${this.#hasPrinted ? '\n' : ''}${this.#style.quote(path)}:\n`);
    this.#hasPrinted = true;
    const shown = (flags.all || flags.unsortedAll ? ['.', '..', ...names] : names).filter(this.#isShown);
    const entries = sortEntries(
      proc.fs,
      shown.map((name) => this.#child(inode as DirectoryNode, path, name)),
      this.#settings,
    );
    if (layout === 'long' || flags.size) {
      const total = entries.reduce((sum, entry) => sum + (entry.unreachable ? 0 : allocatedBytes(entry.inode)), 0);
      proc.stdout.print(`total ${spaceUnit.format(total)}${lineEnd}`);
    }
    yield* this.#print(entries);
    return entries;
  }

  #child(directory: DirectoryNode, directoryPath: string, name: string): ListedFile {
    const { flags, layout, order, marks } = this.#settings;
    const path = joinPath(directoryPath, name);
    const inode = entryIn(directory, name);
    if (permits(directory, EXECUTE) && !(flags.dereference && inode.type === 'symlink')) return { name, path, inode };
    const needsMore = layout === 'long' || flags.size || flags.inode || order === 'time' || order === 'size';
    if (!needsMore && !(flags.dereference && (flags.recursive || marks !== 'none' || flags.groupDirectoriesFirst)))
      return { name, path, inode };
    try {
      return { name, path, inode: this.#proc.fs.stat(path, flags.dereference) };
    } catch (error) {
      this.#report(`cannot access ${quoteName(directoryPath === '.' ? name : path)}`, error, 1);
      return { name, path, inode, unreachable: true };
    }
  }

  *#print(entries: ListedFile[], measured = entries): Task {
    const proc = this.#proc;
    for (const line of formatLines(proc, this.#settings, this.#style, entries, measured)) {
      proc.stdout.print(line + this.#settings.lineEnd);
      if (proc.due()) yield;
    }
  }

  #report(what: string, error: unknown, status: number): void {
    this.#proc.warn(`${what}: ${asSystemError(error).message}`);
    this.#status = Math.max(this.#status, status);
  }
}

function entryIn(directory: DirectoryNode, name: string): Inode {
  if (name === '.') return directory;
  return name === '..' ? directory.parent : (directory.entries.get(name) as Inode);
}

function nameFilter({ flags }: ListingSettings): (name: string) => boolean {
  const showsHidden = flags.all || flags.almostAll || flags.unsortedAll;
  const patterns = [...flags.ignore, ...(flags.ignoreBackups ? ['*~', '.*~'] : []), ...(showsHidden ? [] : flags.hide)];
  // As in the shell, only a dot matches a leading dot.
  const matches = (pattern: string, name: string): boolean =>
    (name[0] !== '.' || pattern[0] === '.') && compileGlob(pattern).matches(name);
  return (name) => (showsHidden || name[0] !== '.') && !patterns.some((pattern) => matches(pattern, name));
}
