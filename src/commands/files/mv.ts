import { asSystemError, SystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import { baseName, withoutTrailingSlashes } from '../../fs/paths.ts';
import { attempt, defineCommand, type Task, UsageError, withContents } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';
import { confirm } from '../shared/confirm.ts';
import { chooseBackup, describeTransfer, isReachable, pairWithTargets, TARGET_OPTIONS } from './targets.ts';

export const mv = defineCommand({
  name: 'mv',
  summary: 'Rename files, or move them into a directory.',
  usage: '[OPTION]... SOURCE... DESTINATION',
  options: {
    force: { short: 'f', group: 'overwrite', help: 'overwrite without asking' },
    interactive: { short: 'i', group: 'overwrite', help: 'ask before overwriting' },
    noClobber: { short: 'n', group: 'overwrite', help: 'never overwrite' },
    stripTrailingSlashes: { help: 'drop slashes from the end of each source' },
    update: { short: 'u', help: 'overwrite only older files' },
    ...TARGET_OPTIONS,
  },
  missing: ['-Z', '--context'],
  *run(proc, flags, operands) {
    const { fs } = proc;
    const backup = chooseBackup(proc, flags);
    if (backup && flags.noClobber) throw new UsageError('options --backup and --no-clobber are mutually exclusive');
    const moved = new Set<Inode>();

    function* move(source: string, target: string): Task {
      const [from, to] = [quoteName(source), quoteName(target)];
      if (
        !attempt(
          proc,
          () => `cannot stat ${from}`,
          () => fs.lstat(source),
        )
      )
        return;
      if (!isReachable(proc, target)) return;
      const inode = fs.lstat(source);
      const existing = fs.find(target, false);
      const isDirectory = inode.type === 'directory';
      let backupName: string | undefined;
      if (existing) {
        if (flags.noClobber) return;
        if (existing === inode || existing === fs.find(source)) return proc.fail(`${from} and ${to} are the same file`);
        if (flags.update && !isDirectory && existing.mtimeMs >= inode.mtimeMs) return;
        if (flags.interactive && !(yield* confirm(proc, `mv: overwrite ${to}? `))) return;
        if (backup) {
          backupName = yield* backup(target);
          if (!backupName) return;
        } else if (isDirectory && existing.type !== 'directory') {
          return proc.fail(`cannot overwrite non-directory ${to} with directory ${from}`);
        } else if (!isDirectory && existing.type === 'directory') {
          return proc.fail(`cannot overwrite directory ${to} with non-directory`);
        } else if (moved.has(existing)) return proc.fail(`will not overwrite just-created ${to} with ${from}`);
      }
      try {
        if (/^\.\.?$/.test(baseName(source))) throw new SystemError('EBUSY');
        yield* withContents(proc, () => fs.rename(source, target));
        moved.add(inode);
        if (flags.verbose) proc.stdout.print(`renamed ${describeTransfer(source, target, backupName)}`);
      } catch (error) {
        const { code, message } = asSystemError(error);
        if (backupName) fs.rename(backupName, target);
        proc.fail(
          `cannot move ${from} to ${code === 'EINVAL' ? `a subdirectory of itself, ${to}` : `${to}: ${message}`}`,
        );
      }
    }

    for (const [source, target] of pairWithTargets(proc, flags, operands)) {
      yield* move(flags.stripTrailingSlashes ? withoutTrailingSlashes(source) : source, target);
      if (proc.due(4)) yield;
    }
  },
});
