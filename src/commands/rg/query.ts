import { loadRegex } from '../../kernel/command/regex.ts';
import { CommandError, type Process, type Task } from '../../kernel/index.ts';
import { type Regex, RegexSyntaxError } from '../../text/regex/index.ts';
import { allMatches, type SearchQuery, wholeMatchOf } from '../shared/search.ts';
import type { RipgrepFlags } from './options.ts';
import { listsFiles } from './printer.ts';

function adapt(pattern: string, flags: RipgrepFlags): string {
  if (flags.fixedStrings) return pattern;
  if (!flags.multiline && !flags.nullData && /(?<!\\)(\\\\)*\\n(?![^[]*\])/.test(pattern)) {
    throw new CommandError('the literal \'"\\n"\' is not allowed in a regex\n\nTo match across lines, use -U.');
  }
  const source = flags.crlf
    ? pattern.replace(/\\.|\[[^\]]*\]|\$/g, (text) => (text === '$' ? '\\r?$' : text))
    : pattern;
  return flags.multiline && flags.multilineDotall ? `(?s)${source}` : source;
}

export function* createQuery(proc: Process, flags: RipgrepFlags, patterns: readonly string[]): Task<SearchQuery> {
  const isPerl = flags.pcre2 || (flags.engine ?? 'default') !== 'default';
  const hasCapital = patterns.some((pattern) => /\p{Lu}/u.test(pattern.replace(/\\[pP]\{.*?\}|\\.|\(\?P/g, '')));
  const stopsEarly = (flags.quiet || listsFiles(flags)) && !flags.count && !flags.countMatches && !flags.stats;
  const sources = patterns.map((pattern) => adapt(pattern, flags));
  const dialect = isPerl ? 'perl' : 'rust';
  try {
    const regex = yield* loadRegex(proc, sources, {
      dialect: flags.fixedStrings ? 'fixed' : dialect,
      ignoreCase: flags.ignoreCase || (flags.smartCase && !hasCapital),
      multiline: true,
      whole: wholeMatchOf(flags),
    });
    yield* regex.prepare();
    return {
      regex,
      leaps:
        !flags.multiline && !flags.nullData && !isPerl && !patterns.some((pattern) => /\\[Az]|\(\?\w*-/.test(pattern)),
      invert: flags.invertMatch,
      delimiter: flags.nullData ? '\0' : '\n',
      before: flags.passthru ? 0 : (flags.beforeContext ?? flags.context ?? 0),
      after: flags.afterContext ?? flags.context ?? 0,
      showsAll: flags.passthru,
      maxCount: stopsEarly ? Math.min(flags.maxCount, 1) : flags.maxCount,
      numbers: true,
      offsets: flags.byteOffset || flags.json,
    };
  } catch (error) {
    if (!(error instanceof RegexSyntaxError)) throw error;
    const hint = /^(look-around|backreferences)/.test(error.message)
      ? '\n\nFor look-around and back-references, add -P or --pcre2.'
      : '';
    const [start, end] = error.span;
    const marker = sources.length === 1 ? `    ${' '.repeat(start)}${'^'.repeat(end - start)}\n` : '';
    throw new CommandError(`regex parse error:\n    ${sources.join('|')}\n${marker}error: ${error.message}${hint}`);
  }
}

/** For -U: the end of each run of lines that matches touch, by its start. */
export function* findSpans(proc: Process, regex: Regex, text: string): Task<Map<number, number>> {
  const spans = new Map<number, number>();
  let runStart = 0;
  let runEnd = -1;
  for (const { start, end } of allMatches(regex, text)) {
    if (start > runEnd) runStart = start && text.lastIndexOf('\n', start - 1) + 1;
    if (end > runEnd) runEnd = text.indexOf('\n', Math.max(start, end - 1));
    if (runEnd < 0) runEnd = text.length;
    spans.set(runStart, runEnd);
    if (proc.due()) yield;
  }
  return spans;
}
