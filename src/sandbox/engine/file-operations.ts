// What `sandbox.fs` can ask for.

import { asSystemError, SystemError } from '../../fs/errors.ts';
import type { Files } from '../../fs/files.ts';
import { factsOf, type InodeType } from '../../fs/inode.ts';
import { ContentPending } from '../../fs/mount.ts';
import { dirName, joinPath, resolvePath } from '../../fs/paths.ts';
import { compactBytes, equalBytes } from '../../text/bytes.ts';
import { toBytes } from '../../text/codec.ts';
import type { FileReply } from '../protocol.ts';
import { takeForeignChanges } from './foreign-changes.ts';

export type NewFile =
  | { readonly path: string; readonly content: string | Uint8Array; readonly mode?: number }
  | { readonly path: string; readonly symlink: string };

function list(fs: Files, path: string, recursive: boolean, prefix = ''): (readonly [string, InodeType])[] {
  return fs.readdir(path).flatMap((name) => {
    const { type } = fs.lstat(joinPath(path, name));
    const below = recursive && type === 'directory' ? list(fs, joinPath(path, name), true, `${prefix}${name}/`) : [];
    return [[prefix + name, type] as const, ...below];
  });
}

const FILE_OPERATIONS = {
  readFile: (fs: Files, path: string) => compactBytes(fs.readFile(path)),
  writeFile: (fs: Files, path: string, data: string | Uint8Array, mode?: number) => fs.writeFile(path, data, mode),
  compareAndWrite(fs: Files, path: string, expected: string | Uint8Array | null, data: string | Uint8Array) {
    const isExpected = fs.find(path)
      ? expected !== null && equalBytes(fs.readFile(path), toBytes(expected))
      : expected === null;
    if (isExpected) fs.writeFile(path, data);
    return isExpected;
  },
  appendFile: (fs: Files, path: string, data: string | Uint8Array) => fs.appendFile(path, data),
  /** Also makes the directories that they need. */
  writeFiles(fs: Files, files: readonly NewFile[]) {
    for (const file of files) {
      fs.mkdirAll(dirName(file.path));
      if ('symlink' in file) fs.symlink(file.symlink, file.path);
      else {
        fs.writeFile(file.path, file.content);
        if (file.mode !== undefined) fs.chmod(file.path, file.mode);
      }
    }
  },
  readdir: (fs: Files, path: string, recursive: boolean) => list(fs, path, recursive),
  stat: (fs: Files, path: string, follow: boolean) => factsOf(fs.stat(path, follow)),
  mkdir: (fs: Files, path: string, recursive: boolean, mode?: number) =>
    void (recursive ? fs.mkdirAll(path) : fs.mkdir(path, mode)),
  rm(fs: Files, path: string, recursive: boolean, force: boolean) {
    if (force && !fs.find(path, false)) return;
    if (recursive) fs.removeAll(path);
    else fs.unlink(path);
  },
  rmdir: (fs: Files, path: string) => fs.rmdir(path),
  rename: (fs: Files, from: string, to: string) => fs.rename(from, to),
  copyFile(fs: Files, from: string, to: string) {
    const source = fs.openInode(from, { read: true });
    if (source.type !== 'file') throw new SystemError('EISDIR', from);
    fs.copyFile(source, to, source.mode);
  },
  symlink: (fs: Files, target: string, path: string) => fs.symlink(target, path),
  readlink: (fs: Files, path: string) => fs.readlink(path),
  realpath: (fs: Files, path: string) => fs.stat(path) && fs.realpath(path),
  chmod: (fs: Files, path: string, mode: number) => fs.chmod(path, mode),
  utimes: (fs: Files, path: string, atimeMs: number, mtimeMs: number) => fs.utimes(path, atimeMs, mtimeMs),
  takeForeignChanges,
};

export type FileOperation = keyof typeof FILE_OPERATIONS;
export type FileArguments<Name extends FileOperation> =
  Parameters<(typeof FILE_OPERATIONS)[Name]> extends [Files, ...infer Rest] ? Rest : never;
export type FileResult<Name extends FileOperation> = ReturnType<(typeof FILE_OPERATIONS)[Name]>;

export const changesFiles = (name: FileOperation): boolean => !/^(read|stat|real)/.test(name);

/** The paths that an operation looks at, for which the mounts must be up to date. */
export function pathsOf(name: FileOperation, args: readonly unknown[]): string[] {
  const count = name === 'rename' || name === 'copyFile' ? 2 : 1;
  return args.slice(0, count).flatMap((arg) => (typeof arg === 'string' ? resolvePath('/', arg) : []));
}

/** Gives `ContentPending` if a mounted file's content has not arrived. The caller must then wait and try again. */
export function performFileOperation(
  fs: Files,
  name: FileOperation,
  args: readonly unknown[],
): FileReply<unknown> | ContentPending {
  try {
    const operation = FILE_OPERATIONS[name] as (fs: Files, ...args: readonly unknown[]) => unknown;
    return { value: operation(fs, ...args) };
  } catch (error) {
    if (error instanceof ContentPending) return error;
    const { code, message, path } = asSystemError(error);
    return { code, message, path };
  }
}
