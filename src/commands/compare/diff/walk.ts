// Pairs up the files below two operands.
import { asSystemError, SystemError } from '../../../fs/errors.ts';
import { type Inode, permits, READ } from '../../../fs/inode.ts';
import { describeType } from '../../../fs/modes.ts';
import { baseName, joinPath } from '../../../fs/paths.ts';
import { attempt, CommandError, call, type Input, type Process, type Task } from '../../../kernel/index.ts';
import { NO_BYTES } from '../../../text/bytes.ts';
import { compareText, sortTexts } from '../../../text/characters.ts';
import type { GlobList } from '../../../text/glob/index.ts';
import { type ComparisonSettings, compareContents, type FileVersion, printsEqualLines } from './contents.ts';

/** One of the two files being compared. One without an inode is missing, and counts as empty. */
interface ComparedFile {
  readonly path: string;
  readonly inode: Inode | undefined;
}

const isDirectory = ({ inode }: ComparedFile): boolean => inode?.type === 'directory';

/** Whether both are one file, or copies that still share their bytes. */
function shareContent({ inode: a }: ComparedFile, { inode: b }: ComparedFile): boolean {
  if (a?.type !== 'file' || b?.type !== 'file') return a === b;
  if (a.size !== b.size || !permits(a, READ) || !permits(b, READ)) return false;
  if (a.content.unread || b.content.unread) return a === b;
  const [ours, theirs] = [a.content.share(), b.content.share()];
  return ours.every((chunk, i) => chunk.bytes === theirs[i]?.bytes);
}

export class TreeComparison {
  differs = false;
  readonly #proc: Process;
  readonly #settings: ComparisonSettings;
  readonly #excluded: GlobList;
  /** The directories that are being compared, on each side. */
  readonly #ancestors = [new Set<Inode | undefined>(), new Set<Inode | undefined>()];

  constructor(proc: Process, settings: ComparisonSettings, excluded: GlobList) {
    this.#proc = proc;
    this.#settings = settings;
    this.#excluded = excluded;
  }

  *compareOperands(paths: string[]): Task {
    const directories = paths.map((path) => path !== '-' && this.#proc.fs.isDirectory(path));
    const file = paths[directories.indexOf(false)];
    if (directories[0] === directories[1] || (file !== '-' && !this.#proc.fs.find(file)))
      return yield* this.#compare(paths, false);
    if (file === '-') throw new CommandError("cannot compare '-' to a directory");
    yield* this.#compare(
      paths.map((path, i) => (directories[i] ? joinPath(path, baseName(file)) : path)),
      false,
    );
  }

  #mayBeMissing(side: number): boolean {
    const { newFile, unidirectionalNewFile } = this.#settings.flags;
    return newFile || (unidirectionalNewFile && side === 0);
  }

  #report(error: unknown, path?: string): void {
    const reason = asSystemError(error);
    this.#proc.fail(`${reason.path ?? path}: ${reason.message}`);
  }

  #differ(message: string): void {
    this.#proc.stdout.print(`${message}\n`);
    this.differs = true;
  }

  #look(paths: string[]): ComparedFile[] | undefined {
    const { fs, fds } = this.#proc;
    const follow = !this.#settings.flags.noDereference;
    const sides = paths.map((path) => ({ path, inode: path === '-' ? fds.get(0).inode : fs.find(path, follow) }));
    const lost = sides.filter(
      ({ path, inode }, i) => !inode && !(this.#mayBeMissing(i) && sides[1 - i].inode && !fs.find(path, false)),
    );
    for (const { path } of lost)
      attempt(
        this.#proc,
        () => path,
        () => fs.stat(path, follow),
      );
    return lost.length > 0 ? undefined : sides;
  }

  *#compare(paths: string[], inDirectory: boolean): Task {
    const sides = this.#look(paths);
    if (!sides) return;
    const { flags } = this.#settings;
    const [a, b] = sides.map(({ inode }) => inode);
    try {
      if (sides.every((side) => isDirectory(side) || !side.inode)) {
        if (inDirectory && !flags.recursive) this.#proc.stdout.print(`Common subdirectories: ${paths.join(' and ')}\n`);
        else if (a !== b) yield* call(this.#compareDirectories(sides, inDirectory));
      } else if (a?.type === 'symlink' && b?.type === 'symlink') {
        if (a.target !== b.target) this.#differ(`Symbolic links ${paths.join(' and ')} differ`);
      } else if (a && b && [a, b].some(({ type }) => type === 'symlink' || (inDirectory && type !== 'file'))) {
        this.#differ(`File ${paths[0]} is a ${describeType(a)} while file ${paths[1]} is a ${describeType(b)}`);
      } else if (
        (printsEqualLines(this.#settings) || !shareContent(sides[0], sides[1])) &&
        (yield* this.#compareFiles(sides, inDirectory))
      ) {
        this.differs = true;
      } else if (flags.reportIdenticalFiles) {
        this.#proc.stdout.print(
          `Files ${paths.map((path, i) => flags.label[i] ?? path).join(' and ')} are identical\n`,
        );
      }
    } catch (error) {
      this.#report(error, paths[0]);
    }
  }

  *#compareFiles(sides: ComparedFile[], inDirectory: boolean): Task<boolean> {
    const versions: FileVersion[] = [];
    const inputs: Input[] = [];
    try {
      for (const { path, inode } of sides) {
        const input = inode && (yield* this.#proc.open(path));
        if (input) inputs.push(input);
        versions.push({ path, bytes: input ? yield* input.readAll() : NO_BYTES, mtimeMs: inode?.mtimeMs ?? 0 });
      }
      return yield* compareContents(this.#proc, this.#settings, versions, inDirectory);
    } finally {
      for (const input of inputs) input.close();
    }
  }

  *#compareDirectories(sides: ComparedFile[], inDirectory: boolean): Task {
    if (sides.every(({ inode }, i) => !inode || this.#ancestors[i].has(inode))) {
      throw new SystemError('ELOOP', sides[sides[0].inode ? 0 : 1].path, 'recursive directory loop');
    }
    const listings = sides.map(({ path, inode }) => new Set(inode ? this.#proc.fs.readdir(path) : []));
    const first = inDirectory ? '' : (this.#settings.flags.startingFile ?? '');
    for (const [i, { inode }] of sides.entries()) this.#ancestors[i].add(inode);
    for (const name of sortTexts([...new Set([...listings[0], ...listings[1]])])) {
      if (compareText(name, first) < 0 || this.#excluded.matches(name)) continue;
      const lacking = listings.findIndex((listing) => !listing.has(name));
      if (lacking >= 0 && !this.#mayBeMissing(lacking)) this.#differ(`Only in ${sides[1 - lacking].path}: ${name}`);
      else
        yield* this.#compare(
          sides.map(({ path }) => joinPath(path, name)),
          true,
        );
      if (this.#proc.due()) yield;
    }
    for (const [i, { inode }] of sides.entries()) this.#ancestors[i].delete(inode);
  }
}
