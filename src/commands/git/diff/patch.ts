// The changes to one file, as a patch.

import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import {
  addHeadings,
  type Change,
  formatUnifiedHunk,
  groupHunks,
  type Hunk,
  newSide,
  oldSide,
} from '../../../text/diff/index.ts';
import type { Repository } from '../repository.ts';
import { contentsOf, isBinary, LINE_BYTES, linesIn } from '../store/contents.ts';
import { NO_OID } from '../store/objects.ts';
import { COLORED, COLORS, lines, octal, type Paint, PLAIN } from '../wording.ts';
import { attributeOf } from '../work/attributes.ts';
import { encodeLiteral } from './binary.ts';
import type { Delta } from './deltas.ts';
import { plainChanges, readableChanges } from './lines.ts';
import { type DiffSettings, normalizerOf } from './options.ts';

export interface Comparison {
  readonly contents: Uint8Array[];
  readonly binary: boolean;
  readonly hunks: readonly Hunk[];
}

const headingOf = (line: string): string | undefined =>
  /^[a-z_$]/i.test(line)
    ? decode(encode(line).subarray(0, 80))
        .replace(/[\udc80-\udcff]+$/u, '')
        .trimEnd()
    : undefined;

/** Both versions of a file, and whether to treat them as binary. */
export function* readSides(
  repo: Repository,
  { path, before, after }: Delta,
  settings: DiffSettings,
): Task<Omit<Comparison, 'hunks'>> {
  const contents = yield* contentsOf(repo.objects, [before, after]);
  const declared = attributeOf(repo, path, 'diff');
  if (repo.proc.due(200)) yield;
  return { contents, binary: !settings.text && (typeof declared === 'boolean' ? !declared : contents.some(isBinary)) };
}

export function* compareContents(repo: Repository, delta: Delta, settings: DiffSettings): Task<Comparison> {
  const { contents, binary } = yield* readSides(repo, delta, settings);
  if (binary || delta.before?.oid === delta.after?.oid) return { contents, binary, hunks: [] };
  const [oldLines, newLines] = yield* linesIn(repo.objects, contents);
  const isMinor = ({ oldStart, oldEnd, newStart, newEnd }: Change): boolean =>
    settings.ignoreBlankLines &&
    [...oldLines.slice(oldStart, oldEnd), ...newLines.slice(newStart, newEnd)].every((line) => line.trim() === '');
  const changes = yield* readableChanges(oldLines, newLines, normalizerOf(settings));
  for (const { oldStart, oldEnd, newStart, newEnd } of changes)
    repo.objects.inUse.add((oldEnd - oldStart + newEnd - newStart) * 2 * LINE_BYTES);
  const context = settings.unified ?? Number(repo.config.get('diff.context') ?? 3);
  const hunks = addHeadings(groupHunks(oldLines, newLines, changes, context, isMinor), oldLines, headingOf);
  return {
    contents,
    binary,
    hunks: hunks.map((hunk) => ({
      ...hunk,
      lines: hunk.lines.map(({ mark, text, newText }) => ({ mark, text: newText ?? text })),
    })),
  };
}

function* markWords(oldText: string, newText: string, colored: boolean): Task<string> {
  const [oldWords, newWords] = [oldText, newText].map((text) => [...text.matchAll(/\S+/g)]);
  const span = (words: RegExpExecArray[], start: number, end: number): [number, number] => {
    const last = end > 0 ? words[end - 1].index + words[end - 1][0].length : 0;
    return [start < end ? words[start].index : last, last];
  };
  const mark = (text: string, color: string, open: string, close: string): string =>
    text.replace(/[^\n]+/g, (run) => (colored ? COLORED(color, run) : open + run + close));
  if (newText === '') return mark(oldText, COLORS.red, '[-', '-]');
  let [result, done] = ['', 0];
  for (const change of yield* plainChanges(oldWords.map(String), newWords.map(String))) {
    const [start, end] = span(newWords, change.newStart, change.newEnd);
    result +=
      newText.slice(done, start) +
      mark(oldText.slice(...span(oldWords, change.oldStart, change.oldEnd)), COLORS.red, '[-', '-]') +
      mark(newText.slice(start, end), COLORS.green, '{+', '+}');
    done = end;
  }
  return result + newText.slice(done);
}

