import { hasLongLine } from '../../text/lines.ts';
import {
  compileRegex,
  isRegexEngineLoaded,
  loadRegexEngine,
  type Regex,
  RegexEngineNeeded,
  type RegexOptions,
  SHORT_TEXT,
} from '../../text/regex/index.ts';
import type { Process } from '../process.ts';
import type { Task } from '../task.ts';

/** `compileRegex`, which first loads the engine where the pattern needs it. Throws `RegexSyntaxError`. */
export function* loadRegex(proc: Process, source: string | readonly string[], options: RegexOptions): Task<Regex> {
  try {
    return compileRegex(source, options);
  } catch (error) {
    if (!(error instanceof RegexEngineNeeded)) throw error;
  }
  yield* proc.await(loadRegexEngine());
  return compileRegex(source, options);
}

/** Loads the engine where a block has a line so long that a backtracker might stall on it. */
export function* prepareForLines(proc: Process, block: string, delimiter = '\n', limit = SHORT_TEXT): Task {
  if (!isRegexEngineLoaded() && hasLongLine(block, limit, delimiter)) yield* proc.await(loadRegexEngine());
}
