import { type Process, readText, type Task } from '../../kernel/index.ts';
import { splitLines } from '../../text/lines.ts';

/** The names or patterns that a file lists; `-` is standard input. */
export function* readNameList(proc: Process, path: string, delimiter = '\n'): Task<string[]> {
  return splitLines(yield* readText(proc, path), delimiter);
}

/** A path, and what is left of it after each slash: the texts that an unanchored pattern is tried on. */
export const tailsOf = (path: string): string[] => [
  path,
  ...Array.from(path.matchAll(/\/(?=[^/])/g), ({ index }) => path.slice(index + 1)),
];
