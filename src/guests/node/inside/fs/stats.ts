import type { WorkerCalls } from '../../worker/worker-calls.ts';
import { constants } from './calls.ts';

const { S_IFMT, S_IFREG, S_IFDIR, S_IFLNK, S_IFIFO, S_IFCHR } = constants;

/**
 * The key under which a `Dirent` keeps its type. A private field would break packages that copy or subclass these
 * objects.
 */
const MODE = Symbol('mode');

abstract class Typed {
  declare readonly mode: number;
  declare readonly [MODE]: number | undefined;

  isFile(): boolean {
    return typeOf(this) === S_IFREG;
  }

  isDirectory(): boolean {
    return typeOf(this) === S_IFDIR;
  }

  isSymbolicLink(): boolean {
    return typeOf(this) === S_IFLNK;
  }

  isFIFO(): boolean {
    return typeOf(this) === S_IFIFO;
  }

  isCharacterDevice(): boolean {
    return typeOf(this) === S_IFCHR;
  }

  isBlockDevice(): boolean {
    return false;
  }

  isSocket(): boolean {
    return false;
  }
}

const typeOf = (entry: Typed): number => (entry[MODE] ?? Number(entry.mode)) & S_IFMT;

export class Stats extends Typed {
  constructor(fields: ReturnType<WorkerCalls['stat']>, bigint = false) {
    super();
    const numbers = { dev: 1, ...fields, rdev: 0, blksize: 4096, blocks: Math.ceil(fields.size / 4096) * 8 };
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
    super();
    Object.defineProperty(this, MODE, { value: mode });
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
  }
}
