import { checkStringLength, type Process, type Task } from '../../kernel/index.ts';
import { sliceCharacters } from '../../text/characters.ts';
import { byteLength } from '../../text/codec.ts';
import type { Match, Regex } from '../../text/regex/index.ts';
import { plural } from '../../text/sizes.ts';
import type { FoundLine, SearchQuery } from '../shared/search.ts';
import type { RipgrepFlags } from './options.ts';
import { type SearchReport, SearchTotals } from './report.ts';

type Span = Pick<Match, 'start' | 'end'>;

const RESET = '\x1b[0m';
const COLORS = { path: '\x1b[35m', line: '\x1b[32m', match: '\x1b[1m\x1b[31m', plain: '' };

export const listsFiles = (flags: RipgrepFlags): boolean => flags.filesWithMatches || flags.filesWithoutMatch;
export const showsLines = (flags: RipgrepFlags): boolean =>
  !flags.quiet && !flags.count && !flags.countMatches && !listsFiles(flags);

const allowsColor = ({ env }: Process): boolean => (env.get('TERM') ?? 'dumb') !== 'dumb' && !env.has('NO_COLOR');

function expand(template: string, { groups }: Match, { groupNames }: Regex): string {
  return template.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_text, braced, bare = braced) =>
    bare === undefined ? '$' : (groups[groupNames.get(bare) ?? Number(bare)] ?? ''),
  );
}

/** Measures the start of a line up to a place. It goes on from the last place, so a line with many matches is read once. */
class RunningCount {
  readonly #measure: (text: string) => number;
  #place = 0;
  #total = 0;

  constructor(measure: (text: string) => number) {
    this.#measure = measure;
  }

  startLine(): void {
    this.#place = 0;
    this.#total = 0;
  }

  upTo(text: string, place: number): number {
    const between = this.#measure(text.substring(this.#place, place));
    this.#total += place < this.#place ? -between : between;
    this.#place = place;
    return this.#total;
  }
}

/** rg's usual output: lines, counts or names. */
export class RipgrepPrinter implements SearchReport {
  readonly #proc: Process;
  readonly #flags: RipgrepFlags;
  readonly #query: SearchQuery;
  readonly #named: boolean;
  readonly #colored: boolean;
  readonly #heading: boolean;
  readonly #numbered: boolean;
  readonly #bytes = new RunningCount(byteLength);
  readonly #newlines = new RunningCount((text) => text.split('\n').length - 1);
  #path = '';
  #totals = new SearchTotals();
  /** The number of the line after the last one printed; `undefined` until this file has printed a line. */
  #nextNumber: number | undefined;
  #hasShownLines = false;

  constructor(proc: Process, flags: RipgrepFlags, query: SearchQuery, paths: { named: boolean; onlyStdin: boolean }) {
    const { color = flags.vimgrep ? 'never' : 'auto', pretty, vimgrep } = flags;
    const terminal = proc.stdout.file.terminal !== undefined;
    this.#proc = proc;
    this.#flags = flags;
    this.#query = query;
    this.#named = !flags.noFilename && (paths.named || flags.withFilename || vimgrep);
    this.#colored = color === 'auto' ? (terminal || pretty) && allowsColor(proc) : color !== 'never';
    this.#heading = !flags.noHeading && !vimgrep && (flags.heading || pretty || terminal);
    this.#numbered =
      !flags.noLineNumber && (flags.lineNumber || flags.column || pretty || vimgrep || (terminal && !paths.onlyStdin));
  }

  /** Whether `line` makes use of the matches. */
  get needsMatches(): boolean {
    const { onlyMatching, column, vimgrep, replace } = this.#flags;
    return this.#colored || onlyMatching || column || vimgrep || replace !== undefined;
  }

  begin(path: string, totals: SearchTotals): void {
    this.#path = this.#paint('path', path.replaceAll('/', this.#flags.pathSeparator));
    this.#totals = totals;
    this.#nextNumber = undefined;
  }

  printName(): void {
    this.#proc.stdout.print(this.#path + (this.#flags.null ? '\0' : '\n'));
  }

