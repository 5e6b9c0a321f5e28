// Running commands that are files.
import { asSystemError } from '../../fs/errors.ts';
import { EXECUTE } from '../../fs/inode.ts';
import type { Environment, Process, SpawnOptions, Task } from '../../kernel/index.ts';
import { type Executable, MissingInterpreter, resolveExecutable, searchPath } from '../../kernel/programs.ts';
import { memoize } from '../../text/cache.ts';
import { environmentOf, getText } from '../state/read.ts';
import { NOTHING, type ShellState, withEntry } from '../state/shell.ts';
import { waitForeground } from './foreground.ts';

/** The table of remembered paths, which a change of PATH empties. */
export function hashTable(sh: ShellState): ShellState['hashed'] {
  const path = getText(sh, 'PATH') ?? '';
  if (path !== sh.hashedFor) {
    sh.hashed = NOTHING;
    sh.hashedFor = path;
  }
  return sh.hashed;
}

/**
 * Finds a program on PATH and adds it to the `hash` table. With `isLast` the shell is about to end, so the table is
 * left alone.
 */
export function findProgram(sh: ShellState, name: string, isLast = false): string | undefined {
  if (name.includes('/')) return name;
  const known = hashTable(sh).get(name);
  if (known && (!sh.options.checkhash || sh.proc.fs.find(known.path))) {
    known.hits++;
    return known.path;
  }
  const path = name && searchPath(sh.proc.fs, name, sh.hashedFor);
  if (path && !isLast && sh.options.hashall && sh.proc.fs.allows(path, EXECUTE))
    sh.hashed = withEntry(sh.hashed, name, { path, hits: 1 });
  return path || undefined;
}

/** The program for these arguments, or nothing where running it would give an error. */
export function findRunnable(sh: ShellState, argv: readonly string[]): Executable | undefined {
  try {
    const path = findProgram(sh, argv[0], true);
    return path === undefined ? undefined : resolveExecutable(sh.proc.fs, path, argv);
  } catch (error) {
    asSystemError(error);
    return undefined;
  }
}

/** Prepares a file to run, or reports why it cannot and gives the status for that. */
export function loadProgram(sh: ShellState, path: string, argv: readonly string[]): Executable | number {
  try {
    return resolveExecutable(sh.proc.fs, path, argv);
  } catch (error) {
    const { code, message } = asSystemError(error);
    let reason = sh.proc.fs.isDirectory(path) ? 'Is a directory' : message;
    if (error instanceof MissingInterpreter) {
      sh.proc.call.missingPrograms.add(error.interpreter);
      reason = 'cannot execute: required file not found';
    }
    sh.report(`${path}: ${code === 'ENOEXEC' ? 'cannot execute binary file: ' : ''}${reason}`);
    return code === 'ENOENT' ? 127 : 126;
  }
}

const environmentsByPath = new WeakMap<Environment, (path: string) => Environment>();

/** A program also finds its own path in `_`. */
function environmentFor(sh: ShellState, { path }: Executable): Environment {
  const env = environmentOf(sh);
  let withPath = environmentsByPath.get(env);
  if (!withPath) {
    withPath = memoize((own) => withEntry(env, '_', own));
    environmentsByPath.set(env, withPath);
  }
  return withPath(path);
}

/** Turns the shell's process into a program, and gives its status. Nothing of the script may run after that. */
export function* replaceShell(
  sh: ShellState,
  executable: Executable,
  env = environmentFor(sh, executable),
): Task<number> {
  sh.proc.env = env;
  sh.traps = NOTHING;
  const status = yield* sh.proc.become(executable);
  // Drop the signals that the program caught, so that they do not run the shell's traps.
  sh.proc.caughtSignals.length = 0;
  return status;
}

export function startProgram(sh: ShellState, executable: Executable, options?: SpawnOptions): Process {
  const child = sh.proc.fork((proc) => proc.become(executable), options);
  child.env = environmentFor(sh, executable);
  return child;
}

export function* runProgram(sh: ShellState, executable: Executable): Task<number> {
  return (yield* waitForeground(sh, [startProgram(sh, executable)]))[0];
}
