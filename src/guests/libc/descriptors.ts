import { SystemError } from '../../fs/errors.ts';
import type { Files, OpenOptions } from '../../fs/files.ts';
import { pathOfDirectory } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { Device, DRIVERS } from '../../kernel/devices.ts';
import { OpenDirectory, OpenFile, RegularFile, type Terminal } from '../../kernel/open-file.ts';
import type { Session } from '../worker/session.ts';

const MAX_DESCRIPTORS = 1024;
const AT_CWD = -100;
const STANDARD_NAMES = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];

export class StandardStream extends OpenFile {
  readonly fd: 0 | 1 | 2;
  readonly #session: Session<unknown>;

  constructor(session: Session<unknown>, fd: 0 | 1 | 2) {
    super();
    this.#session = session;
    this.fd = fd;
  }

  override get terminal(): Terminal | undefined {
    return this.#session.terminals[this.fd] ? { columns: 80, rows: 24, echo: true, byLine: true } : undefined;
  }

  override read(max: number): Uint8Array | null {
    return this.fd === 0 ? this.#session.readStdin(max) : super.read(max);
  }

  override write(bytes: Uint8Array): void {
    if (this.fd === 0) super.write(bytes);
    else this.#session.write(this.fd, bytes);
  }
}

/** Files that the worker keeps for a program, such as its library. They hide the sandbox's below `path`. */
export interface Mount {
  readonly path: string;
  readonly fs: Files;
}

/** A C program's open files, and where its paths lead. */
export class Descriptors {
  readonly #fs: Files;
  readonly #mount: Mount | undefined;
  readonly #files: (OpenFile | undefined)[];

  constructor(session: Session<unknown>, mount?: Mount) {
    this.#fs = session.fs;
    this.#mount = mount;
    this.#files = ([0, 1, 2] as const).map((fd) => new StandardStream(session, fd).retain());
  }

  find(fd: number): OpenFile | undefined {
    return this.#files[fd];
  }

  get(fd: number): OpenFile {
    const file = this.#files[fd];
    if (!file) throw new SystemError('EBADF');
    return file;
  }

  add(file: OpenFile, lowest = 0): number {
    let fd = lowest;
    while (this.#files[fd]) fd++;
    return this.set(fd, file);
  }

  set(fd: number, file: OpenFile): number {
    if (fd < 0 || fd >= MAX_DESCRIPTORS) throw new SystemError('EMFILE');
    file.retain();
    this.#files[fd]?.release();
    this.#files[fd] = file;
    return fd;
  }

  close(fd: number): void {
    this.get(fd).release();
    this.#files[fd] = undefined;
  }

  closeAll(): void {
    for (const file of this.#files.splice(0)) file?.release();
  }

  /** The tree that a path belongs to, and the path as that tree takes it. */
  locate(path: string, directory = AT_CWD): readonly [Files, string] {
    const mount = this.#mount;
    if (directory === AT_CWD || path.startsWith('/')) {
      return [mount && `${path}/`.startsWith(`${mount.path}/`) ? mount.fs : this.#fs, path];
    }
    const { inode } = this.get(directory);
    if (inode.type !== 'directory') throw new SystemError('ENOTDIR');
    return this.locate(joinPath(pathOfDirectory(inode), path));
  }

  /** The descriptor that a path such as /dev/stdin stands for. */
  named(path: string): number | undefined {
    const fd = path.startsWith('/dev/fd/') ? Number(path.slice(8)) : STANDARD_NAMES.indexOf(path);
    return fd >= 0 ? fd : undefined;
  }

  /** Gives nothing for a FIFO or a descriptor of the shell's, which only the engine can open. */
  open(fs: Files, path: string, options: OpenOptions): OpenFile | undefined {
    const fd = this.named(path);
    if (fd !== undefined) return fd <= 2 ? this.get(fd) : undefined;
    const inode = fs.openInode(path, options);
    if (inode.type === 'file') return new RegularFile(fs.tree, inode, options);
    if (inode.type === 'directory') return new OpenDirectory(inode);
    if (inode.type !== 'device') return undefined;
    const driver = DRIVERS.get(inode.links[0].name);
    if (!driver) throw new SystemError('ENXIO');
    return new Device(inode, driver);
  }
}
