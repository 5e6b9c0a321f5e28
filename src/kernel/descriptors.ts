import { SystemError } from '../fs/errors.ts';
import type { OpenFile } from './open-file.ts';

export const MAX_DESCRIPTORS = 1024;

/** One process's table from numbers to open files. */
export class Descriptors {
  #files: (OpenFile | undefined)[];

  constructor(inherited?: Descriptors) {
    this.#files = inherited ? inherited.#files.slice() : [];
    for (let fd = 0; fd < this.#files.length; fd++) this.#files[fd]?.retain();
  }

  find(fd: number): OpenFile | undefined {
    return this.#files[fd];
  }

  get(fd: number): OpenFile {
    const file = this.#files[fd];
    if (!file) throw new SystemError('EBADF', String(fd));
    return file;
  }

  entries(): (readonly [fd: number, file: OpenFile])[] {
    return this.#files.flatMap((file, fd) => (file ? [[fd, file] as const] : []));
  }

  /** Points `fd` at a file, or closes it. */
  set(fd: number, file: OpenFile | undefined): void {
    if (fd >= MAX_DESCRIPTORS) throw new SystemError('EBADF', String(fd));
    const previous = this.#files[fd];
    this.#files[fd] = file?.retain();
    previous?.release();
  }

  firstFree(from: number): number {
    let fd = from;
    while (this.#files[fd]) fd++;
    if (fd >= MAX_DESCRIPTORS) throw new SystemError('EMFILE');
    return fd;
  }

  /** Points every descriptor of one file at another. */
  replace(previous: OpenFile, file: OpenFile): void {
    this.#files.forEach((held, fd) => {
      if (held === previous) this.set(fd, file);
    });
  }

  closeAll(): void {
    const files = this.#files;
    this.#files = [];
    for (let fd = 0; fd < files.length; fd++) files[fd]?.release();
  }
}
