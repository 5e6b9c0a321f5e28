import { asSystemError } from '../../fs/errors.ts';
import { ancestorsOf } from '../../fs/paths.ts';
import { defineCommand } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';

export const rmdir = defineCommand({
  name: 'rmdir',
  summary: 'Remove empty directories.',
  usage: '[OPTION]... DIRECTORY...',
  operands: [1],
  options: {
    ignoreFailOnNonEmpty: { help: 'accept a directory that is not empty, and leave it' },
    parents: { short: 'p', help: "remove the path's earlier directories too" },
    verbose: { short: 'v', help: 'name each directory' },
  },
  *run(proc, { ignoreFailOnNonEmpty, parents, verbose }, operands) {
    function remove(path: string, isParent: boolean): boolean {
      if (verbose) proc.stdout.print(`rmdir: removing directory, ${quoteName(path)}\n`);
      try {
        proc.fs.rmdir(path);
        return true;
      } catch (error) {
        const { code, message } = asSystemError(error);
        if (code === 'ENOTEMPTY' && ignoreFailOnNonEmpty) return false;
        proc.fail(`failed to remove ${isParent ? 'directory ' : ''}${quoteName(path)}: ${message}`);
        return false;
      }
    }

    for (const path of operands) {
      if (remove(path, false) && parents) {
        for (const ancestor of ancestorsOf(path).toReversed()) if (!remove(ancestor, true)) break;
      }
      if (proc.due()) yield;
    }
  },
});
