import { pathOfDirectory } from '../fs/inode.ts';
import type { Process } from '../kernel/index.ts';
import { DEFAULT_PATH } from '../kernel/programs.ts';
import { SHELL_CALLBACKS } from './callbacks.ts';
import { lazily } from './exec/compile.ts';
import { IndexedArray } from './state/arrays.ts';
import { DYNAMIC_VARIABLES } from './state/dynamic.ts';
import { SET_OPTIONS, withOption } from './state/options.ts';
import { ShellState } from './state/shell.ts';
import { DYNAMIC, EXPORTED, INDEXED, INTEGER, READONLY, type VariableValue } from './state/variables.ts';
import { ShellParser } from './syntax/parser.ts';
import { ParseError } from './syntax/scanner.ts';

export const BASH_VERSION = '5.2.15(1)-release';
const MACHINE = 'x86_64-pc-linux-gnu';

/** The environment may override these. */
const DEFAULTS = Object.entries({
  HOSTNAME: 'localhost',
  HOSTTYPE: 'x86_64',
  MACHTYPE: MACHINE,
  OSTYPE: 'linux-gnu',
  PATH: DEFAULT_PATH,
  PS4: '+ ',
  SHELL: '/bin/bash',
  TERM: 'dumb',
});

/** A new shell in a process, with that process's environment and directory. */
export function createShell(proc: Process): ShellState {
  const sh = new ShellState(proc, SHELL_CALLBACKS);
  const define = (name: string, value: VariableValue, flags = 0): void => {
    const variable = sh.variables.declare(name, 0);
    variable.value = value;
    variable.flags = flags;
  };
  for (const [name, value] of DEFAULTS) define(name, value);
  for (const [name, value] of proc.env) {
    if (name.startsWith('BASH_FUNC_') && name.endsWith('%%')) importFunction(sh, name.slice(10, -2), value);
    else define(name, value, EXPORTED);
  }
  for (const [name, { flags = 0 }] of DYNAMIC_VARIABLES) define(name, undefined, flags | DYNAMIC);

  sh.lastArgument = proc.env.get('_') ?? proc.argv[0];
  const inherited = proc.env.get('PWD');
  sh.directory =
    inherited?.startsWith('/') && proc.fs.find(inherited) === proc.fs.cwd ? inherited : pathOfDirectory(proc.fs.cwd);
  define('PWD', sh.directory, EXPORTED);
  define('OLDPWD', proc.env.get('OLDPWD'), EXPORTED);
  define('SHLVL', String((Number(proc.env.get('SHLVL')) || 0) + 1), EXPORTED);
  define('IFS', ' \t\n');
  define('OPTIND', '1', INTEGER);
  define('OPTERR', '1');
  define('BASH', '/usr/bin/bash');
  define('BASH_VERSION', BASH_VERSION);
  define('BASH_VERSINFO', IndexedArray.of(['5', '2', '15', '1', 'release', MACHINE]), INDEXED | READONLY);
  define('PPID', String(proc.ppid), INTEGER | READONLY);
  define('UID', '1000', INTEGER | READONLY);
  define('EUID', '1000', INTEGER | READONLY);

  const enabled = proc.env.get('SHELLOPTS')?.split(':');
  for (const name of enabled ? SET_OPTIONS : [])
    if (enabled?.includes(name)) sh.options = withOption(sh.options, name, true);
  return sh;
}

/** Defines a function that was exported in the environment. The text must be one definition, and none of it is run. */
function importFunction(sh: ShellState, name: string, text: string): void {
  try {
    const parser = new ShellParser(`${name} ${text}`, { extglob: true, maxDepth: sh.maxDepth, alias: () => undefined });
    const command = parser.next();
    if (command?.type !== 'function' || !parser.finished) return;
    const { body, length } = command;
    sh.setFunction(name, {
      body,
      run: lazily(body),
      source: 'environment',
      line: 0,
      length,
      flags: EXPORTED,
    });
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    sh.proc.warn(`error importing function definition for \`${name}'`);
  }
}
