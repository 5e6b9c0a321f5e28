// The programs that are the shell itself: bash, sh, and the builtins that also exist as files.

import { asSystemError } from '../fs/errors.ts';
import type { Manual } from '../kernel/command/help.ts';
import { formatHelp } from '../kernel/command/help.ts';
import {
  CommandError,
  type DefinedCommand,
  type Family,
  type Process,
  settle,
  type Task,
  withContents,
} from '../kernel/index.ts';
import { searchPath } from '../kernel/programs.ts';
import { BUILTINS } from './builtins/index.ts';
import { applyShellOptions } from './builtins/set.ts';
import { runToExit } from './exec/failures.ts';
import { BuiltinError, runBuiltin } from './exec/invoke.ts';
import { runSource, runStandardInput, sourceText } from './exec/script.ts';
import { BASH_VERSION, createShell } from './startup.ts';
import { withOption } from './state/options.ts';
import { Positionals } from './state/positionals.ts';
import type { Builtin, ShellState } from './state/shell.ts';
import { store } from './state/write.ts';

const HARMLESS_LONG_OPTIONS = ['--noprofile', '--login', '--noediting'];

/** Runs a script as `bash -c` does. */
export function runCommandString(sh: ShellState, source: string): Task<number> {
  sh.mode = 'c';
  store(sh, 'BASH_EXECUTION_STRING', undefined, source);
  return runToExit(sh, () => runSource(sh, source, { label: '-c', endsProcess: true }));
}

function* readScript(proc: Process, name: string): Task<string> {
  const path = (!name.includes('/') && !proc.fs.find(name) && searchPath(proc.fs, name, proc.env.get('PATH'))) || name;
  try {
    const input = yield* proc.open(path);
    const text = yield* input.readAllText();
    input.close();
    if (/^[^\n]{0,80}\0/.test(text)) throw new CommandError(`${name}: cannot execute binary file`, 126);
    return text.replaceAll('\0', '');
  } catch (error) {
    const { code, message } = asSystemError(error);
    throw new CommandError(`${name}: ${message}`, code === 'ENOENT' ? 127 : 126);
  }
}

function* runShell(proc: Process, manual: Manual): Task<number> {
  const sh = createShell(proc);
  const args = proc.argv.slice(1);
  sh.scriptName = proc.argv[0];
  if (manual.name === 'sh') sh.options = withOption(withOption(sh.options, 'posix', true), 'xpg_echo', true);
  let bashrc = manual.name === 'sh' ? undefined : `${proc.env.get('HOME')}/.bashrc`;
  while (/^--./.test(args[0])) {
    const [option] = args.splice(0, 1);
    if (option === '--version' || option === '--help') {
      proc.stdout.print(option === '--help' ? formatHelp(manual) : `GNU bash, version ${BASH_VERSION} (tabshell)\n`);
      return 0;
    }
    if (option === '--posix' || option === '--verbose')
      sh.options = withOption(sh.options, option === '--posix' ? 'posix' : 'verbose', true);
    else if (option === '--rcfile' || option === '--init-file') bashrc = args.shift();
    else if (option === '--norc') bashrc = undefined;
    else if (!HARMLESS_LONG_OPTIONS.includes(option)) throw new CommandError(`${option}: invalid option`, 2);
  }
  const { operands, others } = parseInvocation(sh, args);
  const readsInput = !others.includes('c') && (others.includes('s') || operands.length === 0);
  const isAtTerminal = readsInput && [0, 2].every((fd) => proc.fds.find(fd)?.terminal);
  sh.interactive = isAtTerminal || others.includes('i');
  if (sh.interactive) sh.options = withOption(sh.options, 'expand_aliases', true);
  const startupFile = proc.env.get('BASH_ENV');
  if (startupFile && proc.fs.find(startupFile))
    yield* sourceText(sh, startupFile, yield* withContents(proc, () => proc.fs.readText(startupFile)), []);

  if (others.includes('c')) {
    if (operands.length === 0) throw new CommandError('-c: option requires an argument', 2);
    sh.scriptName = operands[1] ?? sh.scriptName;
    sh.args = new Positionals(operands, 2);
    return yield* runCommandString(sh, operands[0]);
  }
  if (readsInput) {
    sh.mode = 's';
    sh.args = new Positionals(operands);
    if (!isAtTerminal) return yield* runToExit(sh, () => runStandardInput(sh));
    const { runInteractively } = yield* proc.await(import('./interactive.ts'));
    return yield* runToExit(sh, () => runInteractively(sh, bashrc));
  }
  const source = yield* readScript(proc, operands[0]);
  sh.scriptName = operands[0];
  sh.args = new Positionals(operands, 1);
  sh.frame = { name: 'main', source: sh.scriptName, calledFromLine: 0, caller: undefined, scope: 0, args: sh.args };
  return yield* runToExit(sh, () => runSource(sh, source, { label: '' }));
}

function parseInvocation(sh: ShellState, args: readonly string[]): { operands: readonly string[]; others: string } {
  try {
    const { operands = [], others } = applyShellOptions(sh, args, 'csilO');
    return { operands, others };
  } catch (error) {
    throw error instanceof BuiltinError ? new CommandError(error.message, 2) : error;
  }
}

function shellProgram(name: string, summary: string): DefinedCommand {
  const notes = 'It takes the options of `set`, and -c, -s, -i, -l, -O NAME and --posix.';
  const manual = { name, summary, usage: '[OPTION]... [FILE | -c SCRIPT] [ARGUMENT]...', notes };
  return { name, manual, main: (proc) => runShell(proc, manual) };
}

function builtinProgram(builtin: Builtin): DefinedCommand {
  return {
    name: builtin.name,
    manual: builtin,
    *main(proc) {
      const sh = createShell(proc);
      sh.mode = 'program';
      return yield* settle(runBuiltin(sh, builtin, [builtin.name, ...proc.argv.slice(1)]));
    },
  };
}

const ALSO_PROGRAMS = ['echo', 'printf', 'test', '[', 'true', 'false', 'pwd', 'kill'];

const PROGRAMS = [
  shellProgram('bash', 'Run a script, a command string or standard input.'),
  shellProgram('sh', 'bash in POSIX mode, with an echo that reads backslash escapes.'),
  ...[...BUILTINS.values()].filter(({ name }) => ALSO_PROGRAMS.includes(name)).map(builtinProgram),
];

export const SHELL_FAMILY: Family = {
  names: PROGRAMS.map(({ name }) => name),
  load: async () => Object.fromEntries(PROGRAMS.map((program) => [program.name, program])),
};
