import type { OpenOptions } from '../../../fs/files.ts';
import type { FileFacts } from '../../../fs/inode.ts';
import { TYPE_BITS } from '../../../fs/modes.ts';
import type { CHANGING_PATH_CALLS } from '../../../kernel/syscalls/path-calls.ts';
import type { CallArguments } from '../../../kernel/syscalls/table.ts';
import { encode } from '../../../text/codec.ts';
import type { WriteOptions } from '../../system/guest-file.ts';
import type { GuestProcess } from '../../system/process.ts';
import { restarting, type Steps } from '../../system/steps.ts';

const textDecoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Copies bytes on their way to or from a program. Files share their bytes, and the program may change its buffers. */
export const copyOf = (bytes: Uint8Array): Uint8Array => new Uint8Array(bytes);

const describe = ({ type, mode, ...rest }: FileFacts) => ({ mode: mode | TYPE_BITS[type], ...rest });

/** Runs calls for JavaScript, which never suspends. As in Node, a signal does not interrupt them. */
export const runNow = <Result>({ kernel }: GuestProcess, work: () => Steps<Result>): Result =>
  kernel.now(restarting(work)) as Result;

const bytesOf = (data: string | Uint8Array): Uint8Array =>
  typeof data === 'string' ? encode(data.toWellFormed()) : copyOf(data);

/** Writes text or bytes, and gives how many bytes that was. */
export function writeNow(proc: GuestProcess, fd: number, data: string | Uint8Array, options: WriteOptions): number {
  const bytes = bytesOf(data);
  runNow(proc, () => proc.fds.write(fd, bytes, options));
  return bytes.length;
}

/** Opens a file, hands it to `use`, and closes it. */
function* withFile<Result>(
  { fds }: GuestProcess,
  path: string,
  options: OpenOptions,
  use: (fd: number) => Steps<Result>,
): Steps<Result> {
  const fd = yield* restarting(() => fds.open(path, options));
  try {
    return yield* use(fd);
  } finally {
    yield* fds.close(fd);
  }
}

/** The worker calls that change names, attributes or the state of the process. */
function changingCalls(proc: GuestProcess) {
  const { paths } = proc;
  const changing =
    <Name extends keyof typeof CHANGING_PATH_CALLS>(name: Name) =>
    (...args: CallArguments<Name>): void =>
      runNow(proc, () => paths.change(name, ...args));

  return {
    copyfile: changing('copyFile'),
    mkdir: changing('mkdir'),
    ensureDirectory: changing('ensureDirectory'),
    rmdir: changing('rmdir'),
    unlink: changing('unlink'),
    rm: changing('removeAll'),
    rename: changing('rename'),
    chmod: changing('chmod'),
    chown: (path: string, uid: number, gid: number, follow: boolean): void =>
      changing('chown')(path, uid < 0 ? undefined : uid, gid < 0 ? undefined : gid, follow),
    chdir: changing('chdir'),
    symlink: (target: string, path: string): void => changing('symlink')(path, target),
    link: (from: string, to: string): void => changing('link')(from, to, false),
    utime: (path: string, atimeMs: number, mtimeMs: number, follow = true): void =>
      changing('utimes')(path, [atimeMs, mtimeMs], follow),
    umask(mask: number | null): number {
      const { umask } = paths;
      if (mask !== null) paths.umask = mask;
      return umask;
    },
  };
}

/** The worker calls on files. */
export function fileCalls(proc: GuestProcess) {
  const { fds, paths, kernel } = proc;
  const now = <Result>(work: () => Steps<Result>): Result => runNow(proc, work);
  const find = (path: string, follow: boolean): FileFacts | undefined =>
    kernel.view ? kernel.view.find(path, follow) : now(() => paths.find(path, follow));
  return {
    open: (path: string, options: OpenOptions): number => now(() => fds.open(path, options)),
    close(fd: number): void {
      if (fd > 2) now(() => fds.close(fd));
    },
    read: (fd: number, max: number, position: number | null): Uint8Array =>
      copyOf(now(() => (position === null ? fds.read(fd, max) : fds.get(fd).readAt(fd, position, max)))),
    /** Reads all that is left of a descriptor, or the whole file at a path. */
    readFile(file: string | number, options: OpenOptions, asText: boolean): string | Uint8Array {
      const readAll = (fd: number): Steps<Uint8Array> => fds.readAll(fd);
      const bytes = now(() => (typeof file === 'number' ? readAll(file) : withFile(proc, file, options, readAll)));
      return asText ? textDecoder.decode(bytes) : copyOf(bytes);
    },
    writeFile(path: string, options: OpenOptions, data: string | Uint8Array): void {
      const write = (fd: number): Steps => restarting(() => fds.write(fd, bytesOf(data)));
      now(() => kernel.inOneBatch(withFile(proc, path, options, write)));
    },
    writeTo: (fd: number, position: number | null, data: string | Uint8Array): number =>
      writeNow(proc, fd, data, { position: position ?? undefined }),
    resize: (fd: number, size: number): void => now(() => fds.resize(fd, size)),
    fsync: (fd: number): void => now(() => fds.confirmWrites(fd)),
    stat: (path: string, follow: boolean) => describe(now(() => paths.stat(path, follow))),
    fstat: (fd: number) => describe(now(() => fds.get(fd).stat(fd))),
    /**
     * As `stat`, but gives `undefined` where that would fail. Tools look for many missing files, and errors are slow.
     */
    find(path: string, follow: boolean) {
      const facts = find(path, follow);
      return facts && describe(facts);
    },
    typeOf: (path: string): FileFacts['type'] | undefined => find(path, true)?.type,
    /** Whether a read may have to wait. */
    mayWait: (fd: number): boolean =>
      fds.find(fd)?.type === 'fifo' || fds.find(fd)?.isSocket === true || proc.isTerminal(fd),
    pathOfDescriptor: (fd: number): string => fds.pathAt(fd),
    /** Changes whenever any file may have. */
    filesVersion: (): number => proc.cache.generation,
    access: (path: string, rights: number): void => now(() => paths.access(path, rights)),
    scandir: (path: string) => now(() => paths.list(path)).map(([name, { type }]) => [name, TYPE_BITS[type]] as const),
    realpath: (path: string): string => now(() => paths.ask('realpath', path)),
    readlink: (path: string): string => now(() => paths.readlink(path)),
    cwd: (): string => now(() => paths.getcwd()),
    statDisk: () => now(() => paths.ask('statDisk')),
    ...changingCalls(proc),
  };
}
