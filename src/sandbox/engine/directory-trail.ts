import { pathOfDirectory } from '../../fs/inode.ts';
import { changeDirectory } from '../../shell/builtins/directories.ts';
import type { ShellState } from '../../shell/state/shell.ts';

const MAX_DIRECTORIES = 100;

/** Where a lasting shell has been, so that it can go back when an undo takes its directory away. */
export class DirectoryTrail {
  /** Set when the host has put files back. The shell moves before its next turn, never in the middle of one. */
  needsCheck = false;
  #directories: string[] = [];

  /** Call before each turn. Gives the directory that is gone, if the shell had to leave one. */
  settle(sh: ShellState): string | undefined {
    const { directory } = sh;
    const { fs } = sh.proc;
    this.#directories = [...this.#directories.filter((one) => one !== directory), directory].slice(-MAX_DIRECTORIES);
    if (!this.needsCheck) return undefined;
    this.needsCheck = false;
    const atSamePath = fs.find(directory);
    if (atSamePath?.type === 'directory') {
      fs.cwd = atSamePath;
      return undefined;
    }
    const earlier = this.#directories.findLast((one) => fs.isDirectory(`${one}/.`)) ?? '/';
    changeDirectory(sh, fs.cwd.removed ? earlier : pathOfDirectory(fs.cwd));
    return directory;
  }
}
