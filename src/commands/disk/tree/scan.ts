import { type Inode, whyUnlistable } from '../../../fs/inode.ts';
import { joinPath } from '../../../fs/paths.ts';
import { call, LimitError, type Process, type Task, withContents } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { IgnoreFiles } from '../../shared/ignore-files.ts';
import type { TreeFlags } from './options.ts';

export interface TreeNode {
  readonly name: string;
  readonly path: string;
  readonly inode: Inode;
  /** The inode, or what it points to. */
  readonly target: Inode | undefined;
  size: number;
  children?: TreeNode[];
  /** Why a directory's entries are not shown. */
  remark?: string;
}

export const isDirectory = ({ target }: TreeNode): boolean => target?.type === 'directory';

export function branchAt(proc: Process, name: string, path: string, inode: Inode): TreeNode {
  return { name, path, inode, target: inode.type === 'symlink' ? proc.fs.find(path) : inode, size: inode.size };
}

/** Fills in all that is to be shown below a root. */
export function* scan(proc: Process, flags: TreeFlags, root: TreeNode): Task {
  const entered = new Set<Inode>();

  const matcher = (patterns: string[]): ((branch: TreeNode) => boolean) => {
    const parts = patterns.flatMap((pattern) => pattern.split('|'));
    const matches = (part: string, text: string): boolean =>
      compileGlob(part, { ignoreCase: flags.ignoreCase }).matches(text);
    return (branch) =>
      parts.some((part) =>
        part.endsWith('/')
          ? isDirectory(branch) && matches(part.slice(0, -1), branch.name)
          : matches(part, part.includes('/') ? branch.path : branch.name),
      );
  };
  const isIgnored = matcher(flags.ignore);
  const isWanted = matcher(flags.pattern);

  const isEntered = (branch: TreeNode): boolean =>
    isDirectory(branch) && (flags.follow || branch.inode === branch.target);

  function* fill(branch: TreeNode, depth: number, above?: IgnoreFiles): Task {
    const { target, path } = branch;
    if (depth > proc.limits.callDepth) throw new LimitError(proc.limits, 'callDepth');
    if (target?.type === 'directory' && target.fault?.code === 'EIO') proc.fail(`${path}: ${target.fault.message}`);
    if (target?.type !== 'directory' || whyUnlistable(target)) branch.remark = 'error opening dir';
    else if (branch.inode !== target && entered.has(target)) branch.remark = 'recursive, not followed';
    else {
      entered.add(target);
      const takesAll = flags.pattern.length === 0 || (flags.matchdirs && isWanted(branch));
      const ignoreFiles = flags.gitignore
        ? yield* withContents(proc, () => new IgnoreFiles(proc.fs, path, above))
        : undefined;
      let children = target
        .names()
        .filter((name) => flags.all || name[0] !== '.')
        .map((name) => branchAt(proc, name, joinPath(path, name), target.entries.get(name) as Inode))
        .filter((child) => !isIgnored(child) && (isDirectory(child) || !flags.directoriesOnly))
        .filter((child) => !ignoreFiles?.ignores(child.path, isDirectory(child)))
        .filter((child) => takesAll || isEntered(child) || isWanted(child));
      if (flags.filelimit > 0 && children.length > flags.filelimit) {
        branch.remark = `${children.length} entries exceeds filelimit, not opening dir`;
        return;
      }
      for (const child of children) {
        if (isEntered(child) && depth < flags.level) yield* call(fill(child, depth + 1, ignoreFiles));
        if (proc.due()) yield;
      }
      if (flags.prune && !flags.directoriesOnly) {
        children = children.filter(
          (child) => !isDirectory(child) || child.children?.length || (flags.matchdirs && isWanted(child)),
        );
      }
      if (flags.du) for (const child of children) branch.size += child.size;
      branch.children = sort(children, flags);
    }
  }

  yield* fill(root, 1);
}

const withLongNumbers = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'));

const ORDERS: Record<string, (a: TreeNode, b: TreeNode) => number> = {
  name: () => 0,
  version: (a, b) => compareText(withLongNumbers(a.name), withLongNumbers(b.name)),
  size: (a, b) => b.size - a.size,
  mtime: (a, b) => Math.floor(a.inode.mtimeMs / 1000) - Math.floor(b.inode.mtimeMs / 1000),
  ctime: (a, b) => Math.floor(a.inode.ctimeMs / 1000) - Math.floor(b.inode.ctimeMs / 1000),
};

function orderOf(flags: TreeFlags): string {
  if (flags.byVersion) return 'version';
  if (flags.byTime) return 'mtime';
  return flags.byChange ? 'ctime' : (flags.sort ?? 'name');
}

function sort(branches: TreeNode[], flags: TreeFlags): TreeNode[] {
  if (flags.unsorted) return branches;
  branches.sort(ORDERS[orderOf(flags)]);
  if (flags.reverse) branches.reverse();
  if (!flags.dirsfirst && !flags.filesfirst) return branches;
  const directories = branches.filter(isDirectory);
  const files = branches.filter((branch) => !isDirectory(branch));
  return flags.dirsfirst ? [...directories, ...files] : [...files, ...directories];
}
