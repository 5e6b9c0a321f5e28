import { type Process, readText, type Task } from '../../kernel/index.ts';
import { splitLines } from '../../text/lines.ts';

/** The names or patterns that a file lists; `-` is standard input. */
export function* readNameList(proc: Process, path: string, delimiter = '\n'): Task<string[]> {
  return splitLines(yield* readText(proc, path), delimiter);
}

/** A path, and what is left of it after each slash: the texts that an unanchored pattern is tried on. */
export function tailsOf(path: string): string[] {
  const tails = [path];
  for (let at = path.indexOf('/') + 1; at > 0 && at < path.length; at = path.indexOf('/', at) + 1)
    if (path[at] !== '/') tails.push(path.slice(at));
  return tails;
}
