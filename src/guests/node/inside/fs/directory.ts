// `fs.opendir`.
import { withCallback } from '../loop.ts';
import { type PathLike, pathOf } from './calls.ts';
import { names } from './names.ts';
import type { Dirent } from './stats.ts';

export class Dir {
  readonly path: string;
  readonly #entries: Iterator<Dirent, undefined>;

  constructor(target: PathLike, options?: { recursive?: boolean }) {
    this.path = pathOf(target);
    this.#entries = (names.readdir(target, { ...options, withFileTypes: true }) as Dirent[]).values();
  }

  readSync(): Dirent | null {
    return this.#entries.next().value ?? null;
  }

  read(callback?: unknown): unknown {
    return callback ? withCallback(() => this.readSync())(callback) : Promise.resolve(this.readSync());
  }

  /** All entries were read at the start, so nothing is open. */
  closeSync(): void {}

  close(callback?: unknown): unknown {
    return callback ? withCallback(this.closeSync)(callback) : Promise.resolve();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    for (let entry = this.readSync(); entry; entry = this.readSync()) yield entry;
  }
}
