import { asSystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import { CommandError, type Process } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

/** The file that `--reference` names. */
export function statReference(proc: Process, path: string, follow = true): Inode {
  try {
    return proc.fs.stat(path, follow);
  } catch (error) {
    throw new CommandError(`failed to get attributes of ${quoteName(path)}: ${asSystemError(error).message}`);
  }
}
