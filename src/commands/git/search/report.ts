// What `git grep` prints for one file.

import type { OptionValues, Task } from '../../../kernel/index.ts';
import { byteLength, decode } from '../../../text/codec.ts';
import { withoutNewline } from '../../../text/lines.ts';
import type { Match } from '../../../text/regex/index.ts';
import { LineSearch, type SearchQuery } from '../../shared/search.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN } from '../colors.ts';
import type { Headings } from '../diff/headings.ts';
import { headingsOf } from '../diff/headings.ts';
import type { Repository } from '../repository.ts';
import { isBinary, linesIn } from '../store/contents.ts';
import { integer } from '../subcommand.ts';
import { lines } from '../wording.ts';
import { attributeOf } from '../work/attributes.ts';
import type { GrepExpression } from './expression.ts';
import { matchesIn } from './expression.ts';

export const REPORT_OPTIONS = {
  invertMatch: { short: 'v', help: 'choose the other lines' },
  allMatch: { help: 'take only files in which every pattern matches' },
  lineNumber: { short: 'n', help: 'number the lines' },
  column: { help: 'show the column of the first match' },
  filesWithMatches: { short: 'l', long: ['files-with-matches', 'name-only'], help: 'name the files that match' },
  filesWithoutMatch: { short: 'L', help: 'name the other files' },
  count: { short: 'c', help: 'count the lines' },
  onlyMatching: { short: 'o', help: 'print only what matches' },
  hidesNames: { short: 'h', long: false, group: 'names', help: 'print no file names' },
  showsNames: { short: 'H', long: false, group: 'names', help: 'print file names' },
  text: { short: 'a', group: 'binary', help: 'treat binary files as text' },
  skipsBinary: { short: 'I', long: false, group: 'binary', help: 'skip binary files' },
  maxCount: { short: 'm', value: 'N', parse: integer, default: -1, help: 'take N lines of each file' },
  afterContext: { short: 'A', value: 'N', parse: integer, help: 'show N lines after' },
  beforeContext: { short: 'B', value: 'N', parse: integer, help: 'show N lines before' },
  context: { short: 'C', value: 'N', parse: integer, default: 0, help: 'show N lines around' },
  showFunction: { short: 'p', help: 'show the line that starts the function' },
  functionContext: { short: 'W', help: 'show the whole function' },
  heading: { help: 'name each file once, above its lines' },
  break: { help: 'put an empty line between files' },
  nul: { short: 'z', long: 'null', help: 'put NUL after names' },
} as const;

type Options = OptionValues<typeof REPORT_OPTIONS>;

const MOST_SEARCHED_WHOLE = 2 ** 20;
const PLAIN_QUERY = {
  invert: false,
  delimiter: '\n',
  before: 0,
  after: 0,
  maxCount: Infinity,
  numbers: true,
  offsets: false,
};

/** The sign of each line that shows: `:` for a match, `=` for the start of its function, and `-` for context. */
function signsOf(
  all: readonly string[],
  hits: readonly number[],
  options: Options,
  headingOf: Headings,
): [line: number, sign: string][] {
  const { context, beforeContext = context, afterContext = context, functionContext, showFunction } = options;
  const signs = new Map<number, string>();
  let shownUpTo = 0;
  for (const hit of hits) {
    let [start, end, heading] = [hit, hit + 1, functionContext || showFunction ? hit : -1];
    while (heading >= shownUpTo && !headingOf(all[heading])) heading--;
    if (functionContext) {
      for (
        start = Math.max(heading, shownUpTo);
        start > shownUpTo && all[start - 1].trim() && !headingOf(all[start - 1]);
      )
        start--;
      while (end < all.length && !headingOf(all[end])) end++;
      while (end > hit + 1 && !all[end - 1].trim()) end--;
    }
    end = Math.min(all.length, Math.max(end, hit + 1 + afterContext));
    for (let at = Math.max(0, Math.min(start, hit - beforeContext)); at < end; at++)
      if (!signs.has(at)) signs.set(at, '-');
    if (heading >= shownUpTo) signs.set(heading, '=');
    signs.set(hit, ':');
    shownUpTo = Math.max(shownUpTo, hit + 1);
  }
  return [...signs].sort(([a], [b]) => a - b);
}

export class GrepReport {
  readonly #repo: Repository;
  readonly #options: Options;
  readonly #alternatives: readonly GrepExpression[];
  readonly #paint: Paint;
  /** Set where any line that matches one of these counts, so that files can be searched whole. */
  readonly #queries: readonly SearchQuery[] | undefined;
  #hasPrintedLines = false;

  constructor(repo: Repository, alternatives: readonly GrepExpression[], options: Options, paint: Paint) {
    this.#repo = repo;
    this.#options = options;
    this.#alternatives = alternatives;
    this.#paint = paint;
    const queries = alternatives.flatMap(({ single }) => (single ? { ...PLAIN_QUERY, ...single } : []));
    const isPlain = !options.invertMatch && !options.allMatch && options.maxCount < 0;
    this.#queries = isPlain && queries.length === alternatives.length ? queries : undefined;
  }

