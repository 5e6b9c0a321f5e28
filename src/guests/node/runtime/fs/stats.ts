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

  constructor(fields: ReturnType<System['stat']>, bigint = false) {
    super(fields.mode);
    const numbers = { dev: 1, ...fields, blksize: 4096, blocks: Math.ceil(fields.size / 4096) * 8 };
    for (const [name, value] of Object.entries(numbers))
      Reflect.set(this, name, bigint ? BigInt(Math.floor(value)) : value);
    for (const name of ['atime', 'mtime', 'ctime', 'birthtime'] as const) {
      const ms = fields[`${name}Ms`];
      Reflect.set(this, name, new Date(ms));
      if (bigint) Reflect.set(this, `${name}Ns`, BigInt(Math.round(ms * 1000)) * 1000n);
    }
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
