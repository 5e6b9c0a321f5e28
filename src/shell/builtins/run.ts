// The builtins that run other commands.
import { asSystemError } from '../../fs/errors.ts';
import { joinPath } from '../../fs/paths.ts';
import type { Task } from '../../kernel/index.ts';
import { DEFAULT_PATH, searchPath } from '../../kernel/programs.ts';
import { findBuiltin, invokeProgram, runBuiltin } from '../exec/invoke.ts';
import { findProgram, loadProgram, replaceShell, runProgram } from '../exec/programs.ts';
import { evaluate, sourceText } from '../exec/script.ts';
import { ShellExit } from '../state/errors.ts';
import { environmentOf, getText } from '../state/read.ts';
import type { Builtin, ShellState } from '../state/shell.ts';
import { BuiltinError, BuiltinUsage, defineBuiltin } from './define.ts';
import { describeCommands } from './type.ts';

export const evaluateArguments = defineBuiltin({
  name: 'eval',
  usage: '[arg ...]',
  summary: 'Join the arguments and run them as commands.',
  special: true,
  flags: '',
  run: (sh, args) => evaluate(sh, args.join(' '), 'eval'),
});

function findSourced(sh: ShellState, name: string): string {
  if (name.includes('/') || !sh.options.sourcepath) return name;
  const candidates = (getText(sh, 'PATH') ?? '').split(':').map((directory) => joinPath(directory || '.', name));
  const isScript = (path: string): boolean => {
    const inode = sh.proc.fs.find(path);
    return inode?.type === 'file' && !inode.volatile;
  };
  return candidates.find(isScript) ?? name;
}

function* source(sh: ShellState, [name, ...args]: readonly string[]): Task<number> {
  if (name === undefined) throw new BuiltinUsage('filename argument required');
  const path = findSourced(sh, name);
  if (sh.proc.fs.isDirectory(path)) throw new BuiltinError(`${path}: is a directory`);
  let text: string;
  try {
    const input = yield* sh.proc.open(path === '-' ? './-' : path);
    text = yield* input.readAllText();
    input.close();
  } catch (error) {
    sh.report(`${name}: ${asSystemError(error).message}`);
    if (sh.options.posix && !sh.interactive) throw new ShellExit(1);
    return 1;
  }
  return yield* sourceText(sh, path, text.replaceAll('\0', ''), args);
}

const sourceNamed = (name: string): Builtin =>
  defineBuiltin({
    name,
    usage: 'filename [arguments]',
    summary: 'Run a file in this shell.',
    special: true,
    flags: '',
    run: source,
  });

export const sourceFile = sourceNamed('source');
export const dot = sourceNamed('.');

export const exec = defineBuiltin({
  name: 'exec',
  usage: '[-cl] [-a name] [command [argument ...]] [redirection ...]',
  summary: 'Replace the shell with a program, or without one make the redirections last.',
  special: true,
  flags: 'cla:',
  *run(sh, [name, ...args], flags) {
    if (name === undefined) {
      sh.keepsRedirects = (sh.command?.redirects.length ?? 0) > 0 || sh.runningTrap !== undefined;
      return 0;
    }
    const path = findProgram(sh, name);
    if (path === undefined) sh.report(`exec: ${name}: not found`);
    const argv = [(flags.has('l') ? '-' : '') + (flags.get('a') ?? name), ...args];
    const executable = path === undefined ? 127 : loadProgram(sh, path, argv);
    if (typeof executable === 'number') {
      if (sh.options.execfail || sh.interactive) return executable;
      throw new ShellExit(executable);
    }
    // An interactive shell survives `exit` and needs its process afterwards, so the program runs in a child.
    if (sh.interactive) throw new ShellExit(yield* runProgram(sh, executable));
    throw new ShellExit(yield* replaceShell(sh, executable, flags.has('c') ? new Map() : environmentOf(sh)));
  },
});

export const command = defineBuiltin({
  name: 'command',
  usage: '[-pVv] command [arg ...]',
  summary: 'Run a builtin or program, passing over functions; or say what a name is.',
  flags: 'pvV',
  run(sh, argv, flags) {
    if (argv.length === 0) return 0;
    if (flags.has('v') || flags.has('V')) return describeCommands(sh, argv, flags.has('V'));
    const [name] = argv;
    const builtin = findBuiltin(sh, name);
    if (builtin) return runBuiltin(sh, { ...builtin, special: false }, argv);
    return invokeProgram(
      sh,
      argv,
      flags.has('p') && !name.includes('/') ? searchPath(sh.proc.fs, name, DEFAULT_PATH) : findProgram(sh, name),
    );
  },
});

export const builtin = defineBuiltin({
  name: 'builtin',
  usage: '[shell-builtin [arg ...]]',
  summary: 'Run a builtin, passing over a function of the same name.',
  flags: '',
  run(sh, argv) {
    if (argv.length === 0) return 0;
    const found = findBuiltin(sh, argv[0]);
    if (!found) throw new BuiltinError(`${argv[0]}: not a shell builtin`);
    return runBuiltin(sh, found, argv);
  },
});
