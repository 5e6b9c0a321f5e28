// The changes to one file, as a patch.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import type { HunkStyle } from '../../../text/diff/index.ts';
import {
  addHeadings,
  type Change,
  formatUnifiedHeader,
  formatUnifiedLines,
  groupHunks,
  type Hunk,
  hunkOf,
  newSide,
  oldSide,
} from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import type { Repository } from '../repository.ts';
import { contentsOf, isBinary, LINE_BYTES, linesIn } from '../store/contents.ts';
import { NO_OID } from '../store/objects.ts';
import { COLORS, lines, octal, type Paint, PLAIN } from '../wording.ts';
import { attributeOf } from '../work/attributes.ts';
import { encodeLiteral } from './binary.ts';
import type { Delta } from './deltas.ts';
import { readableChanges } from './lines.ts';
import { algorithmOf, type DiffSettings, normalizerOf } from './options.ts';
import { formatWords } from './words.ts';

export interface Comparison {
  readonly contents: Uint8Array[];
  readonly binary: boolean;
  readonly hunks: readonly Hunk[];
}

/** What a hunk's header shows of a line that starts a function. */
export const headingOf = (line: string): string | undefined =>
  /^[a-z_$]/i.test(line)
    ? decode(encode(line).subarray(0, 80))
        .replace(/[\udc80-\udcff]+$/u, '')
        .trimEnd()
    : undefined;

/** Hunks whose context takes in the whole functions that they change, with the comments above those. */
function functionHunks(oldLines: string[], newLines: string[], changes: readonly Change[], context: number): Hunk[] {
  const groups: { start: number; end: number; changes: Change[] }[] = [];
  const isBlank = (at: number): boolean => oldLines[at].trim() === '';
  for (const change of changes) {
    const { oldStart, oldEnd, newStart, newEnd } = change;
    const appendsFunction = oldStart === oldLines.length && newLines.slice(newStart, newEnd).some(headingOf);
    let [start, end] = [Math.min(oldStart, oldLines.length - 1), oldEnd];
    while (start > 0 && !headingOf(oldLines[start])) start--;
    while (start > 0 && !isBlank(start - 1) && !headingOf(oldLines[start - 1])) start--;
    while (end < oldLines.length && !headingOf(oldLines[end])) end++;
    if (end < oldLines.length) while (end > oldEnd && isBlank(end - 1)) end--;
    start = Math.max(0, Math.min(appendsFunction ? oldStart : start, oldStart - context));
    end = Math.max(end, oldEnd + context);
    const last = groups.at(-1);
    if (last && start <= last.end) {
      last.changes.push(change);
      last.end = end;
    } else groups.push({ start, end, changes: [change] });
  }
  return groups.map(({ start, end, changes: own }) => hunkOf(oldLines, newLines, own, start, end));
}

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
  const sources = settings.ignoreMatchingLines;
  const ignored = sources.length > 0 ? yield* loadPattern(repo.proc, sources, { dialect: 'extended' }) : undefined;
  const isIgnored = (line: string): boolean =>
    (settings.ignoreBlankLines && line.trim() === '') || !!ignored?.test(withoutNewline(line));
  const isMinor = ({ oldStart, oldEnd, newStart, newEnd }: Change): boolean =>
    oldLines.slice(oldStart, oldEnd).every(isIgnored) && newLines.slice(newStart, newEnd).every(isIgnored);
  const changes = yield* readableChanges(oldLines, newLines, {
    normalize: normalizerOf(settings),
    algorithm: algorithmOf(settings, repo.config.get('diff.algorithm')),
  });
  for (const { oldStart, oldEnd, newStart, newEnd } of changes)
    repo.objects.inUse.add((oldEnd - oldStart + newEnd - newStart) * 2 * LINE_BYTES);
  const context = settings.unified ?? Number(repo.config.get('diff.context') ?? 3);
  const hunks = addHeadings(
    settings.functionContext
      ? functionHunks(oldLines, newLines, changes, context)
      : groupHunks(oldLines, newLines, changes, context, isMinor),
    oldLines,
    headingOf,
  );
  return {
    contents,
    binary,
    hunks: hunks.map((hunk) => ({
      ...hunk,
      lines: hunk.lines.map((line) => (line.newText ? { mark: line.mark, text: line.newText } : line)),
    })),
  };
}

const LINES_A_TURN = 4096;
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
  ].map(([prefix, name]) =>
    repo.quote((settings.noPrefix || repo.config.flag('diff.noprefix') ? '' : prefix) + name.replace(/^\//, '')),
  );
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
  const { wordDiffRegex, wordDiff = settings.colorWords ? 'color' : wordDiffRegex && 'plain' } = settings;
  const word = wordDiffRegex ? yield* loadPattern(repo.proc, wordDiffRegex, { dialect: 'extended' }) : undefined;
  const style: HunkStyle = paint === PLAIN ? {} : { paint: (role, line) => paint(LINE_COLORS[role], line) };
  for (const hunk of hunks) {
    text += wordDiff ? yield* formatWords(hunk, wordDiff, word) : formatUnifiedHeader(hunk, style);
    for (let at = 0; at < hunk.lines.length && !wordDiff; at += LINES_A_TURN) {
      text += formatUnifiedLines(hunk.lines.slice(at, at + LINES_A_TURN), style);
      if (repo.proc.due(32)) yield;
    }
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