function* formatWords(hunk: Hunk, colored: boolean): Task<string> {
  let text = `${formatUnifiedHunk(hunk).split('\n', 1)[0]}\n`;
  let pending = { '-': '', '+': '' };
  for (const line of [...hunk.lines, undefined]) {
    const whole = line?.text.replace(/(?<!\n)$/, '\n') ?? '';
    if (line && line.mark !== ' ') pending[line.mark] += whole;
    else {
      text += (yield* markWords(pending['-'], pending['+'], colored)) + whole;
      pending = { '-': '', '+': '' };
    }
  }
  return text;
}

const LINE_COLORS = { '@': COLORS.cyan, '-': COLORS.red, '+': COLORS.green, ' ': '' };

export function* formatPatch(
  repo: Repository,
  delta: Delta,
  { contents, binary, hunks }: Comparison,
  settings: DiffSettings,
  paint: Paint,
): Task<string> {
  const { before, after, path, oldPath } = delta;
  const [oldName, newName] = [
    [settings.srcPrefix, oldPath],
    [settings.dstPrefix, path],
  ].map(([prefix, name]) => repo.quote((settings.noPrefix ? '' : prefix) + name.replace(/^\//, '')));
  const header = [`diff --git ${oldName} ${newName}`];
  if (!before && after) header.push(`new file mode ${octal(after.mode)}`);
  if (before && !after) header.push(`deleted file mode ${octal(before.mode)}`);
  if (before && after && before.mode !== after.mode)
    header.push(`old mode ${octal(before.mode)}`, `new mode ${octal(after.mode)}`);
  if (delta.status === 'R')
    header.push(
      `similarity index ${delta.similarity}%`,
      `rename from ${repo.quote(oldPath)}`,
      `rename to ${repo.quote(path)}`,
    );
  if (header.length === 1 && !binary && hunks.length === 0) return '';
  const differs = before?.oid !== after?.oid;
  const digits = settings.fullIndex || (binary && settings.binary) ? 40 : settings.abbrev;
  const ids = [before, after].map((entry) => repo.objects.abbreviate(entry?.oid ?? NO_OID, digits));
  if (differs)
    header.push(`index ${ids.join('..')}${before && before.mode === after?.mode ? ` ${octal(before.mode)}` : ''}`);
  const labels = [before ? oldName : '/dev/null', after ? newName : '/dev/null'];
  if (hunks.length > 0)
    header.push(...labels.map((label, i) => `${i ? '+++' : '---'} ${label}${label.includes(' ') ? '\t' : ''}`));
  let text = lines(header, (line) => paint(COLORS.bold, line));
  if (binary && differs)
    text += settings.binary
      ? `GIT binary patch\n${yield* encodeLiteral(repo.proc, contents[1])}${yield* encodeLiteral(repo.proc, contents[0])}`
      : `Binary files ${labels.join(' and ')} differ\n`;
  for (const hunk of hunks) {
    if (settings.wordDiff || settings.colorWords) text += yield* formatWords(hunk, settings.wordDiff !== 'plain');
    else
      text += formatUnifiedHunk(hunk, paint === PLAIN ? {} : { paint: (role, line) => paint(LINE_COLORS[role], line) });
  }
  return text;
}

/** What `--check` finds in the added lines. */
export function whitespaceFaults(path: string, { hunks, contents }: Comparison): string {
  let report = '';
  for (const hunk of hunks) {
    for (const [i, { mark, text }] of newSide(hunk).entries()) {
      if (mark !== '+') continue;
      const place = `${path}:${hunk.newStart + i + 1}`;
      const faults = [
        /[ \t\r]\n?$/.test(text) && 'trailing whitespace',
        /^[ \t]* \t/.test(text) && 'space before tab in indent',
      ].filter(Boolean);
      if (/^([<=>|])\1{6}(\s|$)/.test(text)) report += `${place}: leftover conflict marker\n`;
      if (faults.length > 0) report += `${place}: ${faults.join(', ')}.\n+${text.replace(/\n$/, '')}\n`;
    }
  }
  const last = hunks.at(-1);
  if (last?.lines.at(-1)?.mark !== '+' || contents[1].length === 0) return report;
  const [oldBlanks, newBlanks] = [oldSide(last), newSide(last)].map(
    (side) => side.length - 1 - side.findLastIndex(({ text }) => text.trim() !== ''),
  );
  return newBlanks > oldBlanks
    ? `${report}${path}:${last.newStart + newSide(last).length - newBlanks + 1}: new blank line at EOF.\n`
    : report;
}