  /** Gives nothing where the file does not count. `name` is what it shows by. */
  *forFile(path: string, name: string, bytes: Uint8Array): Task<string> {
    const repo = this.#repo;
    const options = this.#options;
    const declared = repo.exists ? attributeOf(repo, path, 'diff') : undefined;
    const binary = !options.text && (typeof declared === 'boolean' ? !declared : isBinary(bytes));
    if (binary && options.skipsBinary) return '';
    const found = yield* this.#searchWhole(bytes);
    const showsLines = !options.filesWithMatches && !options.filesWithoutMatch && !options.count;
    const needsLines = !found || (found.length > 0 && showsLines);
    const all = needsLines ? (yield* linesIn(repo.objects, [bytes]))[0].map(withoutNewline) : [];
    const hits = found ?? (yield* this.#hitsIn(all));
    if (hits.length > 0 === options.filesWithoutMatch) return '';
    const label = this.#paint(COLORS.magenta, name, 'filename');
    if (options.filesWithMatches || options.filesWithoutMatch) return label + (options.nul ? '\0' : '\n');
    if (options.count) return `${options.hidesNames ? '' : this.#field(label, ':')}${hits.length}\n`;
    if (binary) return `Binary file ${label} matches\n`;
    const hasContext = options.context || options.beforeContext || options.afterContext || options.functionContext;
    const divider = hasContext ? `${this.#paint(COLORS.cyan, '--', 'separator')}\n` : '';
    const betweenFiles = options.break ? '\n' : divider;
    let text = (this.#hasPrintedLines ? betweenFiles : '') + (options.heading ? `${label}\n` : '');
    const signs = signsOf(
      all,
      hits,
      options,
      options.functionContext || options.showFunction ? yield* headingsOf(repo, path) : () => undefined,
    );
    for (const [i, [at, sign]] of signs.entries())
      text +=
        (i > 0 && signs[i - 1][0] < at - 1 ? divider : '') +
        this.#row(options.hidesNames || options.heading ? '' : label, at, sign, all[at]);
    this.#hasPrintedLines = true;
    return text;
  }

  /** The matching lines, found without splitting the file. Returns nothing where the query or the size forbids that. */
  *#searchWhole(bytes: Uint8Array): Task<number[] | undefined> {
    if (!this.#queries || bytes.length > MOST_SEARCHED_WHOLE) return undefined;
    const text = decode(bytes);
    const hits = new Set<number>();
    const note = ({ number }: { number: number }): undefined => void hits.add(number - 1);
    for (const query of this.#queries) yield* new LineSearch(this.#repo.proc, query, note).feed(text);
    return [...hits].sort((a, b) => a - b);
  }

  *#hitsIn(all: readonly string[]): Task<number[]> {
    const { allMatch, invertMatch, maxCount } = this.#options;
    const hits: number[] = [];
    if (allMatch && !this.#alternatives.every((part) => all.some(part.test))) return hits;
    for (let at = 0; at < all.length && hits.length !== maxCount; at++) {
      if (this.#alternatives.some((part) => part.test(all[at])) !== invertMatch) hits.push(at);
      if (this.#repo.proc.due()) yield;
    }
    return hits;
  }

  #field(text: string, sign: string): string {
    return text + (this.#options.nul ? '\0' : this.#paint(COLORS.cyan, sign, 'separator'));
  }

  #row(label: string, at: number, sign: string, line: string): string {
    const paint = this.#paint;
    const { lineNumber, column, onlyMatching, invertMatch } = this.#options;
    const needsMatches = column || onlyMatching || paint !== PLAIN;
    const matches = needsMatches
      ? matchesIn(
          line,
          this.#alternatives.flatMap(({ shown }) => shown),
        )
      : [];
    const lead = (start: number): string =>
      (label && this.#field(label, sign)) +
      (lineNumber ? this.#field(paint(COLORS.green, `${at + 1}`, 'lineNumber'), sign) : '') +
      (column && sign === ':'
        ? this.#field(paint(COLORS.green, `${byteLength(line.slice(0, start)) + 1}`, 'column'), sign)
        : '');
    const matched = ({ start, end }: Match): string => {
      const slot = sign === ':' ? 'matchSelected' : 'matchContext';
      return paint('1;31', line.slice(start, end), this.#repo.config.get(`color.grep.${slot}`) ? slot : 'match');
    };
    if (onlyMatching && !invertMatch) return lines(matches, (match) => lead(match.start) + matched(match));
    const plain = (text: string): string =>
      text && paint('', text, { ':': 'selected', '=': 'function' }[sign] ?? 'context');
    const pieces = matches.map((match, i) => plain(line.slice(matches[i - 1]?.end, match.start)) + matched(match));
    return `${lead(matches[0]?.start ?? 0)}${pieces.join('')}${plain(line.slice(matches.at(-1)?.end))}\n`;
  }
}
