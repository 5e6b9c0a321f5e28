// What chmod, chown and chgrp share: their options, and the way through the operands.
import { asSystemError } from '../../fs/errors.ts';
import { type Following, type Visit, walk } from '../../fs/walk.ts';
import { type OptionValues, type Process, type Task, UsageError } from '../../kernel/index.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';

export const CHANGE_OPTIONS = {
  changes: { short: 'c', group: 'report', help: 'name each file that changes' },
  silent: { short: 'f', long: ['silent', 'quiet'], help: 'print no errors about files' },
  verbose: { short: 'v', group: 'report', help: 'name each file' },
  noPreserveRoot: { group: 'root', help: 'allow -R on /, as by default' },
  preserveRoot: { group: 'root', help: 'refuse -R on /' },
  reference: { value: 'FILE', help: 'make the files like this one' },
  recursive: { short: 'R', help: 'change all that directories hold too' },
} as const;

type ChangeFlags = OptionValues<typeof CHANGE_OPTIONS>;

/** Removes the mode or owner from the front of the operands. With `--reference` there is none, and this returns ''. */
export function takeSetting({ reference }: ChangeFlags, operands: string[]): string {
  const setting = reference === undefined ? operands.shift() : '';
  if (operands.length > 0) return setting ?? '';
  throw new UsageError(setting ? `missing operand after ${quoteArgument(setting)}` : 'missing operand');
}

/** Calls `change` for each file. `what` names the changed attribute in messages, such as `permissions`. */
export function* changeEach(
  proc: Process,
  flags: ChangeFlags,
  operands: string[],
  { what, follow }: { what: string; follow: Following },
  change: (visit: Visit) => void,
): Task {
  function fail(message: string): void {
    if (!flags.silent) proc.warn(message);
    proc.failed = true;
  }

  for (const root of operands) {
    if (flags.recursive && flags.preserveRoot && proc.fs.find(root) === proc.fs.root) {
      proc.fail(`it is dangerous to operate recursively on ${quoteName(root)}`);
      continue;
    }
    const visits = walk(proc.fs, root, {
      follow,
      onError: (path, { message }, listing) =>
        fail(`cannot ${listing ? 'read directory' : 'access'} ${quoteName(path)}: ${message}`),
    });
    for (const visit of visits) {
      visit.skip = !flags.recursive;
      try {
        if (visit.inode.type === 'symlink' && visit.depth === 0 && follow !== 'none') {
          fail(`cannot operate on dangling symlink ${quoteName(root)}`);
        } else if (!visit.leaving) change(visit);
      } catch (error) {
        fail(`changing ${what} of ${quoteName(visit.path)}: ${asSystemError(error).message}`);
      }
      if (proc.due(2)) yield;
    }
  }
}
