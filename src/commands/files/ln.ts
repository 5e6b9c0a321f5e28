import { asSystemError } from '../../fs/errors.ts';
import { baseName, dirName, relativePath } from '../../fs/paths.ts';
import { attempt, CommandError, defineCommand, loadFile, type Task } from '../../kernel/index.ts';
import { quoteIfNeeded, quoteName } from '../../text/quote.ts';
import { canonicalize } from '../shared/canonical.ts';
import { confirm } from '../shared/confirm.ts';
import { chooseBackup, pairWithTargets, TARGET_OPTIONS } from './targets.ts';

export const ln = defineCommand({
  name: 'ln',
  summary: 'Make links: hard ones by default.',
  usage: '[OPTION]... TARGET... [LINK]',
  options: {
    force: { short: 'f', group: 'overwrite', help: 'replace a file that is in the way' },
    interactive: { short: 'i', group: 'overwrite', help: 'ask before replacing' },
    logical: { short: 'L', group: 'follow', help: 'link to what a symbolic link points to' },
    noDereference: { short: 'n', help: 'take a LINK that points to a directory as a plain name' },
    physical: { short: 'P', group: 'follow', help: 'link to a symbolic link itself' },
    relative: { short: 'r', help: 'with -s, write the way from the link to its target' },
    symbolic: { short: 's', help: 'make symbolic links' },
    ...TARGET_OPTIONS,
  },
  missing: ['-d', '-F', '--directory'],
  *run(proc, flags, operands) {
    const { fs } = proc;
    const { symbolic, logical, relative } = flags;
    if (relative && !symbolic) throw new CommandError('cannot do --relative without --symbolic');
    const backup = chooseBackup(proc, flags);
    const entryOf = (path: string): string => `${canonicalize(fs, dirName(path), 'none')}/${baseName(path)}`;

    function* makeLink(source: string, path: string): Task {
      if (!symbolic) {
        if (
          !attempt(
            proc,
            () => `failed to access ${quoteName(source)}`,
            () => fs.stat(source, logical),
          )
        )
          return;
        if (fs.stat(source, logical).type === 'directory')
          return proc.fail(`${quoteIfNeeded(source)}: hard link not allowed for directory`);
        yield* loadFile(proc, source);
      }
      const text = relative
        ? relativePath(canonicalize(fs, dirName(path), 'none'), canonicalize(fs, source, 'none'))
        : source;
      const existing = fs.find(path, false);
      let backupName: string | undefined;
      if (existing && (flags.force || flags.interactive || backup)) {
        if (existing.type === 'directory') return proc.fail(`${quoteIfNeeded(path)}: cannot overwrite directory`);
        if (
          existing === fs.find(source, symbolic || logical) &&
          (existing.nlink === 1 || entryOf(source) === entryOf(path))
        ) {
          return proc.fail(`${quoteName(source)} and ${quoteName(path)} are the same file`);
        }
        if (flags.interactive && !(yield* confirm(proc, `ln: replace ${quoteName(path)}? `))) return;
        backupName = backup && (yield* backup(path));
        if (backup && !backupName) return;
      }
      const link = `${quoteName(path)} ${symbolic ? '->' : '=>'} ${quoteName(text)}`;
      try {
        if (existing && !backup && text !== '' && (flags.force || flags.interactive)) fs.unlink(path);
        if (symbolic) fs.symlink(text, path);
        else fs.link(source, path, logical);
        if (flags.verbose) proc.stdout.print(`${backupName ? `${quoteName(backupName)} ~ ` : ''}${link}\n`);
      } catch (error) {
        const { code, message } = asSystemError(error);
        const namesBoth = symbolic ? text === '' : code !== 'EEXIST';
        proc.fail(
          `failed to create ${symbolic ? 'symbolic' : 'hard'} link ${namesBoth ? link : quoteName(path)}: ${message}`,
        );
      }
    }

    const intoHere = operands.length === 1 && flags.targetDirectory === undefined && !flags.noTargetDirectory;
    const pairs = pairWithTargets(proc, flags, intoHere ? [...operands, '.'] : operands, {
      follow: !flags.noDereference,
    });
    for (const [source, path] of pairs) {
      yield* makeLink(source, path);
      if (proc.due(4)) yield;
    }
  },
});
