// From a command's name to the code that runs it: PATH, execute bits, `#!` lines and lazy loading.
import { SystemError } from '../fs/errors.ts';
import { Files } from '../fs/files.ts';
import { type DirectoryNode, EXECUTE, type FileNode, permits } from '../fs/inode.ts';
import { joinPath } from '../fs/paths.ts';
import { memoize } from '../text/cache.ts';
import { decode } from '../text/codec.ts';
import type { Process } from './process.ts';
import type { Task } from './task.ts';

export const DEFAULT_PATH = '/usr/local/bin:/usr/bin:/bin';

/** A file in /usr/bin holds this mark and a name, so a copy of it or a link to it runs too. */
export const PROGRAM_MARK = '\x7fTABSHELL\0';

const WEBASSEMBLY_MARK = '\0asm';

export interface Command {
  readonly name: string;
  /**
   * Runs the command with the arguments in `proc.argv`, and gives its exit status. The kernel flushes its output,
   * closes its files and releases its memory when it ends. A `CommandError` or `SystemError` that it throws is printed,
   * and gives a status of 1 or the error's own.
   */
  main(proc: Process): Task<number>;
}

/** Commands that load together, on the first use of any. */
export interface Family {
  readonly names: readonly string[];
  load(): Promise<Readonly<Record<string, Command>>>;
}

/** The commands of one sandbox. */
export class Programs {
  readonly #families = new Map<string, Family>();
  readonly #loaded = new Map<string, Command>();

  add(family: Family): void {
    for (const name of family.names) {
      this.#families.set(name, family);
      this.#loaded.delete(name);
    }
  }

  remove(name: string): void {
    this.#families.delete(name);
    this.#loaded.delete(name);
  }

  loaded(name: string): Command | undefined {
    return this.#loaded.get(name);
  }

  async load(name: string): Promise<Command> {
    const family = this.#families.get(name);
    for (const command of Object.values((await family?.load()) ?? {})) {
      if (this.#families.get(command.name) === family) this.#loaded.set(command.name, command);
    }
    const command = this.#loaded.get(name);
    if (!command) throw new Error('it is not part of this build');
    return command;
  }
}

interface Searches {
  readonly revision: number;
  readonly searched: string;
  readonly find: (name: string) => string | undefined;
}

/**
 * The results of recent searches of PATH. They are kept for each working directory, because PATH may have relative
 * entries.
 */
const recentSearches = new WeakMap<DirectoryNode, Searches>();

/** The first executable file of that name on the path, or else the first file at all. */
export function searchPath(fs: Files, name: string, searched = DEFAULT_PATH): string | undefined {
  // The kernel keeps the results, because what a subshell adds to the shell's `hash` table is lost when it ends.
  const { tree, cwd } = fs;
  let searches = recentSearches.get(cwd);
  if (searches?.revision !== tree.revision || searches.searched !== searched) {
    const files = new Files(tree, cwd);
    searches = { revision: tree.revision, searched, find: memoize((wanted) => search(files, wanted, searched)) };
    recentSearches.set(cwd, searches);
  }
  return searches.find(name);
}

function search(fs: Files, name: string, searched: string): string | undefined {
  let fallback: string | undefined;
  for (const directory of searched.split(':')) {
    const path = joinPath(directory || '.', name);
    const inode = fs.find(path);
    if (!inode || inode.type === 'directory') continue;
    if (permits(inode, EXECUTE)) return path;
    fallback ??= path;
  }
  return fallback;
}

/** A built-in command with the arguments that it gets. */
export interface Executable {
  readonly command: string;
  readonly argv: readonly string[];
  /** The file that was asked for, and the name that `ps` shows. */
  readonly path: string;
  readonly title: string;
  /**
   * A mounted file whose content has not arrived. Load it and resolve the path again, since its `#!` line may name
   * another command.
   */
  readonly unread?: FileNode;
}

/** The script exists, but the interpreter on its `#!` line does not. */
export class MissingInterpreter extends SystemError {
  readonly interpreter: string;

  constructor(path: string, interpreter: string) {
    super('ENOENT', path);
    this.interpreter = interpreter;
  }
}

const MAX_INTERPRETERS = 4;
const markedCommands = new WeakMap<FileNode, string>();

/** Follows `#!` lines down to a built-in command. A text file without one is a bash script, and WebAssembly is a WASI program. */
export function resolveExecutable(fs: Files, path: string, argv: readonly string[], depth = 0): Executable {
  const inode = fs.stat(path);
  if (inode.type !== 'file' || !permits(inode, EXECUTE)) throw new SystemError('EACCES', path);
  const title = path.slice(path.lastIndexOf('/') + 1);
  const known = markedCommands.get(inode);
  if (known) return { command: known, argv, path, title };

  if (inode.content.unread?.mayWait) return { command: 'bash', argv, path, title, unread: inode };
  const [line] = decode(inode.content.read(0, 256)).split('\n', 1);
  if (line.startsWith(PROGRAM_MARK)) {
    const command = line.slice(PROGRAM_MARK.length);
    if (inode.volatile) markedCommands.set(inode, command);
    return { command, argv, path, title };
  }
  if (line.startsWith(WEBASSEMBLY_MARK))
    return { command: 'wasi-run', argv: ['wasi-run', '--', path, ...argv.slice(1)], path, title };
  const [, interpreter, argument] = /^#![ \t]*([^ \t]+)[ \t]*(.*?)[ \t]*$/s.exec(line) ?? [];
  if (!interpreter) {
    if (line.includes('\0')) throw new SystemError('ENOEXEC', path);
    return { command: 'bash', argv: ['bash', '--', path, ...argv.slice(1)], path, title };
  }
  if (depth >= MAX_INTERPRETERS) throw new SystemError('ELOOP', path);
  if (!fs.find(interpreter)) throw new MissingInterpreter(path, interpreter);
  const interpreted = [interpreter, ...(argument ? [argument] : []), path, ...argv.slice(1)];
  const found = resolveExecutable(fs, interpreter, interpreted, depth + 1);
  return { ...found, argv: found.unread ? argv : found.argv, path, title };
}
