import type { System } from '../../worker/system.ts';
import { constants } from './calls.ts';

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFCHR } = constants;

class Typed {
  readonly #type: number;

  constructor(mode: number) {
    this.#type = mode & S_IFMT;
  }

  isFile(): boolean {
    return this.#type === S_IFREG;
  }

  isDirectory(): boolean {
    return this.#type === S_IFDIR;
  }

  isSymbolicLink(): boolean {
    return this.#type === S_IFLNK;
  }

  isFIFO(): boolean {
    return this.#type === S_IFIFO;
  }

  isCharacterDevice(): boolean {
    return this.#type === S_IFCHR;
  }

  isBlockDevice(): boolean {
    return false;
  }

  isSocket(): boolean {
    return false;
  }
}

export class Stats extends Typed {
  declare readonly mode: number;

  constructor(fields: ReturnType<System['stat']>) {
    super(fields.mode);
    const times = (['atime', 'mtime', 'ctime', 'birthtime'] as const).map((name) => [
      name,
      new Date(fields[`${name}Ms`]),
    ]);
    Object.assign(
      this,
      { dev: 1, ...fields, blksize: 4096, blocks: Math.ceil(fields.size / 4096) * 8 },
      Object.fromEntries(times),
    );
  }
}

export class Dirent extends Typed {
  readonly name: string;
  readonly parentPath: string;
  readonly path: string;

  constructor(name: string, parentPath: string, mode: number) {
    super(mode);
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
  }
}
