import type { Inode } from '../../fs/inode.ts';
import { ancestorsOf, dirName } from '../../fs/paths.ts';
import { attempt, CommandError, defineCommand, UsageError } from '../../kernel/index.ts';
import { equalBytes } from '../../text/bytes.ts';
import { quoteArgument, quoteName } from '../../text/quote.ts';
import { findOwner, readMode } from '../shared/ownership.ts';
import { Copier } from './copier.ts';
import { chooseBackup, pairWithTargets, TARGET_OPTIONS } from './targets.ts';

const ownerOf = (kind: string) => (text: string) => {
  const id = findOwner(text);
  if (id === undefined) throw new CommandError(`invalid ${kind} ${quoteName(text)}`);
  return id;
};

export const install = defineCommand({
  name: 'install',
  summary: 'Copy files and set their mode, or make directories.',
  usage: '[OPTION]... SOURCE... DESTINATION',
  options: {
    copy: { short: 'c', long: false, help: 'files are always copied, so this changes nothing' },
    compare: { short: 'C', help: 'leave a destination alone that has the same content and mode' },
    directory: { short: 'd', help: 'make the operands as directories, with their parents' },
    makeParents: { short: 'D', long: false, help: "make the destination's missing parents" },
    group: { short: 'g', value: 'GROUP', parse: ownerOf('group'), help: 'set the group' },
    mode: { short: 'm', value: 'MODE', parse: readMode, help: 'set this mode instead of 755' },
    owner: { short: 'o', value: 'OWNER', parse: ownerOf('user'), help: 'set the owner' },
    preserveTimestamps: { short: 'p', help: "keep the source's times" },
    ...TARGET_OPTIONS,
  },
  missing: ['-s', '--strip-program', '--preserve-context', '-Z', '--context'],
  *run(proc, flags, operands) {
    const { fs } = proc;
    const mode = flags.mode?.(0, flags.directory, 0) ?? 0o755;

    function setAttributes(path: string): void {
      if (flags.owner !== undefined || flags.group !== undefined) {
        attempt(
          proc,
          () => `cannot change ownership of ${quoteName(path)}`,
          () => fs.chown(path, flags.owner, flags.group),
        );
      }
      attempt(
        proc,
        () => `cannot change permissions of ${quoteName(path)}`,
        () => fs.chmod(path, mode),
      );
    }

    function makeDirectory(path: string): void {
      fs.mkdir(path);
      fs.chmod(path, 0o755);
      if (flags.verbose) proc.stdout.print(`install: creating directory ${quoteName(path)}\n`);
    }

    const makeAll = (whole: string): boolean =>
      [...ancestorsOf(whole), whole].every(
        (path) =>
          fs.isDirectory(path) ||
          attempt(
            proc,
            () => `cannot create directory ${quoteArgument(path)}`,
            () => makeDirectory(path),
          ),
      );

    if (operands.length === 0) throw new UsageError('missing file operand');
    if (flags.directory) {
      for (const path of operands) if (makeAll(path)) setAttributes(path);
      return;
    }
    const parent = flags.targetDirectory ?? (operands.length === 2 ? dirName(operands[1]) : '.');
    if (flags.makeParents && !makeAll(parent)) return;
    const copier = new Copier(proc, {
      follow: 'all',
      readsSpecials: true,
      preserve: new Set(flags.preserveTimestamps ? ['timestamps'] : []),
      remove: 'always',
      backup: chooseBackup(proc, flags),
      verbose: flags.verbose,
    });
    for (const [source, target] of pairWithTargets(proc, flags, operands)) {
      if (flags.compare && isInstalled(fs.find(source), fs.find(target, false), mode)) continue;
      if (yield* copier.copy(source, target)) setAttributes(target);
    }
  },
});

const isInstalled = (source: Inode | undefined, target: Inode | undefined, mode: number): boolean =>
  source?.type === 'file' &&
  target?.type === 'file' &&
  target.mode === mode &&
  !source.content.unread?.mayWait &&
  !target.content.unread?.mayWait &&
  equalBytes(source.content.bytes(), target.content.bytes());
