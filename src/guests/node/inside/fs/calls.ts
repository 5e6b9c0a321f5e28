// What all of `fs` shares: paths, flags, and errors as Node words them.
import * as polyfillConstants from 'unenv/node/internal/fs/constants';
import type { OpenOptions } from '../../../../fs/files.ts';
import { type CodedError, checkType, codedError, SYSTEM_ERRORS } from '../errors.ts';
import { fileURLToPath } from '../file-urls.ts';

export type PathLike = string | URL | Uint8Array;

export const constants = { ...polyfillConstants };

export const isPath = (path: unknown): path is PathLike =>
  typeof path === 'string' || path instanceof Uint8Array || path instanceof URL;

export function pathOf(path: unknown): string {
  checkType(isPath(path), 'path', 'string or an instance of Buffer or URL', path);
  const text = path instanceof URL ? fileURLToPath(path) : String(path);
  if (!text.includes('\0')) return text;
  const message = `The argument 'path' must be a string, Uint8Array, or URL without null bytes. Received ${JSON.stringify(text)}`;
  throw codedError('ERR_INVALID_ARG_VALUE', message, TypeError);
}

export function systemError(
  code: string,
  reason: string,
  syscall: string,
  [path, dest]: readonly string[],
): CodedError {
  const [number = 0, text = reason.replace(/^./, (first) => first.toLowerCase())] = SYSTEM_ERRORS[code] ?? [];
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

/** Gives a failed system call the name and the paths that Node would. Other errors stay as they are. */
function reworded(error: unknown, syscall: string, paths: readonly string[]): unknown {
  const { code, message } = error as CodedError;
  const isBare = code && !code.startsWith('ERR_') && !('errno' in (error as object));
  return isBare ? systemError(code, message, syscall, paths) : error;
}

/** Runs `call` on some paths. If it fails, throws Node's form of the error, which names `syscall` and the paths. */
export function attempt<Value>(syscall: string, given: readonly unknown[], call: (...paths: string[]) => Value): Value {
  const paths = given.map(pathOf);
  try {
    return call(...paths);
  } catch (error) {
    throw reworded(error, syscall, paths);
  }
}

/** The errors that come from reading or writing a file, and not from opening it. */
const ERRORS_AFTER_OPEN = { read: ['EISDIR', 'EBADF', 'EIO'], write: ['ENOSPC', 'EBADF', 'EIO', 'EPIPE'] };

/** As `attempt`, for one call that opens a file and then reads or writes it. */
export function attemptOnFile<Value>(syscall: 'read' | 'write', given: unknown, call: (path: string) => Value): Value {
  const path = pathOf(given);
  try {
    return call(path);
  } catch (error) {
    const wasOpened = ERRORS_AFTER_OPEN[syscall].includes((error as CodedError).code ?? '');
    throw wasOpened ? reworded(error, syscall, []) : reworded(error, 'open', [path]);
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

export function parseMode(mode: string | number): number {
  const number = typeof mode === 'string' ? Number.parseInt(mode, 8) : mode;
  checkType(Number.isInteger(number), 'mode', 'number or an octal string', mode);
  return number;
}
