// What a line editor asks the shell.
import { asSystemError } from '../fs/errors.ts';
import { settle, type Task } from '../kernel/index.ts';
import { sortTexts } from '../text/characters.ts';
import { candidates } from './builtins/completion.ts';
import { describeJob } from './builtins/jobs.ts';
import { expandPrompt } from './expand/words.ts';
import { isDone } from './state/jobs.ts';
import { getText } from './state/read.ts';
import type { Shell } from './state/shell.ts';
import { quoteWithBackslashes } from './syntax/quote.ts';

const DEFAULT_PROMPT = '\\e[1;34m\\w\\e[0m\\$ ';

/** Reports the jobs that have ended, and gives the prompt. */
export function* preparePrompt(sh: Shell): Task<string> {
  const ended = sh.jobs.list.filter(isDone);
  for (const job of ended) sh.proc.printError(`${describeJob(sh, job)}\n`);
  for (const job of ended) sh.jobs.remove(job);
  return yield* settle(expandPrompt(sh, getText(sh, 'PS1') ?? DEFAULT_PROMPT));
}

export interface Completions {
  /** Where the word that is being completed starts. */
  readonly start: number;
  /** What may replace it, quoted for the shell. A directory ends in a slash. */
  readonly words: readonly string[];
}

/** Completes the last word of the text before the cursor. Nothing is offered for a place that cannot be looked at. */
export function completeLine(sh: Shell, line: string): Completions {
  try {
    return completionsOf(sh, line);
  } catch (error) {
    asSystemError(error);
    return { start: line.length, words: [] };
  }
}

function completionsOf(sh: Shell, line: string): Completions {
  const start = line.search(/(?:\\.|[^\s;&|()<>=`])*$/s);
  const typed = line.slice(start);
  const before = line.slice(0, start);
  if (/^\$\w*$/.test(typed))
    return { start, words: candidates(sh, 'variable', typed.slice(1)).map((name) => `$${name}`) };
  const word = typed.replace(/\\(.)|['"]/gs, '$1');
  if (!word.includes('/') && /(^|[\n;&|(`]|\b(then|do|else|time|xargs))\s*$/.test(before)) {
    return { start, words: sortTexts([...new Set(candidates(sh, 'command', word))]) };
  }
  const isDirectory = (path: string): boolean =>
    sh.proc.fs.isDirectory(path.replace(/^~(?=\/)/, getText(sh, 'HOME') ?? ''));
  const paths = candidates(sh, 'file', word)
    .filter((path) => /(^|\/)\.[^/]*$/.test(word) || !/(^|\/)\.[^/]*$/.test(path))
    .filter((path) => !/\b(cd|pushd)\s+$/.test(before) || isDirectory(path));
  return {
    start,
    words: paths.map((path) => quoteWithBackslashes(path).replace(/^\\~\//, '~/') + (isDirectory(path) ? '/' : '')),
  };
}
