import { ancestorsOf, joinPath, withoutTrailingSlashes } from '../../fs/paths.ts';
import { copyTimes } from '../../fs/times.ts';
import type { Following } from '../../fs/walk.ts';
import { attempt, defineCommand, matchChoice, type Process, UsageError } from '../../kernel/index.ts';
import { quoteName } from '../../text/quote.ts';
import { Copier, type CopySettings } from './copier.ts';
import { chooseBackup, pairWithTargets, TARGET_OPTIONS } from './targets.ts';

const USUAL = ['mode', 'timestamps', 'ownership'];
const ATTRIBUTES = [...USUAL, 'links', 'context', 'xattr'];

const attributesFor = (option: string) => (text: string) =>
  text
    .split(',')
    .map((name) => matchChoice(name, [...ATTRIBUTES, 'all'], option))
    .flatMap((name) => (name === 'all' ? ATTRIBUTES : name));

export const cp = defineCommand({
  name: 'cp',
  summary: 'Copy files and directories.',
  usage: '[OPTION]... SOURCE... DESTINATION',
  options: {
    archive: { short: 'a', help: 'copy trees and keep everything: the same as -dR --preserve=all' },
    attributesOnly: { help: 'copy no content' },
    copyContents: { help: 'read FIFOs and devices even with -R' },
    keepLinks: { short: 'd', long: false, help: 'the same as -P --preserve=links' },
    force: { short: 'f', help: 'remove a destination that cannot be written' },
    interactive: { short: 'i', group: 'overwrite', help: 'ask before overwriting' },
    followOperands: { short: 'H', long: false, help: 'follow the symbolic links among the operands' },
    link: { short: 'l', help: 'make hard links instead of copies' },
    dereference: { short: 'L', help: 'follow all symbolic links' },
    noClobber: { short: 'n', group: 'overwrite', help: 'never overwrite' },
    noDereference: { short: 'P', help: 'copy symbolic links as links' },
    preserveUsual: { short: 'p', long: false, help: 'keep the mode and times' },
    preserve: {
      value: 'LIST',
      implied: USUAL.join(),
      parse: attributesFor('--preserve'),
      help: 'keep these: mode, timestamps, ownership, links or all',
    },
    noPreserve: { value: 'LIST', parse: attributesFor('--no-preserve'), help: 'do not keep these' },
    parents: { help: "repeat each source's whole path below the destination" },
    recursive: { short: 'Rr', help: 'copy directories with all they hold' },
    reflink: {
      value: 'WHEN',
      implied: 'always',
      choices: ['auto', 'always', 'never'],
      help: 'copies always share content until one changes',
    },
    removeDestination: { help: 'remove a file that is in the way first' },
    sparse: {
      value: 'WHEN',
      choices: ['never', 'auto', 'always'],
      help: 'files have no holes, so this changes nothing',
    },
    stripTrailingSlashes: { help: 'drop slashes from the end of each source' },
    symbolicLink: { short: 's', help: 'make symbolic links instead of copies' },
    update: { short: 'u', help: 'overwrite only older files' },
    oneFileSystem: { short: 'x', help: 'there is one file system, so this changes nothing' },
    ...TARGET_OPTIONS,
  },
  missing: ['-Z', '--context'],
  *run(proc, flags, operands, given) {
    const recursive = flags.recursive || flags.archive;
    const preserve = new Set<string>();
    const keep = (names: readonly string[]): void => {
      for (const name of names) preserve.add(name);
    };
    let follow: Following = recursive && !flags.link ? 'none' : 'all';
    for (const { key, value } of given) {
      if (key === 'archive' || key === 'keepLinks' || key === 'noDereference') follow = 'none';
      else if (key === 'dereference' || key === 'followOperands') follow = key === 'dereference' ? 'all' : 'operands';
      if (key === 'keepLinks') preserve.add('links');
      if (key === 'archive') keep(ATTRIBUTES);
      if (key === 'preserveUsual') keep(USUAL);
      if (key === 'preserve') keep(value);
      for (const name of key === 'noPreserve' ? value : []) preserve.delete(name);
    }
    if (flags.link && flags.symbolicLink) throw new UsageError('cannot make both hard and symbolic links');
    const backup = chooseBackup(proc, flags);
    if (backup && flags.noClobber) throw new UsageError('options --backup and --no-clobber are mutually exclusive');
    const copier = new Copier(proc, {
      follow,
      recursive,
      method: methodOf(flags),
      readsSpecials: !recursive || flags.copyContents,
      preserve,
      defaultMode: flags.noPreserve?.includes('mode'),
      overwrite: overwritingOf(flags),
      onlyOlder: flags.update,
      remove: removalOf(flags),
      backup,
      verbose: flags.verbose,
    });

    const nameOf = flags.parents ? (path: string) => withoutTrailingSlashes(path).replace(/^\/+/, '') : undefined;
    const pairs = pairWithTargets(proc, flags, operands, { nameOf });
    const directory = flags.targetDirectory ?? operands[operands.length - 1];
    if (flags.parents && !proc.fs.isDirectory(directory)) {
      throw new UsageError('with --parents, the destination must be a directory');
    }
    for (const [source, target] of pairs) {
      const made = flags.parents ? makeParents(proc, source, directory, flags.verbose) : [];
      yield* copier.copy(flags.stripTrailingSlashes ? withoutTrailingSlashes(source) : source, target);
      for (const [from, to] of made) {
        if (preserve.has('timestamps')) copyTimes(proc.fs, proc.fs.stat(from), to);
        if (preserve.has('mode')) proc.fs.chmod(to, proc.fs.stat(from).mode);
      }
    }
  },
});

function methodOf(flags: { link: boolean; symbolicLink: boolean; attributesOnly: boolean }): CopySettings['method'] {
  if (flags.link) return 'link';
  if (flags.symbolicLink) return 'symlink';
  return flags.attributesOnly ? 'attributes' : 'content';
}

function overwritingOf(flags: { noClobber: boolean; interactive: boolean }): CopySettings['overwrite'] {
  if (flags.noClobber) return 'never';
  return flags.interactive ? 'ask' : 'always';
}

function removalOf(flags: { removeDestination: boolean; force: boolean }): CopySettings['remove'] {
  if (flags.removeDestination) return 'always';
  return flags.force ? 'unwritable' : undefined;
}

/** Makes the directories of a source's path below `directory`, and gives each with its original. */
function makeParents(proc: Process, source: string, directory: string, verbose: boolean): [string, string][] {
  const { fs } = proc;
  return ancestorsOf(source).flatMap((from): [string, string][] => {
    const to = joinPath(directory, from.replace(/^\/+/, ''));
    if (!fs.isDirectory(from) || fs.isDirectory(to)) return [];
    const make = (): unknown => fs.mkdir(to, fs.stat(from).mode | 0o700);
    if (!attempt(proc, () => `cannot make directory ${quoteName(to)}`, make)) return [];
    if (verbose) proc.stdout.print(`${from} -> ${to}\n`);
    return [[from, to]];
  });
}
