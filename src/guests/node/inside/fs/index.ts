// `fs` and `fs/promises`.
import { Buffer } from '../builtins/buffer.ts';
import { readline } from '../builtins/readline.ts';
import { withMissing } from '../errors.ts';
import { withCallback } from '../loop.ts';
import { sys } from '../natives.ts';
import { constants, isPath, type PathLike, pathOf } from './calls.ts';
import { contents, readLater } from './contents.ts';
import { Dir } from './directory.ts';
import { names } from './names.ts';
import { Dirent, Stats } from './stats.ts';
import { createReadStream, createWriteStream, ReadStream, WriteStream } from './streams.ts';
import { unwatchFile, watch, watchAsIterator, watchFile } from './watch.ts';

type Operation = (...args: never[]) => unknown;

const PROMISIFIED = Symbol.for('nodejs.util.promisify.custom');
const ON_DESCRIPTORS = /^(close|readv?|writev?|f[a-z]+)$/;

const atDescriptor =
  (operation: (path: string, ...rest: never[]) => void) =>
  (fd: number, ...rest: never[]): void =>
    operation(sys('pathOfDescriptor', fd), ...rest);

const OPERATIONS: Readonly<Record<string, Operation>> = {
  ...contents,
  ...names,
  fchmod: atDescriptor(names.chmod),
  fchown: atDescriptor(names.chown),
  futimes: atDescriptor(names.utimes),
  opendir: (target: PathLike, options?: object) => new Dir(target, options),
};

const promised =
  (operation: Operation) =>
  (...args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) =>
      withCallback(operation)(...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value))),
    );

/** The callback form of an operation that hands its buffer back, and the promise that `util.promisify` makes of that. */
function withBuffer(call: (...args: never[]) => void, countName: string, bufferName = 'buffer') {
  const promise = (...args: unknown[]): Promise<object> =>
    new Promise((resolve, reject) => {
      const settle = (error: unknown, count: number, buffer: unknown): void =>
        error ? reject(error) : resolve({ [countName]: count, [bufferName]: buffer });
      call(...([...args, settle] as never[]));
    });
  return Object.assign(call, { [PROMISIFIED]: promise });
}

const handingBack = (operation: Operation) => withCallback(operation, (args) => [args[1]]);

const WITH_BUFFERS = {
  read: withBuffer(readLater, 'bytesRead'),
  write: withBuffer(handingBack(contents.write), 'bytesWritten'),
  readv: withBuffer(handingBack(contents.readv), 'bytesRead', 'buffers'),
  writev: withBuffer(handingBack(contents.writev), 'bytesWritten', 'buffers'),
};

/** The methods of a `FileHandle`, by the operation that each stands for. */
const HANDLE_METHODS = {
  readFile: 'readFile',
  appendFile: 'appendFile',
  stat: 'fstat',
  sync: 'fsync',
  datasync: 'fdatasync',
  truncate: 'ftruncate',
  chmod: 'fchmod',
  chown: 'fchown',
  utimes: 'futimes',
};

function handleOf(fd: number) {
  const calls = [
    ...Object.entries(HANDLE_METHODS).map(([name, operation]) => [name, promised(OPERATIONS[operation])] as const),
    ...Object.entries(WITH_BUFFERS).map(([name, call]) => [name, call[PROMISIFIED]] as const),
    ['writeFile', writeFile] as const,
  ];
  /** A stream closes the descriptor itself. */
  const streaming =
    <Stream extends NodeJS.EventEmitter>(create: (path: string, options: object) => Stream) =>
    (options?: object): Stream =>
      create('', { ...options, fd }).once('close', () => {
        handle.fd = -1;
      });
  async function close(): Promise<void> {
    const open = handle.fd;
    handle.fd = -1;
    if (open >= 0) await promised(contents.close)(open);
  }
  const handle = {
    fd,
    close,
    [Symbol.asyncDispose]: close,
    ...Object.fromEntries(
      calls.map(([name, call]) => [
        name,
        (...args: unknown[]): unknown => Reflect.apply(call, undefined, [handle.fd, ...args]),
      ]),
    ),
    createReadStream: streaming(createReadStream),
    createWriteStream: streaming(createWriteStream),
    readLines: (options?: object) => readline.createInterface(streaming(createReadStream)(options)),
  };
  return handle;
}

const descriptorIn = (file: unknown): unknown =>
  isPath(file) || typeof file !== 'object' ? file : (file as { fd: number } | null)?.fd;

/** `fs.promises.writeFile`, which unlike the other forms also takes an iterable of chunks. */
async function writeFile(file: unknown, data: unknown, options?: unknown): Promise<unknown> {
  const isInPieces =
    typeof data === 'object' &&
    data &&
    !ArrayBuffer.isView(data) &&
    (Symbol.asyncIterator in data || Symbol.iterator in data);
  const pieces: Uint8Array[] = [];
  if (isInPieces) for await (const piece of data as AsyncIterable<string | Uint8Array>) pieces.push(Buffer.from(piece));
  return promised(contents.writeFile)(descriptorIn(file), isInPieces ? Buffer.concat(pieces) : data, options);
}

export const fsPromises = {
  ...Object.fromEntries(
    Object.entries(OPERATIONS).flatMap(([name, operation]) =>
      ON_DESCRIPTORS.test(name) ? [] : [[name, promised(operation)]],
    ),
  ),
  open: async (...args: unknown[]) => handleOf((await promised(contents.open)(...args)) as number),
  readFile: (file: unknown, options?: unknown) => promised(contents.readFile)(descriptorIn(file), options),
  writeFile,
  watch: watchAsIterator,
  constants,
};

const existsSync = (path: unknown): boolean =>
  isPath(path) && !String(path).includes('\0') && sys('typeOf', pathOf(path)) !== undefined;

const exists = (path: unknown, callback: (found: boolean) => void): void =>
  withCallback(existsSync)(path, (_error: unknown, found: boolean) => callback(found));

const { F_OK, R_OK, W_OK, X_OK } = constants;

export const fs = withMissing(
  'fs',
  {
    ...Object.fromEntries(
      Object.entries(OPERATIONS).flatMap(([name, operation]) => [
        [`${name}Sync`, operation],
        [name, withCallback(operation)],
      ]),
    ),
    ...WITH_BUFFERS,
    close: (fd: number, callback: unknown = () => {}): void => withCallback(contents.close)(fd, callback),
    realpath: Object.assign(withCallback(names.realpath), { native: withCallback(names.realpath) }),
    exists: Object.assign(exists, { [PROMISIFIED]: async (path: unknown) => existsSync(path) }),
    existsSync,
    createReadStream,
    createWriteStream,
    watch,
    watchFile,
    unwatchFile,
    promises: fsPromises,
    constants,
    F_OK,
    R_OK,
    W_OK,
    X_OK,
    Stats,
    Dirent,
    Dir,
    ReadStream,
    WriteStream,
  },
  'openAsBlob',
);
