import { defineCommand, type Process, RegularFile, type Task } from '../../kernel/index.ts';
import { PipeEnd } from '../../kernel/pipe.ts';
import { runGuest } from '../engine/run.ts';
import { environmentOf } from './environment.ts';
import { PIP_PACKAGE, PIP_RUNNER, type PythonRequest } from './layout.ts';
import { venv } from './venv.ts';

/** Whether stdout goes straight to the caller, who should see each line as it is printed. */
function isWatched({ fds }: Process): boolean {
  const stdout = fds.find(1);
  return !(stdout instanceof RegularFile || stdout instanceof PipeEnd) && stdout !== fds.find(2);
}

/**
 * Runs the guest `pip`, which is Python with pip's files, if an argument names one of those files. pip does that in
 * builds.
 */
function runPython(proc: Process, argv: readonly string[]): Task<number> {
  const guest = argv.some((arg) => arg.startsWith(`${PIP_PACKAGE}/`)) ? 'pip' : 'python';
  return runGuest<PythonRequest>(proc, guest, { argv, watched: isWatched(proc) });
}

/** Keeps `defineCommand` from parsing any argument, so that the program itself answers even --help. */
const passEverything = (args: readonly string[]): string[] => ['--', ...args];

/** Finds `-m NAME` or `-mNAME` after the interpreter's own options. */
function moduleCall(args: readonly string[]): { options: string[]; module: string; rest: string[] } | undefined {
  const takesValue = (arg = ''): boolean => /^-[A-Za-z]*[WX]$/.test(arg);
  const at = args.findIndex((arg, index) => !/^-[BEIOPbqsuv]+$|^-[WX]/.test(arg) && !takesValue(args[index - 1]));
  const [, flags, attached] = /^-([BEIOPbqsuv]*)m(.*)$/.exec(args[at] ?? '') ?? [];
  if (flags === undefined) return undefined;
  const [module, ...rest] = [...(attached ? [attached] : []), ...args.slice(at + 1)];
  return { options: [...args.slice(0, at), ...(flags ? [`-${flags}`] : [])], module, rest };
}

const interpreter = (name: string) =>
  defineCommand({
    name,
    summary: 'Run Python: CPython 3.14 itself, with its standard library.',
    usage: '[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARGUMENT]...',
    rewrite: passEverything,
    *run(proc, _options, args) {
      const call = moduleCall(args);
      const [program] = proc.argv;
      if (call?.module === 'pip') return yield* runPython(proc, [program, ...call.options, PIP_RUNNER, ...call.rest]);
      if (call?.module !== 'venv') return yield* runPython(proc, proc.argv);
      proc.argv = [program, ...call.rest];
      proc.name = venv.name;
      return yield* venv.main(proc);
    },
  });

const installer = (name: string) =>
  defineCommand({
    name,
    summary: 'Manage Python packages: pip itself.',
    usage: 'COMMAND [OPTION]... [ARGUMENT]...',
    rewrite: passEverything,
    *run(proc, _options, args) {
      return yield* runPython(proc, [environmentOf(proc).interpreter, PIP_RUNNER, ...args]);
    },
  });

export const python = interpreter('python');
export const python3 = interpreter('python3');
export const pip = installer('pip');
export const pip3 = installer('pip3');
