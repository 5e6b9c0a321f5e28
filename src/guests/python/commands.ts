import { defineCommand, type Process, RegularFile } from '../../kernel/index.ts';
import { PipeEnd } from '../../kernel/pipe.ts';
import { runGuest } from '../engine/run.ts';
import type { PythonRequest } from './layout.ts';
import { pipNamed } from './pip/command.ts';
import { venv } from './venv.ts';

export const pip = pipNamed('pip');
export const pip3 = pipNamed('pip3');

/** These need the engine's network and no interpreter, so they are commands that `-m` leads to. */
const BUILT_IN_MODULES = new Map(Object.entries({ pip, venv }));

function isWatched({ fds }: Process): boolean {
  const stdout = fds.find(1);
  return !(stdout instanceof RegularFile || stdout instanceof PipeEnd) && stdout !== fds.find(2);
}

const interpreter = (name: string) =>
  defineCommand({
    name,
    summary: 'Run Python: CPython 3.14 itself, with its standard library.',
    usage: '[OPTION]... [-c CODE | -m MODULE | FILE | -] [ARGUMENT]...',
    // Even --help is Python's own to answer.
    rewrite: (args) => ['--', ...args],
    *run(proc, _options, args) {
      const start = args.findIndex((arg) => !/^-[BEIOqsu]+$/.test(arg));
      const module = args[start] === '-m' ? BUILT_IN_MODULES.get(args[start + 1]) : undefined;
      if (module) {
        proc.argv = [proc.argv[0], ...args.slice(start + 2)];
        proc.name = module.name;
        return yield* module.main(proc);
      }
      const request = { argv: proc.argv, watched: isWatched(proc) };
      return yield* runGuest<PythonRequest>(proc, 'python', request);
    },
  });

export const python = interpreter('python');
export const python3 = interpreter('python3');