  line(line: FoundLine, matches: readonly Match[]): Task | undefined {
    if (!showsLines(this.#flags)) return undefined;
    this.#separate(line);
    this.#bytes.startLine();
    this.#newlines.startLine();
    if (matches.length === 1 && this.#flags.replace === undefined) {
      const [match] = matches;
      this.#printPart(line, line.text, this.#flags.onlyMatching ? match : { start: 0, end: line.text.length }, matches);
      return undefined;
    }
    if (matches.length > 0) return this.#printWithMatches(line, matches);
    this.#printPart(line, line.text, { start: 0, end: line.text.length }, []);
    return undefined;
  }

  *#printWithMatches(line: FoundLine, matches: readonly Match[]): Task {
    const { onlyMatching, vimgrep, replace } = this.#flags;
    const { text, spans } =
      replace === undefined ? { text: line.text, spans: matches } : yield* this.#replace(line.text, matches, replace);
    const whole = { start: 0, end: text.length };
    if (!onlyMatching && !vimgrep) return this.#printPart(line, text, whole, spans);
    for (const span of spans) {
      this.#printPart(line, text, onlyMatching ? span : whole, [span]);
      if (this.#proc.due(onlyMatching ? 1 : 1 + (text.length >> 12))) yield;
    }
  }

  end(binaryAt: number | undefined): void {
    const flags = this.#flags;
    const { matches, matchedLines, searchesWithMatch } = this.#totals;
    const found = searchesWithMatch > 0;
    if (flags.quiet) return;
    if (flags.count || flags.countMatches) {
      const byMatch = !flags.invertMatch && (flags.countMatches || flags.onlyMatching || flags.multiline);
      const name = this.#named ? this.#path + (flags.null ? '\0' : ':') : '';
      if (found || flags.includeZero) this.#proc.stdout.print(`${name}${byMatch ? matches : matchedLines}\n`);
    } else if (listsFiles(flags)) {
      if (found === flags.filesWithMatches) this.printName();
    } else if (found && binaryAt !== undefined) {
      if (this.#nextNumber === undefined) this.#separateFiles();
      this.#print(
        `${this.#named ? `${this.#path}: ` : ''}binary file matches (found "\\0" byte around offset ${binaryAt})\n`,
      );
    }
  }

  finish(totals: SearchTotals, elapsedMs: number): void {
    if (!this.#flags.stats) return;
    const rows = [
      `${totals.matches} matches`,
      `${totals.matchedLines} matched lines`,
      `${totals.searchesWithMatch} files contained matches`,
      `${totals.searches} files searched`,
      `${totals.bytesPrinted} bytes printed`,
      `${totals.bytesSearched} bytes searched`,
      `${(totals.elapsedMs / 1000).toFixed(6)} seconds spent searching`,
      `${(elapsedMs / 1000).toFixed(6)} seconds`,
    ];
    this.#proc.stdout.print(`\n${rows.join('\n')}\n`);
  }

  #print(text: string): void {
    if (this.#flags.stats) this.#totals.bytesPrinted += byteLength(text);
    this.#proc.stdout.print(text);
  }

  #paint(part: keyof typeof COLORS, text: string | number): string {
    return this.#colored ? RESET + COLORS[part] + text + RESET : String(text);
  }

  #printGap(): void {
    const { noContextSeparator, contextSeparator, passthru } = this.#flags;
    if (this.#query.before + this.#query.after > 0 && !noContextSeparator && !passthru)
      this.#print(`${contextSeparator}\n`);
  }

  #separateFiles(): void {
    if (this.#hasShownLines && this.#heading) this.#print('\n');
    else if (this.#hasShownLines) this.#printGap();
    this.#hasShownLines = true;
  }

  #separate({ number, text }: FoundLine): void {
    if (this.#nextNumber === undefined) {
      this.#separateFiles();
      if (this.#heading && this.#named) this.printName();
    } else if (this.#nextNumber !== number) this.#printGap();
    this.#nextNumber = number + (this.#flags.multiline ? text.split('\n').length : 1);
  }

  *#replace(original: string, matches: readonly Match[], template: string): Task<{ text: string; spans: Span[] }> {
    let text = '';
    let copied = 0;
    const spans: Span[] = [];
    for (const match of matches) {
      text += original.slice(copied, match.start);
      const start = text.length;
      text += expand(template, match, this.#query.regex);
      checkStringLength(this.#proc.limits, text.length);
      copied = match.end;
      spans.push({ start, end: text.length });
      if (this.#proc.due()) yield;
    }
    return { text: text + original.slice(copied), spans };
  }

  /** With -U a part may hold several lines. */
  #printPart(line: FoundLine, text: string, part: Span, spans: readonly Span[]): void {
    const {
      multiline,
      byteOffset,
      column,
      vimgrep,
      null: endsInNul,
      fieldMatchSeparator,
      fieldContextSeparator,
    } = this.#flags;
    const separator = line.selected ? fieldMatchSeparator : fieldContextSeparator;
    const shown = text.slice(part.start, part.end);
    let number = line.number + (multiline ? this.#newlines.upTo(text, part.start) : 0);
    let { start } = part;
    for (const piece of multiline ? shown.split('\n') : [shown]) {
      let prefix = this.#named && !this.#heading ? this.#path + (endsInNul ? '\0' : separator) : '';
      if (this.#numbered) prefix += this.#paint('line', number++) + separator;
      if ((column || vimgrep) && spans.length > 0) {
        prefix += this.#paint('plain', this.#bytes.upTo(text, spans[0].start) + 1) + separator;
      }
      if (byteOffset) {
        prefix +=
          this.#paint('plain', line.offset + this.#bytes.upTo(text, vimgrep ? (spans[0]?.start ?? 0) : start)) +
          separator;
      }
      this.#print(prefix + this.#body(piece, start, spans, line.selected) + this.#query.delimiter);
      start += piece.length + 1;
    }
  }

  /** Trims, shortens and colours one printed line. `origin` is its offset in the text that the spans refer to. */
  #body(piece: string, origin: number, spans: readonly Span[], selected: boolean): string {
    const { trim, maxColumns, maxColumnsPreview, onlyMatching } = this.#flags;
    let at = trim ? piece.search(/[^ \t-\r]|$/) : 0;
    let end = piece.length;
    let note = '';
    if (maxColumns > 0 && byteLength(piece) + (onlyMatching ? 0 : '\n'.length) > maxColumns) {
      if (!maxColumnsPreview) {
        if (spans.length > 0 && !onlyMatching) return `[Omitted long line with ${spans.length} matches]`;
        return `[Omitted long ${selected ? 'matching' : 'context'} line]`;
      }
      end = at + sliceCharacters(piece.slice(at), 0, maxColumns).length;
      const more = spans.filter(({ start }) => start - origin >= end).length;
      note =
        spans.length === 0 ? ' [... omitted end of long line]' : ` [... ${plural(more, 'more match', 'more matches')}]`;
    }
    let body = '';
    for (const span of this.#colored ? spans : []) {
      const from = Math.max(span.start - origin, at);
      const to = Math.min(span.end - origin, end);
      if (from >= to) continue;
      body += piece.slice(at, from) + this.#paint('match', piece.slice(from, to));
      at = to;
    }
    return body + piece.slice(at, end) + note;
  }
}
