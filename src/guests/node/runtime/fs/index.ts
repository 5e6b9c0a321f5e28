// `fs` and `fs/promises`.
import { readline } from '../builtins/readline.ts';
import { withMissing } from '../errors.ts';
import { sys } from '../host.ts';
import { withCallback } from '../loop.ts';
import { constants, isPath, pathOf } from './calls.ts';
import { contents } from './contents.ts';
import { names } from './names.ts';
import { Dirent, Stats } from './stats.ts';
import { createReadStream, createWriteStream } from './streams.ts';

type Operation = (...args: never[]) => unknown;

const OPERATIONS: [string, Operation][] = Object.entries({ ...contents, ...names });
const ON_DESCRIPTORS = /^(close|read|write|f[a-z]+)$/;

/** `read` and `write` also hand their buffer to the callback. */
const bufferOf = (args: unknown[]): unknown[] => [args[1]];

const promised =
  (operation: Operation) =>
  (...args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) =>
      withCallback(operation)(...args, (error: unknown, value: unknown) => (error ? reject(error) : resolve(value))),
    );

function handleOf(fd: number) {
  const on =
    (operation: Operation) =>
    (...args: unknown[]) =>
      promised(operation)(fd, ...args);
  return {
    fd,
    close: on(contents.close),
    readFile: on(contents.readFile),
    writeFile: on(contents.writeFile),
    appendFile: on(contents.appendFile),
    stat: on(contents.fstat),
    sync: on(contents.fsync),
    truncate: on(contents.ftruncate),
    read: async (buffer: unknown, ...rest: unknown[]) => ({
      bytesRead: await on(contents.read)(buffer, ...rest),
      buffer,
    }),
    write: async (buffer: unknown, ...rest: unknown[]) => ({
      bytesWritten: await on(contents.write)(buffer, ...rest),
      buffer,
    }),
    readLines: () => readline.createInterface(createReadStream('', { fd })),
  };
}

export const fsPromises = withMissing(
  'fs.promises',
  {
    ...Object.fromEntries(
      OPERATIONS.filter(([name]) => !ON_DESCRIPTORS.test(name)).map(([name, operation]) => [name, promised(operation)]),
    ),
    open: async (...args: unknown[]) => handleOf((await promised(contents.open)(...args)) as number),
    constants,
  },
  'watch opendir chown',
);

export const fs = withMissing(
  'fs',
  {
    ...Object.fromEntries(
      OPERATIONS.flatMap(([name, operation]) => [
        [`${name}Sync`, operation],
        [name, withCallback(operation, name === 'read' || name === 'write' ? bufferOf : undefined)],
      ]),
    ),
    existsSync: (path: unknown): boolean => isPath(path) && sys('typeOf', pathOf(path)) !== undefined,
    createReadStream,
    createWriteStream,
    promises: fsPromises,
    constants,
    Stats,
    Dirent,
  },
  'watch watchFile opendir opendirSync chown chownSync',
);
