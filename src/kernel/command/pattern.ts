import { loadRegexEngine, type Regex, type RegexOptions, RegexSyntaxError } from '../../text/regex/index.ts';
import { CommandError } from '../errors.ts';
import type { Process } from '../process.ts';
import type { Task } from '../task.ts';
import { loadRegex } from './regex.ts';

/**
 * Compiles a pattern and loads re2js, so that the regex is safe on texts of any length. Use it where the pattern is a
 * rare option. A pattern with a syntax error ends the command.
 */
export function* loadPattern(proc: Process, source: string | readonly string[], options: RegexOptions): Task<Regex> {
  try {
    const regex = yield* loadRegex(proc, source, options);
    if (regex.nativeLimit < proc.limits.stringBytes) yield* proc.await(loadRegexEngine());
    return regex;
  } catch (error) {
    throw error instanceof RegexSyntaxError ? new CommandError(error.message) : error;
  }
}
