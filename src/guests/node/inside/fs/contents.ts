// The functions of `fs` that read and write, each under its name without `Sync`.
import type { OpenOptions } from '../../../../fs/files.ts';
import { asBuffer, Buffer, bytesOf } from '../builtins/buffer.ts';
import { checkType } from '../errors.ts';
import { withCallback } from '../loop.ts';
import { sys } from '../natives.ts';
import { startOperation } from '../operations.ts';
import { attempt, attemptOnFile, type PathLike, parseFlags, parseMode, systemError } from './calls.ts';
import { Stats } from './stats.ts';

interface FileOptions {
  readonly encoding?: BufferEncoding | null;
  readonly flag?: string;
  readonly mode?: number | string;
}

type Options = FileOptions | BufferEncoding | null | undefined;
type Data = string | ArrayBufferView;

export const optionsOf = <Given extends FileOptions>(
  options: Given | BufferEncoding | null | undefined,
): Partial<Given> => (typeof options === 'string' ? { encoding: options } : (options ?? {})) as Partial<Given>;

const isUtf8 = (encoding: unknown): boolean => encoding === 'utf8' || encoding === 'utf-8';

const openOptions = (flags?: string | number | null, mode?: string | number | null): OpenOptions => ({
  ...parseFlags(flags ?? 'r'),
  mode: parseMode(mode ?? 0o666),
});

const FOR_READING = { read: true };

const open = (path: PathLike, flags?: string | number | null, mode?: string | number | null): number =>
  attempt('open', [path], (file) => sys('open', file, openOptions(flags, mode)));

const close = (fd: number): void => attempt('close', [], () => sys('close', fd));

function readFile(file: PathLike | number, options?: Options): string | Buffer {
  const { encoding, flag } = optionsOf(options);
  const read = (source: string | number): string | Uint8Array =>
    sys('readFile', source, flag === undefined ? FOR_READING : openOptions(flag), isUtf8(encoding));
  const content = typeof file === 'number' ? attempt('read', [], () => read(file)) : attemptOnFile('read', file, read);
  if (typeof content === 'string') return content;
  return encoding ? asBuffer(content).toString(encoding) : asBuffer(content);
}

/** UTF-8 stays text, which the worker encodes faster. */
const payloadOf = (data: Data, encoding: BufferEncoding | null | undefined): string | Uint8Array =>
  typeof data === 'string' && isUtf8(encoding ?? 'utf8') ? data : bytesOf(data, encoding ?? undefined);

function put(
  fd: number,
  data: Data,
  encoding: BufferEncoding | null | undefined,
  position: number | null = null,
): number {
  return attempt('write', [], () => sys('writeTo', fd, position, payloadOf(data, encoding)));
}

const writeWith =
  (defaultFlag: string) =>
  (file: PathLike | number, data: Data, options?: Options): void => {
    const { encoding, mode, flag = defaultFlag } = optionsOf(options);
    checkType(
      typeof data === 'string' || ArrayBuffer.isView(data),
      'data',
      'string or an instance of Buffer, TypedArray, or DataView',
      data,
    );
    if (typeof file === 'number') put(file, data, encoding);
    else
      attemptOnFile('write', file, (path) =>
        sys('writeFile', path, openOptions(flag, mode), payloadOf(data, encoding)),
      );
  };

interface Span {
  readonly offset?: number;
  readonly length?: number;
  readonly position?: number | null;
}

/** Reads `(offset, length, position)`, or an object with those names. */
function spanOf(buffer: ArrayBufferView, [first, ...rest]: unknown[]): [Uint8Array, number | null] {
  const { offset, length, position } = (
    typeof first === 'object' && first ? first : { offset: first, length: rest[0], position: rest[1] }
  ) as Span;
  const bytes = bytesOf(buffer).subarray(offset ?? 0);
  return [bytes.subarray(0, length ?? undefined), Number(position ?? -1) < 0 ? null : Number(position)];
}

const fsync = (fd: number): void => attempt('fsync', [], () => sys('fsync', fd));
const ftruncate = (fd: number, size = 0): void => attempt('ftruncate', [], () => sys('resize', fd, size));

export const contents = {
  open,
  close,
  readFile,
  writeFile: writeWith('w'),
  appendFile: writeWith('a'),
  read(fd: number, buffer: ArrayBufferView, ...rest: unknown[]): number {
    const [room, position] = spanOf(buffer, rest);
    const bytes = attempt('read', [], () => sys('read', fd, room.length, position));
    room.set(bytes);
    return bytes.length;
  },
  write(fd: number, data: Data, ...rest: unknown[]): number {
    if (typeof data === 'string')
      return put(fd, data, rest[1] as BufferEncoding, typeof rest[0] === 'number' ? rest[0] : null);
    const [bytes, position] = spanOf(data, rest);
    return put(fd, bytes, undefined, position);
  },
  readv(fd: number, buffers: readonly ArrayBufferView[], position?: number | null): number {
    let total = 0;
    for (const buffer of buffers)
      total += contents.read(fd, buffer, { position: typeof position === 'number' ? position + total : null });
    return total;
  },
  writev: (fd: number, buffers: readonly ArrayBufferView[], position?: number | null): number =>
    put(fd, Buffer.concat(buffers.map((buffer) => bytesOf(buffer))), undefined, position),
  fstat: (fd: number, options?: { bigint?: boolean }): Stats =>
    attempt('fstat', [], () => new Stats(sys('fstat', fd), options?.bigint)),
  fsync,
  fdatasync: fsync,
  ftruncate,
  truncate(file: PathLike | number, size?: number): void {
    const fd = typeof file === 'number' ? file : open(file, 'r+');
    try {
      ftruncate(fd, size);
    } finally {
      if (fd !== file) close(fd);
    }
  },
};

/** `fs.read`. On a pipe or a terminal, the program goes on while it waits. */
export function readLater(fd: number, ...args: unknown[]): void {
  const callback = args.pop() as (error: Error | null, count: number, buffer: ArrayBufferView) => void;
  const buffer = ArrayBuffer.isView(args[0])
    ? (args.shift() as ArrayBufferView)
    : ((args[0] as { buffer?: ArrayBufferView })?.buffer ?? Buffer.alloc(16_384));
  const [room] = spanOf(buffer, args);
  if (!sys('mayWait', fd) || room.length === 0) {
    withCallback(contents.read, () => [buffer])(fd, buffer, ...args, callback);
    return;
  }
  startOperation('read', [fd, room.length], (error, bytes) => {
    if (!error) room.set(bytes);
    callback(error ? systemError(error.code ?? 'EIO', error.message, 'read', []) : null, bytes?.length ?? 0, buffer);
  });
}
