import type { FileFacts, InodeType } from '../fs/inode.ts';
import { TYPE_BITS } from '../fs/modes.ts';
import { resolvePath } from '../fs/paths.ts';
import { decodeForDisplay } from '../text/codec.ts';
import type { FileArguments, FileOperation, FileResult, NewFile } from './engine/file-operations.ts';
import { check, isData, ownCopy } from './host/arguments.ts';
import type { SandboxHost } from './host/sandbox-host.ts';

export interface TypeTests {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
  isFIFO(): boolean;
}

export interface FileStats extends Omit<FileFacts, 'type'>, TypeTests {
  readonly mtime: Date;
}

export interface DirectoryEntry extends TypeTests {
  /** With `recursive`, the path below the directory. */
  readonly name: string;
}

type Utf8 = 'utf8' | 'utf-8';

const testsFor = (type: InodeType): TypeTests => ({
  isFile: () => type === 'file',
  isDirectory: () => type === 'directory',
  isSymbolicLink: () => type === 'symlink',
  isFIFO: () => type === 'fifo',
});

/** The sandbox's files, in the manner of `node:fs/promises`. An error has a `code` such as `ENOENT`. */
export class SandboxFiles {
  readonly #host: SandboxHost;
  readonly #base: string;
  readonly #author: string | undefined;

  /** @internal */
  constructor(host: SandboxHost, base: string, author?: string) {
    this.#host = host;
    this.#base = base;
    this.#author = author;
  }

  /** The same files, with every change marked as made by `author`, as `exec`'s option of that name does. */
  by(author: string): SandboxFiles {
    check(typeof author === 'string', 'author', 'a string');
    return new SandboxFiles(this.#host, this.#base, author);
  }

  readFile(path: string): Promise<Uint8Array>;
  readFile(path: string, encoding: Utf8 | { encoding: Utf8 }): Promise<string>;
  async readFile(path: string, options?: Utf8 | { encoding: Utf8 }): Promise<string | Uint8Array> {
    const encoding = typeof options === 'object' ? options?.encoding : options;
    check(!encoding || /^utf-?8$/i.test(encoding), 'encoding', "'utf8' or left out");
    const bytes = await this.#do('readFile', this.#path(path));
    return encoding ? decodeForDisplay(bytes) : bytes.slice();
  }

  async writeFile(path: string, data: string | Uint8Array, options?: Utf8 | { mode?: number }): Promise<void> {
    await this.#do(
      'writeFile',
      this.#path(path),
      this.#data(data),
      typeof options === 'object' ? options.mode : undefined,
    );
  }

  /** In one step, writes the file only if it holds `expected`, or with `null` is missing. Tells whether it did. */
  async compareAndWrite(
    path: string,
    expected: string | Uint8Array | null,
    data: string | Uint8Array,
  ): Promise<boolean> {
    const old = expected === null ? null : this.#data(expected, 'expected');
    return this.#do('compareAndWrite', this.#path(path), old, this.#data(data));
  }

  async appendFile(path: string, data: string | Uint8Array): Promise<void> {
    await this.#do('appendFile', this.#path(path), this.#data(data));
  }

  /** Writes many files in one request, and makes the directories that they need. */
  async writeFiles(files: readonly NewFile[]): Promise<void> {
    check(Array.isArray(files), 'files', 'an array');
    const owned = files.map((file): NewFile => {
      const path = this.#path(file.path);
      if ('symlink' in file) return { path, symlink: String(file.symlink) };
      return { path, content: this.#data(file.content, `the content of ${file.path}`), mode: file.mode };
    });
    await this.#do('writeFiles', owned);
  }

  readdir(path: string, options?: { recursive?: boolean; withFileTypes?: false }): Promise<string[]>;
  readdir(path: string, options: { recursive?: boolean; withFileTypes: true }): Promise<DirectoryEntry[]>;
  async readdir(path: string, { recursive = false, withFileTypes = false } = {}): Promise<(string | DirectoryEntry)[]> {
    const entries = await this.#do('readdir', this.#path(path), recursive);
    return entries.map(([name, type]) => (withFileTypes ? { name, ...testsFor(type) } : name));
  }

  stat(path: string): Promise<FileStats> {
    return this.#stat(path, true);
  }

  lstat(path: string): Promise<FileStats> {
    return this.#stat(path, false);
  }

  async access(path: string): Promise<void> {
    await this.#stat(path, true);
  }

  async mkdir(path: string, { recursive = false, mode }: { recursive?: boolean; mode?: number } = {}): Promise<void> {
    await this.#do('mkdir', this.#path(path), recursive, mode);
  }

  async rm(path: string, { recursive = false, force = false } = {}): Promise<void> {
    await this.#do('rm', this.#path(path), recursive, force);
  }

  unlink(path: string): Promise<void> {
    return this.rm(path);
  }

  async rmdir(path: string): Promise<void> {
    await this.#do('rmdir', this.#path(path));
  }

  async rename(from: string, to: string): Promise<void> {
    await this.#do('rename', this.#path(from), this.#path(to));
  }

  async copyFile(from: string, to: string): Promise<void> {
    await this.#do('copyFile', this.#path(from), this.#path(to));
  }

  async symlink(target: string, path: string): Promise<void> {
    check(typeof target === 'string', 'target', 'a string');
    await this.#do('symlink', target, this.#path(path));
  }

  async readlink(path: string): Promise<string> {
    return this.#do('readlink', this.#path(path));
  }

  async realpath(path: string): Promise<string> {
    return this.#do('realpath', this.#path(path));
  }

  async chmod(path: string, mode: number): Promise<void> {
    check(Number.isInteger(mode), 'mode', 'an integer');
    await this.#do('chmod', this.#path(path), mode);
  }

  /** A number counts seconds. */
  async utimes(path: string, atime: Date | number, mtime: Date | number): Promise<void> {
    const [atimeMs, mtimeMs] = [atime, mtime].map((time) => (time instanceof Date ? time.getTime() : time * 1000));
    check(Number.isFinite(atimeMs + mtimeMs), 'atime and mtime', 'dates or numbers');
    await this.#do('utimes', this.#path(path), atimeMs, mtimeMs);
  }

  async #stat(path: string, follow: boolean): Promise<FileStats> {
    const { type, ...facts } = await this.#do('stat', this.#path(path), follow);
    return { ...facts, ...testsFor(type), mode: TYPE_BITS[type] | facts.mode, mtime: new Date(facts.mtimeMs) };
  }

  #path(path: string): string {
    check(
      typeof path === 'string' && path !== '' && !path.includes('\0'),
      'path',
      'a string that is not empty and has no NUL',
    );
    return path.startsWith('/') ? path : `${resolvePath('/', this.#base)}/${path}`;
  }

  #data(data: string | Uint8Array, name = 'data'): string | Uint8Array {
    check(isData(data), name, 'a string or Uint8Array');
    return ownCopy(data);
  }

  async #do<Name extends FileOperation>(name: Name, ...args: FileArguments<Name>): Promise<FileResult<Name>> {
    const reply = await this.#host.ask('fileOperation', name, args, this.#author);
    await this.#host.saved;
    if ('value' in reply) return reply.value as FileResult<Name>;
    const { code, message, path = typeof args[0] === 'string' ? args[0] : '' } = reply;
    throw Object.assign(new Error(`${code}: ${message}, ${name} '${path}'`), { code, path });
  }
}
