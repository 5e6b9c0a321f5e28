import { SystemError } from '../../fs/errors.ts';
import { dirName } from '../../fs/paths.ts';
import { FOR_READING } from '../../kernel/open.ts';
import type { GuestProcess } from '../system/process.ts';
import type { Steps } from '../system/steps.ts';

/** A program looks for the directories that it was given from this descriptor on. */
export const ROOT_FD = 3;

/**
 * The one directory that a WASI program is given. WASI has no working directory, so the program's C library hands over
 * `a/b` and `/a/b` in the same form. A path is therefore looked for in the process's directory and in the root.
 */
export class WasiRoot {
  readonly #proc: GuestProcess;
  readonly #topNames: readonly string[];
  readonly #isInRoot: boolean;

  private constructor(proc: GuestProcess, topNames: readonly string[], isInRoot: boolean) {
    this.#proc = proc;
    this.#topNames = topNames;
    this.#isInRoot = isInRoot;
  }

  static *open(proc: GuestProcess): Steps<WasiRoot> {
    const { fds, paths } = proc;
    const fd = yield* fds.open('/', FOR_READING);
    fds.duplicateTo(fd, ROOT_FD);
    if (fd !== ROOT_FD) yield* fds.close(fd);
    const names = (yield* paths.list('/')).map(([name]) => name);
    return new WasiRoot(proc, names, (yield* paths.getcwd()) === '/');
  }

  /**
   * Turns a path from the program into the sandbox's. For a change, throws EINVAL if both readings are equally likely.
   */
  *resolve(directory: number, path: string, purpose: 'look' | 'change'): Steps<string> {
    if (directory !== ROOT_FD) return this.#proc.fds.pathAt(directory, path);
    if (this.#isInRoot || !this.#topNames.includes(path.split('/', 1)[0])) return path || '.';
    const [here, inRoot] = [yield* this.#depthFound(path), yield* this.#depthFound(`/${path}`)];
    if (here === inRoot && purpose === 'change')
      throw new SystemError(
        'EINVAL',
        path,
        'WASI does not say whether this path is absolute, and both forms are possible here',
      );
    return inRoot > here ? `/${path}` : path;
  }

  /** How many of the path's leading names exist. */
  *#depthFound(path: string): Steps<number> {
    let found = path;
    while (found !== dirName(found) && !(yield* this.#proc.paths.find(found, false))) found = dirName(found);
    return found.split('/').filter((name) => name !== '' && name !== '.').length;
  }
}
