import { permits, READ, WRITE } from '../../fs/inode.ts';
import { describeType } from '../../fs/modes.ts';
import { baseName } from '../../fs/paths.ts';
import { removeVisited, type Visit, walk } from '../../fs/walk.ts';
import { attempt, defineCommand, type Process, type Task, UsageError } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';
import { plural } from '../../text/sizes.ts';
import { confirm } from '../shared/confirm.ts';

export const rm = defineCommand({
  name: 'rm',
  summary: 'Remove files and directories.',
  usage: '[OPTION]... FILE...',
  options: {
    force: { short: 'f', group: 'ask', help: 'never ask, and accept files that do not exist' },
    askAlways: { short: 'i', long: false, group: 'ask', help: 'ask about each file' },
    askOnce: { short: 'I', long: false, group: 'ask', help: 'ask once, with -r or more than three files' },
    interactive: {
      value: 'WHEN',
      implied: 'always',
      choices: ['never', 'no', 'none', 'once', 'always', 'yes'],
      help: 'when to ask',
    },
    oneFileSystem: { help: 'there is one file system, so this changes nothing' },
    noPreserveRoot: { group: 'root', help: 'allow removing /' },
    preserveRoot: { value: 'all', implied: 'all', group: 'root', help: 'refuse to remove /, as by default' },
    recursive: { short: 'rR', help: 'remove directories with all they hold' },
    dir: { short: 'd', help: 'remove empty directories' },
    verbose: { short: 'v', help: 'name each file removed' },
  },
  *run(proc, { force, askAlways, askOnce, interactive, noPreserveRoot, recursive, dir, verbose }, operands) {
    const { fs } = proc;
    if (operands.length === 0 && !force) throw new UsageError('missing operand');
    if ((askOnce || interactive === 'once') && (recursive || operands.length > 3)) {
      const what = `${plural(operands.length, 'argument')}${recursive ? ' recursively' : ''}`;
      if (!(yield* confirm(proc, `rm: remove ${what}? `))) return;
    }
    const asksAll = askAlways || interactive === 'always' || interactive === 'yes';
    const asksProtected = !force && !interactive?.startsWith('n') && proc.fds.find(0)?.terminal !== undefined;
    const removal: Removal = { force, recursive, verbose, asksAll, asks: asksAll || asksProtected };

    for (const path of operands) {
      const inode = fs.find(path, false);
      if (inode?.type === 'directory' && !recursive && !dir)
        proc.fail(`cannot remove ${quoteName(path)}: Is a directory`);
      else if (inode && /^\.\.?$/.test(baseName(path))) {
        proc.fail(`refusing to remove '.' or '..' directory: skipping ${quoteName(path)}`);
      } else if (inode === fs.root && recursive && !noPreserveRoot) {
        proc.fail(
          `it is dangerous to operate recursively on ${quoteName(path)}${path === '/' ? '' : " (same as '/')"}`,
        );
        proc.warn('use --no-preserve-root to override this failsafe');
      } else yield* removeTree(proc, removal, path);
    }
  },
});

interface Removal {
  readonly force: boolean;
  readonly recursive: boolean;
  readonly verbose: boolean;
  /** Ask about every file. */
  readonly asksAll: boolean;
  /** Ask at least about write-protected files. */
  readonly asks: boolean;
}

function* approve(proc: Process, { asksAll }: Removal, { path, inode }: Visit, verb: string): Task<boolean> {
  const isProtected = !permits(inode, WRITE);
  if (!asksAll && !isProtected) return true;
  const kind = (isProtected ? 'write-protected ' : '') + describeType(inode);
  return yield* confirm(proc, `rm: ${verb} ${kind} ${quoteName(path)}? `);
}

function remove(proc: Process, { verbose }: Removal, visit: Visit): boolean {
  const { path, inode } = visit;
  const what = (): string => `cannot remove ${quoteName(path)}`;
  if (!attempt(proc, what, () => removeVisited(proc.fs, visit))) return false;
  if (verbose) proc.stdout.print(`removed ${inode.type === 'directory' ? 'directory ' : ''}${quoteName(path)}\n`);
  return true;
}

function* removeTree(proc: Process, removal: Removal, root: string): Task {
  const { force, recursive, asks } = removal;
  /** Directories that cannot become empty. The reason has been reported, so removing them is not tried. */
  const kept = new Set<Visit>();
  let directory: Visit | undefined;
  const visits = walk(proc.fs, root, {
    onError(path, { code, message }) {
      if (force && (code === 'ENOENT' || code === 'ENOTDIR')) return;
      proc.fail(`cannot remove ${quoteName(path)}: ${message}`);
      if (directory) kept.add(directory);
    },
  });
  for (const visit of visits) {
    const { inode, parent } = visit;
    const enters = recursive && inode.type === 'directory' && !visit.leaving;
    let isGone = false;
    if (enters && (inode.fault || inode.entries.size > 0 || (permits(inode, READ) && !asks))) {
      visit.skip = asks && !(yield* approve(proc, removal, visit, 'descend into'));
      directory = visit.skip ? parent : visit;
      isGone = !visit.skip;
    } else {
      visit.skip = true;
      directory = parent;
      const mayRemove = !kept.has(visit) && (!asks || (yield* approve(proc, removal, visit, 'remove')));
      isGone = mayRemove && remove(proc, removal, visit);
    }
    if (!isGone && parent) kept.add(parent);
    if (proc.due(2)) yield;
  }
}
