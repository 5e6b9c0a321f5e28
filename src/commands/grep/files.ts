// Which files grep reads.
import { asSystemError } from '../../fs/errors.ts';
import type { Inode } from '../../fs/inode.ts';
import { joinPath } from '../../fs/paths.ts';
import { call, type GivenOption, type Process, type Task } from '../../kernel/index.ts';
import { compileGlob, type Glob } from '../../text/glob/index.ts';
import { splitLines } from '../../text/lines.ts';
import type { Flags, options } from './options.ts';

/** `isAlone` says that the file is the only operand. Gives `true` to end the whole search. */
export type Visit = (path: string, isAlone: boolean) => Task<boolean>;

export const isRecursive = (flags: Flags): boolean =>
  flags.recursive || flags.dereferenceRecursive || flags.directories === 'recurse';

export function* readLinesOf(proc: Process, path: string): Task<string[]> {
  const input = yield* proc.open(path);
  const lines = splitLines(yield* input.readAllText());
  input.close();
  return lines;
}

export function reportUnreadable(proc: Process, { noMessages }: Flags, name: string, error: unknown): void {
  const { message } = asSystemError(error);
  if (noMessages) proc.failed = true;
  else proc.fail(`${name}: ${message}`);
}

/** An operand counts by any tail that starts at a name. */
function matchesTail(glob: Glob, path: string): boolean {
  for (let at = 0; !glob.matches(path.slice(at)); ) {
    at = path.indexOf('/', at) + 1;
    if (at === 0) return false;
  }
  return true;
}

export function* visitFiles(
  proc: Process,
  flags: Flags,
  given: GivenOption<typeof options>[],
  operands: string[],
  visit: Visit,
): Task {
  const rules: { glob: Glob; includes: boolean }[] = [];
  for (const { key, value } of given) {
    if (key === 'include' || key === 'exclude') rules.push({ glob: compileGlob(value), includes: key === 'include' });
    if (key !== 'excludeFrom') continue;
    for (const line of yield* readLinesOf(proc, value)) rules.push({ glob: compileGlob(line), includes: false });
  }
  const skippedDirectories = flags.excludeDir.map((glob) => compileGlob(glob.replace(/(?<=[^/])\/+$/, '')));
  const ancestors = new Set<Inode>();

  /** The last rule that matches decides; where none does, the first says whether the rest is wanted. */
  const wantsFile = (name: string): boolean =>
    rules.findLast(({ glob }) => matchesTail(glob, name))?.includes ?? !rules[0]?.includes;

  function* enter(path: string, name: string, isOperand: boolean): Task<boolean> {
    let names: readonly string[];
    let inode: Inode;
    try {
      inode = proc.fs.stat(path || '.', isOperand || flags.dereferenceRecursive);
      if (inode.type !== 'directory') {
        const devices = flags.devices ?? (isOperand || flags.dereferenceRecursive ? 'read' : 'skip');
        const isReadable = inode.type === 'file' || (inode.type !== 'symlink' && devices === 'read');
        return isReadable && wantsFile(name) && (yield* visit(path, isOperand && operands.length === 1));
      }
      if (flags.directories === 'skip') return false;
      if (path !== '' && skippedDirectories.some((glob) => matchesTail(glob, name))) return false;
      if (!isRecursive(flags)) return yield* visit(path, operands.length === 1);
      names = proc.fs.readdir(path || '.');
    } catch (error) {
      if (isOperand || wantsFile(name)) reportUnreadable(proc, flags, path || '.', error);
      return false;
    }
    if (ancestors.has(inode)) {
      if (!flags.noMessages) proc.warn(`${path}: warning: recursive directory loop`);
      return false;
    }
    ancestors.add(inode);
    for (const child of names) {
      const childPath = path === '' ? child : joinPath(path.replace(/\/+$/, '/'), child);
      if (yield* call(enter(childPath === '-' ? './-' : childPath, child, false))) return true;
      if (proc.due()) yield;
    }
    ancestors.delete(inode);
    return false;
  }

  // The empty path stands for a working directory that nobody named, whose files show without `./`.
  if (operands.length === 0) yield* isRecursive(flags) ? enter('', '', true) : visit('-', true);
  for (const path of operands) {
    if (yield* path === '-' || path === '' ? visit(path, operands.length === 1) : enter(path, path, true)) return;
  }
}
