// Which files grep reads.
import { asSystemError } from '../../fs/errors.ts';
import { withoutTrailingSlashes } from '../../fs/paths.ts';
import { walk } from '../../fs/walk.ts';
import type { GivenOption, Process, Task } from '../../kernel/index.ts';
import { compileGlob, type Glob, GlobList } from '../../text/glob/index.ts';
import { tailsOf } from '../shared/name-lists.ts';
import { readLinesOf } from '../shared/pattern-files.ts';
import type { GrepFlags, options } from './options.ts';

/** Searches one file. `isAlone` says that it is the only operand. Returns `true` to end the whole search. */
export type FileVisitor = (path: string, isAlone: boolean) => Task<boolean>;

const isRecursive = (flags: GrepFlags): boolean =>
  flags.recursive || flags.dereferenceRecursive || flags.directories === 'recurse';

export function reportUnreadable(proc: Process, { noMessages }: GrepFlags, name: string, error: unknown): void {
  const { message } = asSystemError(error);
  if (noMessages) proc.failed = true;
  else proc.fail(`${name}: ${message}`);
}

export function* visitFiles(
  proc: Process,
  flags: GrepFlags,
  given: GivenOption<typeof options>[],
  operands: string[],
  visit: FileVisitor,
): Task {
  const rules: { glob: Glob; includes: boolean }[] = [];
  for (const { key, value } of given) {
    if (key === 'include' || key === 'exclude') rules.push({ glob: compileGlob(value), includes: key === 'include' });
    if (key !== 'excludeFrom') continue;
    for (const line of yield* readLinesOf(proc, value)) rules.push({ glob: compileGlob(line), includes: false });
  }
  const globs = new GlobList(rules.map(({ glob }) => glob));
  const skippedDirectories = new GlobList(flags.excludeDir.map((glob) => compileGlob(withoutTrailingSlashes(glob))));

  /** The last rule that matches decides. If none does, the file is wanted unless the first rule is an --include. */
  function wantsFile(name: string): boolean {
    if (rules.length === 0) return true;
    const last = tailsOf(name)
      .flatMap((tail) => globs.matching(tail))
      .reduce((a, b) => Math.max(a, b), -1);
    return last < 0 ? !rules[0].includes : rules[last].includes;
  }

  /** `hidden` is the length of a prefix, such as `./`, that is left off each printed path. */
  function* visitTree(root: string, hidden: number): Task<boolean> {
    const visits = walk(proc.fs, root, {
      follow: flags.dereferenceRecursive ? 'all' : 'operands',
      onError: (path, error) => reportUnreadable(proc, flags, path.slice(hidden) || root, error),
      onLoop: (path) => flags.noMessages || proc.warn(`${path.slice(hidden)}: warning: recursive directory loop`),
    });
    for (const entry of visits) {
      if (proc.due(globs.cost)) yield;
      const { type } = entry.inode;
      const isOperand = entry.depth === 0;
      const name = isOperand ? root : entry.name;
      if (type === 'directory') {
        const isExcluded = !(isOperand && hidden > 0) && tailsOf(name).some((tail) => skippedDirectories.matches(tail));
        entry.skip = isExcluded || !isRecursive(flags);
        if (isExcluded || isRecursive(flags) || flags.directories === 'skip') continue;
      } else {
        const reachesAll = isOperand || flags.dereferenceRecursive;
        const readsDevices = flags.devices ? flags.devices === 'read' : reachesAll;
        if (!(type === 'file' || (type === 'symlink' ? reachesAll : readsDevices)) || !wantsFile(name)) continue;
      }
      const path = entry.path === './-' ? entry.path : entry.path.slice(hidden);
      if (yield* visit(path, isOperand && operands.length === 1)) return true;
    }
    return false;
  }

  if (operands.length === 0) yield* isRecursive(flags) ? visitTree('.', './'.length) : visit('-', true);
  for (const path of operands) {
    if (yield* path === '-' ? visit(path, operands.length === 1) : visitTree(path.replace(/\/+$/, '/'), 0)) return;
  }
}
