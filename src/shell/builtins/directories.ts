import { SystemError } from '../../fs/errors.ts';
import { pathOfDirectory } from '../../fs/inode.ts';
import { joinPath, resolvePath } from '../../fs/paths.ts';
import { abbreviateHome } from '../expand/tildes.ts';
import { getText } from '../state/read.ts';
import type { ShellState } from '../state/shell.ts';
import { store } from '../state/write.ts';
import { BuiltinError, type BuiltinFlags, BuiltinUsage, defineBuiltin, printLines, withoutDashes } from './define.ts';

/** The path with `..` taken by name rather than through symbolic links, where that leads to a directory. */
function logicalPath(sh: ShellState, path: string): string | undefined {
  let reached = path.startsWith('/') ? '/' : sh.directory;
  for (const name of path.split('/')) {
    if (name === '..' && !sh.proc.fs.isDirectory(reached)) return undefined;
    reached = resolvePath(reached, name);
  }
  return sh.proc.fs.isDirectory(reached) ? reached : undefined;
}

export function changeDirectory(sh: ShellState, path: string, physical = sh.options.physical): void {
  const { fs } = sh.proc;
  const logical = physical ? undefined : logicalPath(sh, path);
  try {
    fs.chdir(logical ?? (path || '.'));
  } catch (error) {
    throw error instanceof SystemError ? new SystemError(error.code, path) : error;
  }
  store(sh, 'OLDPWD', undefined, getText(sh, 'PWD') ?? sh.directory);
  sh.directory = logical ?? pathOfDirectory(fs.cwd);
  store(sh, 'PWD', undefined, sh.directory);
}

function isPhysical(sh: ShellState, flags: BuiltinFlags): boolean {
  const last = [...flags.keys()].findLast((letter) => letter === 'L' || letter === 'P');
  return last ? last === 'P' : sh.options.physical;
}

export const cd = defineBuiltin({
  name: 'cd',
  usage: '[-L|[-P [-e]] [-@]] [dir]',
  summary: 'Change the working directory.',
  flags: 'LPe',
  run(sh, [operand, extra], flags) {
    if (extra !== undefined) throw new BuiltinError('too many arguments');
    const variable = operand === undefined ? 'HOME' : operand === '-' ? 'OLDPWD' : undefined;
    const path = variable ? getText(sh, variable) : operand;
    if (path === undefined) throw new BuiltinError(`${variable} not set`);
    const searched = variable || /^(\/|\.\.?(\/|$))/.test(path) ? [] : (getText(sh, 'CDPATH')?.split(':') ?? []);
    const base = searched.find((directory) => sh.proc.fs.isDirectory(joinPath(directory || '.', path)));
    const named = sh.options.cdable_vars && !base && !sh.proc.fs.find(path) ? getText(sh, path) : undefined;
    changeDirectory(sh, named ?? (base ? joinPath(base, path) : path), isPhysical(sh, flags));
    return printLines(sh, base || named || operand === '-' ? [sh.directory] : []);
  },
});

export const pwd = defineBuiltin({
  name: 'pwd',
  usage: '[-LP]',
  summary: 'Print the working directory.',
  flags: 'LP',
  run(sh, _operands, flags) {
    const physical = isPhysical(sh, flags) || (sh.mode === 'program' && !flags.has('L'));
    return printLines(sh, [physical ? sh.proc.fs.getcwd() : sh.directory]);
  },
});

const stackOf = (sh: ShellState): string[] => [sh.directory, ...sh.directoryStack];
const printStack = (sh: ShellState): number =>
  printLines(sh, [
    stackOf(sh)
      .map((path) => abbreviateHome(sh, path))
      .join(' '),
  ]);

/** The index that `+N` or `-N` names. */
function stackIndex(sh: ShellState, text: string): number {
  if (!/^[-+]\d+$/.test(text)) throw new BuiltinUsage(`${text}: invalid ${/^[-+]/.test(text) ? 'number' : 'argument'}`);
  const { length } = sh.directoryStack;
  const count = Number(text.slice(1));
  if (count > length)
    throw new BuiltinError(length > 0 ? `${text}: directory stack index out of range` : 'directory stack empty');
  return text[0] === '+' ? count : length - count;
}

export const dirs = defineBuiltin({
  name: 'dirs',
  usage: '[-clpv] [+N] [-N]',
  summary: 'Show or clear the directory stack.',
  run(sh, args) {
    const picked = args.filter((arg) => !/^-[clpv-]$/.test(arg)).map((arg) => stackIndex(sh, arg));
    if (args.includes('-c')) {
      sh.setDirectoryStack([]);
      return 0;
    }
    const entries = stackOf(sh).map(
      (path, i) =>
        (args.includes('-v') ? `${String(i).padStart(2)}  ` : '') +
        (args.includes('-l') ? path : abbreviateHome(sh, path)),
    );
    const shown = picked.length > 0 ? [entries[picked[picked.length - 1]]] : entries;
    return printLines(sh, args.includes('-v') || args.includes('-p') ? shown : [shown.join(' ')]);
  },
});

export const pushd = defineBuiltin({
  name: 'pushd',
  usage: '[-n] [+N | -N | dir]',
  summary: 'Change directory and remember the old one, or rotate the stack.',
  run(sh, args) {
    const stays = args.includes('-n');
    const [operand, extra] = withoutDashes(args.filter((arg) => arg !== '-n'));
    const stack = stackOf(sh);
    let next: string[];
    if (operand === undefined) {
      if (stack.length < 2) throw new BuiltinError('no other directory');
      next = [stack[1], stack[0], ...stack.slice(2)];
    } else if (/^[-+]./.test(operand) && !args.includes('--')) {
      const index = stackIndex(sh, operand);
      next = [...stack.slice(index), ...stack.slice(0, index)];
    } else
      next = stays
        ? [stack[0], operand, ...stack.slice(1)]
        : [operand === '-' ? (getText(sh, 'OLDPWD') ?? '.') : operand, ...stack];
    if (extra !== undefined) throw new BuiltinError('too many arguments');
    if (!stays) changeDirectory(sh, next[0]);
    sh.setDirectoryStack(next.slice(1));
    return printStack(sh);
  },
});

export const popd = defineBuiltin({
  name: 'popd',
  usage: '[-n] [+N | -N]',
  summary: 'Drop an entry from the directory stack, and change to its top.',
  run(sh, args) {
    const [operand = '+0'] = withoutDashes(args.filter((arg) => arg !== '-n'));
    const index = stackIndex(sh, operand);
    if (sh.directoryStack.length === 0) throw new BuiltinError('directory stack empty');
    if (index === 0 && !args.includes('-n')) changeDirectory(sh, sh.directoryStack[0]);
    sh.setDirectoryStack(sh.directoryStack.toSpliced(Math.max(index - 1, 0), 1));
    return printStack(sh);
  },
});
