// What all of `fs` shares: paths, flags, and errors as Node words them.
import type { OpenOptions } from '../../../../fs/files.ts';
import { type CodedError, checkType, codedError } from '../errors.ts';
import { fileURLToPath, URL } from '../standards/url.ts';

export type PathLike = string | URL | Uint8Array;

export const constants = {
  F_OK: 0,
  R_OK: 4,
  W_OK: 2,
  X_OK: 1,
  COPYFILE_EXCL: 1,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 64,
  O_EXCL: 128,
  O_TRUNC: 512,
  O_APPEND: 1024,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o040000,
  S_IFLNK: 0o120000,
  S_IFIFO: 0o010000,
  S_IFCHR: 0o020000,
};

/** The number of each error, and libuv's text where it is not the C library's. */
const ERRORS: Readonly<Record<string, readonly [number, string?]>> = {
  EPERM: [1],
  ENOENT: [2],
  EBADF: [9],
  EACCES: [13],
  ENOTDIR: [20],
  EINVAL: [22],
  ENOSPC: [28],
  ENOTEMPTY: [39],
  EEXIST: [17, 'file already exists'],
  EISDIR: [21, 'illegal operation on a directory'],
  ELOOP: [40, 'too many symbolic links encountered'],
};

export const isPath = (path: unknown): path is PathLike =>
  typeof path === 'string' || path instanceof Uint8Array || path instanceof URL;

export function pathOf(path: unknown): string {
  checkType(isPath(path), 'path', 'string or an instance of Buffer or URL', path);
  return path instanceof URL ? fileURLToPath(path) : String(path);
}

export function systemError(
  code: string,
  reason: string,
  syscall: string,
  [path, dest]: readonly string[],
): CodedError {
  const [number = 0, text = reason.replace(/^./, (first) => first.toLowerCase())] = ERRORS[code] ?? [];
  const error = new Error(
    `${code}: ${text}, ${syscall}${path === undefined ? '' : ` '${path}'`}${dest === undefined ? '' : ` -> '${dest}'`}`,
  );
  return Object.assign(
    error,
    { errno: -number, code, syscall },
    path !== undefined && { path },
    dest !== undefined && { dest },
  );
}

/** Runs system calls on some paths, under the name that their failure is to have. */
export function attempt<Value>(syscall: string, given: readonly unknown[], call: (...paths: string[]) => Value): Value {
  const paths = given.map(pathOf);
  try {
    return call(...paths);
  } catch (error) {
    const { code, message } = error as CodedError;
    throw code && !code.startsWith('ERR_') && !('errno' in (error as object))
      ? systemError(code, message, syscall, paths)
      : error;
  }
}

export function parseFlags(flags: string | number): OpenOptions {
  if (typeof flags === 'number') {
    const has = (flag: number): boolean => (flags & flag) !== 0;
    const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
    return {
      read: !has(O_WRONLY),
      write: has(O_WRONLY | O_RDWR),
      create: has(O_CREAT),
      exclusive: has(O_EXCL),
      truncate: has(O_TRUNC),
      append: has(O_APPEND),
    };
  }
  if (!/^[rwa][xs]?\+?$/.test(flags))
    throw codedError('ERR_INVALID_ARG_VALUE', `The argument 'flags' is invalid. Received '${flags}'`, TypeError);
  const [kind] = flags;
  const both = flags.endsWith('+');
  return {
    read: kind === 'r' || both,
    write: kind !== 'r' || both,
    create: kind !== 'r',
    exclusive: flags.includes('x'),
    truncate: kind === 'w',
    append: kind === 'a',
  };
}

export const parseMode = (mode: string | number): number =>
  typeof mode === 'string' ? Number.parseInt(mode, 8) : mode;
