import { defineCommand, type Process, RegularFile } from '../../kernel/index.ts';
import { PipeEnd } from '../../kernel/pipe.ts';
import { runGuest } from '../engine/run.ts';
import type { PythonRequest } from './layout.ts';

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
    *run(proc) {
      const request = { argv: proc.argv, watched: isWatched(proc) };
      return yield* runGuest<PythonRequest>(proc, { guest: 'python', request, mirror: true });
    },
  });

export const python = interpreter('python');
export const python3 = interpreter('python3');
