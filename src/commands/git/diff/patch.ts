// The changes to one file, as a patch.

import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { decode, encode } from '../../../text/codec.ts';
import {
  addHeadings,
  type Change,
  formatUnifiedHeader,
  formatUnifiedLines,
  groupHunks,
  type Hunk,
  hunkOf,
} from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN, RESET } from '../colors.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentsOf, isBinary, LINE_BYTES } from '../store/contents.ts';
import { NO_OID } from '../store/objects.ts';
import { lines, octal } from '../wording.ts';
import { attributeOf } from '../work/attributes.ts';
import { encodeLiteral } from './binary.ts';
import type { ContentComparison, Delta } from './deltas.ts';
import { isPair } from './deltas.ts';
import type { Headings } from './headings.ts';
import { driverOf, headingsOf } from './headings.ts';
import { diffContents } from './lines.ts';
import { algorithmOf, type DiffSettings, normalizerOf, wantsPatch } from './options.ts';
import type { WhitespaceRules } from './whitespace.ts';
import { firstNewBlankAtEnd, splitAtFaults, whitespaceRules } from './whitespace.ts';
import { formatWords } from './words.ts';

/** Hunks whose context takes in the whole functions that they change, with the comments above those. */
function functionHunks(
  oldLines: string[],
  newLines: string[],
  changes: readonly Change[],
  context: number,
  headingOf: Headings,
): Hunk[] {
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

/** Runs `work` on files that hold some contents, and then removes those. */
export function* withTemporaryFiles<Result>(
  { fs, proc }: Repository,
  contents: readonly Uint8Array[],
  work: (paths: string[]) => Task<Result>,
): Task<Result> {
  const paths = contents.map((_, at) => `/tmp/git-blob-${proc.pid}-${at}`);
  try {
    for (const [at, path] of paths.entries()) fs.writeFile(path, contents[at], 0o600);
    return yield* work(paths);
  } finally {
    for (const path of paths) if (fs.find(path)) fs.unlink(path);
  }
}

export function* convertToText(repo: Repository, command: string, bytes: Uint8Array): Task<Uint8Array> {
  const text = yield* withTemporaryFiles(repo, [bytes], (paths) => repo.outputOf(command, paths));
  if (!text) throw fatal(`unable to read files to diff: '${command}' failed`);
  return text;
}

/** Reads both versions of a file, and decides whether to treat them as binary. It leaves the hunks empty. */
export function* readSides(
  repo: Repository,
  { path, before, after }: Delta,
  settings: DiffSettings,
): Task<ContentComparison> {
  const stored = yield* contentsOf(repo.objects, [before, after]);
  const driver = driverOf(repo, path);
  const converter = wantsPatch(settings) && !settings.noTextconv && repo.config.get(`diff.${driver}.textconv`);
  const contents: Uint8Array[] = [];
  for (const [at, bytes] of stored.entries())
    contents.push(converter && [before, after][at] ? yield* convertToText(repo, converter, bytes) : bytes);
  const isText = repo.config.get(`diff.${driver}.binary`) && !repo.config.flag(`diff.${driver}.binary`);
  const declared = converter ? true : (isText ?? attributeOf(repo, path, 'diff'));
  if (repo.proc.due(8)) yield;
  const binary = !settings.text && (typeof declared === 'boolean' ? !declared : contents.some(isBinary));
  return { contents, binary, hunks: [] };
}

/** Where differences were ignored, git shows the context as the new file spells it. */
const withNewSpelling = (hunk: Hunk): Hunk => ({
  ...hunk,
  lines: hunk.lines.map((line) => (line.newText ? { mark: line.mark, text: line.newText } : line)),
});

export function* compareContents(repo: Repository, delta: Delta, settings: DiffSettings): Task<ContentComparison> {
  const { contents, binary } = yield* readSides(repo, delta, settings);
  if (delta.after?.dirt?.modified) contents[1] = encode(decode(contents[1]).replace('\n', '-dirty\n'));
  else if (binary || delta.before?.oid === delta.after?.oid) return { contents, binary, hunks: [] };
  const sources = settings.ignoreMatchingLines;
  const ignored = sources.length > 0 ? yield* loadPattern(repo.proc, sources, { dialect: 'extended' }) : undefined;
  const isIgnored = (line: string): boolean =>
    (settings.ignoreBlankLines && line.trim() === '') || !!ignored?.test(withoutNewline(line));
  const isMinor = ({ oldStart, oldEnd, newStart, newEnd }: Change): boolean =>
    (settings.ignoreBlankLines || ignored !== undefined) &&
    oldLines.slice(oldStart, oldEnd).every(isIgnored) &&
    newLines.slice(newStart, newEnd).every(isIgnored);
  const normalize = normalizerOf(settings);
  const { oldLines, newLines, changes } = yield* diffContents(repo.objects, contents, {
    normalize,
    algorithm: algorithmOf(settings, repo.config.get('diff.algorithm')),
  });
  for (const { oldStart, oldEnd, newStart, newEnd } of changes)
    repo.objects.inUse.add((oldEnd - oldStart + newEnd - newStart) * 2 * LINE_BYTES);
  const context = settings.unified ?? repo.config.number('diff.context') ?? 3;
  if (context < 0) throw fatal("bad config variable 'diff.context'");
  const headingOf = yield* headingsOf(repo, delta.path);
  const grouped = settings.functionContext
    ? functionHunks(oldLines.slice(), newLines.slice(), changes, context, headingOf)
    : groupHunks(oldLines, newLines, changes, context, isMinor, settings.interHunkContext);
  const hunks = wantsPatch(settings) ? addHeadings(grouped, oldLines, headingOf) : grouped;
  return { contents, binary, hunks: normalize ? hunks.map(withNewSpelling) : hunks };
}

const LINES_A_TURN = 4096;
const FAULT_COLOR = '41';
const LINE_STYLES = { '-': [COLORS.red, 'old'], '+': [COLORS.green, 'new'], ' ': ['', 'context'] } as const;

/** A hunk in colours. Git ends even a line without a colour with a reset. */
function paintHunk(
  hunk: Hunk,
  paint: Paint,
  rules: WhitespaceRules,
  { wsErrorHighlight }: DiffSettings,
  firstBlank = Infinity,
): string {
  const closed = (code: string, text: string, slot: string): string =>
    paint(code, text, slot).replace(/^(?!.*\x1b\[m$).*/s, `$&${RESET}`);
  const header = formatUnifiedHeader({ ...hunk, heading: undefined }).trimEnd();
  let text = `${paint(COLORS.cyan, header, 'frag')}${hunk.heading ? ` ${RESET}${closed('', hunk.heading, 'func')}` : ''}\n`;
  let number = hunk.newStart;
  for (const { mark, text: line } of hunk.lines) {
    const [code, slot] = LINE_STYLES[mark];
    const body = withoutNewline(line);
    const pieces = splitAtFaults(body, rules).map((piece) => {
      if (piece.fault) return paint(FAULT_COLOR, piece.text, 'whitespace');
      return piece.isIndent ? piece.text : closed(code, piece.text, slot);
    });
    if (!wsErrorHighlight.split(',').some((kind) => kind.replace('default', 'new') === slot || kind === 'all'))
      text += closed(code, mark + body.replace(/\r$/, ''), slot) + (body.endsWith('\r') ? '\r' : '');
    else if (mark === '+' && number >= firstBlank) text += paint(FAULT_COLOR, mark + body, 'whitespace');
    else text += (code ? closed(code, mark, slot) : mark) + pieces.join('');
    text += line.endsWith('\n') ? '\n' : `\n${closed('', '\\ No newline at end of file', 'context')}\n`;
    if (mark !== '-') number++;
  }
  return text;
}

/** The lines of a header that tell of a new or deleted file, a changed mode, a rename or a copy. */
function eventLines(repo: Repository, delta: Delta): string[] {
  const { before, after, path, oldPath } = delta;
  const header: string[] = [];
  if (!before && after) header.push(`new file mode ${octal(after.mode)}`);
  if (before && !after) header.push(`deleted file mode ${octal(before.mode)}`);
  if (before && after && before.mode !== after.mode)
    header.push(`old mode ${octal(before.mode)}`, `new mode ${octal(after.mode)}`);
  const verb = delta.status === 'R' ? 'rename' : 'copy';
  if (isPair(delta))
    header.push(
      `similarity index ${delta.similarity}%`,
      `${verb} from ${repo.quote(oldPath)}`,
      `${verb} to ${repo.quote(path)}`,
    );
  return header;
}

function* formatHunks(
  repo: Repository,
  path: string,
  comparison: ContentComparison,
  settings: DiffSettings,
  paint: Paint,
): Task<string> {
  const { hunks } = comparison;
  const { wordDiff = settings.colorWords ? 'color' : settings.wordDiffRegex && 'plain' } = settings;
  const {
    wordDiffRegex = repo.config.get(`diff.${driverOf(repo, path)}.wordRegex`) ?? repo.config.get('diff.wordRegex'),
  } = settings;
  const word = wordDiffRegex ? yield* loadPattern(repo.proc, wordDiffRegex, { dialect: 'extended' }) : undefined;
  if (paint !== PLAIN && !wordDiff) {
    const rules = whitespaceRules(repo, path);
    const firstBlank = firstNewBlankAtEnd(comparison, rules);
    return lines(hunks, (hunk) => paintHunk(hunk, paint, rules, settings, firstBlank), '');
  }
  let text = '';
  for (const hunk of hunks) {
    text += wordDiff ? yield* formatWords(hunk, wordDiff, word) : formatUnifiedHeader(hunk);
    for (let at = 0; at < hunk.lines.length && !wordDiff; at += LINES_A_TURN) {
      text += formatUnifiedLines(hunk.lines.slice(at, at + LINES_A_TURN));
      if (repo.proc.due(hunk.lines.length)) yield;
    }
  }
  return text;
}

/** One file's patch with its header. It is empty where the options ignore all that has changed. */
export function* formatPatch(
  repo: Repository,
  delta: Delta,
  comparison: ContentComparison,
  settings: DiffSettings,
  paint: Paint,
): Task<string> {
  const { before, after, path, oldPath } = delta;
  const { contents, binary, hunks } = comparison;
  const nameOf = (prefix: string, name: string): string =>
    repo.quote((settings.noPrefix ? '' : prefix) + (name[0] === '/' ? name.slice(1) : name));
  const [oldName, newName] = [nameOf(settings.srcPrefix ?? 'a/', oldPath), nameOf(settings.dstPrefix ?? 'b/', path)];
  const header = [`diff --git ${oldName} ${newName}`, ...eventLines(repo, delta)];
  if (header.length === 1 && !binary && hunks.length === 0) return '';
  const differs = before?.oid !== after?.oid;
  const digits = settings.fullIndex || (binary && settings.binary) ? 40 : settings.abbrev;
  const ids = [before, after].map((entry) => repo.objects.abbreviate(entry?.oid ?? NO_OID, digits));
  if (differs)
    header.push(`index ${ids.join('..')}${before && before.mode === after?.mode ? ` ${octal(before.mode)}` : ''}`);
  const labels = [before ? oldName : '/dev/null', after ? newName : '/dev/null'];
  if (!after && settings.irreversibleDelete) return lines(header, (line) => paint(COLORS.bold, line, 'meta'));
  if (hunks.length > 0)
    header.push(...labels.map((label, i) => `${i ? '+++' : '---'} ${label}${label.includes(' ') ? '\t' : ''}`));
  let text = lines(header, (line) =>
    line.endsWith('\t') ? `${paint(COLORS.bold, line.slice(0, -1), 'meta')}\t` : paint(COLORS.bold, line, 'meta'),
  );
  if (binary && differs)
    text += settings.binary
      ? `GIT binary patch\n${yield* encodeLiteral(repo.proc, contents[1])}${yield* encodeLiteral(repo.proc, contents[0])}`
      : `Binary files ${labels.join(' and ')} differ\n`;
  return text + (yield* formatHunks(repo, path, comparison, settings, paint));
}
