// Compares the contents of two files and prints the result.

import { checkStringLength, type Process, type Task } from '../../../kernel/index.ts';
import { decodeLatin1, encodeLatin1 } from '../../../text/byte-strings.ts';
import { concatBytes, countByte, equalBytes, NEWLINE } from '../../../text/bytes.ts';
import { splitIntoBytes } from '../../../text/codec.ts';
import { strftime } from '../../../text/dates/index.ts';
import type { LineList } from '../../../text/diff/byte-lines.ts';
import { ByteLines } from '../../../text/diff/byte-lines.ts';
import { diffByteLines } from '../../../text/diff/changes.ts';
import {
  addHeadings,
  type Change,
  formatContextHunk,
  formatNormalHunk,
  formatUnifiedHunk,
  groupHunks,
  type HunkStyle,
} from '../../../text/diff/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { escapeUnprintable } from '../../../text/quote.ts';
import type { Regex } from '../../../text/regex/index.ts';
import { formatColumns } from './columns.ts';
import { formatMerged } from './merged.ts';
import { ignoresTrailingSpace, normalizeLines, normalizesLines } from './normalize.ts';
import type { DiffFlags, DiffFormat } from './options.ts';
import { listRuns } from './runs.ts';
import { formatEdScript, formatRcs } from './scripts.ts';

export interface ComparisonSettings {
  readonly flags: DiffFlags;
  readonly format: DiffFormat;
  readonly context: number;
  readonly colored: boolean;
  readonly ignored: Regex | undefined;
  readonly headings: Regex | undefined;
  /** The command with its options, which heads each file's diff in a directory. */
  readonly commandLine: string;
}

export interface FileVersion {
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly mtimeMs: number;
}

/** A NUL within so many bytes makes a file binary. */
const SNIFFED = 4096;
/** Roughly the memory for one line during the search, and for one line's string apart from its text. */
const SEARCH_LINE_BYTES = 36;
const TEXT_LINE_BYTES = 84;
const COLORS = { '-': 31, '+': 32, '@': 36, ' ': undefined };

const paint = (color: number | undefined, text: string): string => (color ? `\x1b[${color}m${text}\x1b[0m` : text);

/** Whether equal files have output too. */
export const printsEqualLines = ({ format, flags }: ComparisonSettings): boolean =>
  !flags.brief && (format === 'merged' || (format === 'columns' && !flags.suppressCommonLines));

/** Compares two versions and prints the result. Returns whether they differ. */
export function* compareContents(
  proc: Process,
  settings: ComparisonSettings,
  versions: FileVersion[],
  inDirectory: boolean,
): Task<boolean> {
  const { flags, format, context, ignored } = settings;
  const [a, b] = versions.map(({ bytes }) => bytes);
  const names = versions.map(({ path }, i) => flags.label[i] ?? path).join(' and ');
  const normalizes = normalizesLines(flags);
  const isBinary = !flags.text && [a, b].some((bytes) => bytes.subarray(0, SNIFFED).includes(0));
  const identical = equalBytes(a, b);
  if (identical && (isBinary || !printsEqualLines(settings))) return false;
  if (isBinary || (flags.brief && !normalizes && !ignored && !flags.ignoreBlankLines && !flags.stripTrailingCr)) {
    proc.stdout.print(`${flags.brief ? 'Files' : 'Binary files'} ${names} differ\n`);
    return true;
  }
  checkStringLength(proc.limits, Math.max(a.length, b.length));
  const lineCount = countByte(a, NEWLINE) + countByte(b, NEWLINE);
  const decodesAll =
    format === 'columns' ? printsEqualLines(settings) : !['normal', 'unified', 'context'].includes(format);
  const textBytes = 2 * (a.length + b.length) + TEXT_LINE_BYTES * lineCount;
  let memory = 0;
  const reserve = (bytes: number): void => {
    proc.reserve(bytes);
    memory += bytes;
  };
  reserve(SEARCH_LINE_BYTES * lineCount + (decodesAll ? textBytes : 0));
  // An ed script cannot say that a last newline is missing.
  const unended = format === 'ed' ? versions.filter(({ bytes }) => (bytes.at(-1) ?? NEWLINE) !== NEWLINE) : [];
  const linesOf = (version: FileVersion): Task<ByteLines> => {
    const bytes = unended.includes(version) ? concatBytes([version.bytes, Uint8Array.of(NEWLINE)]) : version.bytes;
    return ByteLines.of(flags.stripTrailingCr ? encodeLatin1(decodeLatin1(bytes).replaceAll('\r\n', '\n')) : bytes);
  };
  const oldLines = yield* linesOf(versions[0]);
  const newLines = yield* linesOf(versions[1]);
  const search = { minimal: flags.minimal, horizon: Math.max(context, flags.horizonLines) };
  const normalized = normalizes
    ? [yield* normalizeLines(oldLines, flags, reserve), yield* normalizeLines(newLines, flags, reserve)]
    : undefined;
  const changes = yield* diffByteLines(oldLines, newLines, search, normalized);
  if (!decodesAll) {
    const shown = changes.reduce((sum, change) => sum + shownBytes(oldLines, newLines, change, context), 0);
    reserve(Math.min(shown, textBytes));
  }

  const minor = findIgnorable(settings, oldLines, newLines, changes);
  const major = changes.filter((change) => !minor.has(change));

  if (flags.brief) {
    if (major.length > 0) proc.stdout.print(`Files ${names} differ\n`);
  } else if (major.length > 0 || printsEqualLines(settings)) {
    proc.stdout.print(formatHeader(proc, settings, versions, inDirectory));
    for (const piece of formatChanges(settings, oldLines, newLines, changes, minor)) {
      proc.stdout.print(piece);
      if (proc.due()) yield;
    }
  }
  for (const { path } of unended) proc.fail(`${path}: No newline at end of file\n`);
  proc.reserve(-memory);
  return major.length > 0;
}

/** The changes that -B and -I ignore. */
function findIgnorable(
  { flags, ignored }: ComparisonSettings,
  oldLines: ByteLines,
  newLines: ByteLines,
  changes: Change[],
): Set<Change> {
  if (!flags.ignoreBlankLines && !ignored) return new Set();
  const blank = ignoresTrailingSpace(flags) ? /^[ \t-\r]*$/ : /^\n$/;
  const isTrivial = (line: string): boolean =>
    (flags.ignoreBlankLines && blank.test(line)) || ignored?.test(withoutNewline(line)) === true;
  return new Set(
    changes.filter(
      ({ oldStart, oldEnd, newStart, newEnd }) =>
        oldLines.slice(oldStart, oldEnd).every(isTrivial) && newLines.slice(newStart, newEnd).every(isTrivial),
    ),
  );
}

/** The output in the chosen format, in pieces. A change in `minor` shows only inside the hunk of another. */
function formatChanges(
  settings: ComparisonSettings,
  oldLines: ByteLines,
  newLines: ByteLines,
  changes: Change[],
  minor: Set<Change>,
): Iterable<string> {
  const { flags, format, colored } = settings;
  const major = changes.filter((change) => !minor.has(change));
  if (format === 'ed') return formatEdScript(major, newLines.slice());
  if (format === 'rcs') return formatRcs(major, newLines.slice());
  if (format !== 'columns' && format !== 'merged') return formatHunks(settings, oldLines, newLines, changes, minor);
  const runs = listRuns(major, oldLines.length, newLines.length);
  if (format === 'merged') {
    const [before, after] = [oldLines, newLines].map((lines) =>
      flags.expandTabs ? lines.slice().map((line) => expandTabs(line, flags.tabsize)) : lines.slice(),
    );
    return formatMerged(runs, before, after, flags);
  }
  return formatColumns(runs, oldLines, newLines, flags, (mark, row) => (colored ? paint(COLORS[mark], row) : row));
}

/** About what a change takes once its lines and their context are strings. */
function shownBytes(oldLines: ByteLines, newLines: ByteLines, change: Change, context: number): number {
  const { oldStart, oldEnd, newStart, newEnd } = change;
  const text =
    oldLines.starts[oldEnd] - oldLines.starts[oldStart] + newLines.starts[newEnd] - newLines.starts[newStart];
  return 2 * text + TEXT_LINE_BYTES * (oldEnd - oldStart + newEnd - newStart + 2 * context);
}

function expandTabs(line: string, tabsize: number): string {
  return line.split('\t').reduce((done, piece) => done + ' '.repeat(tabsize - (done.length % tabsize)) + piece);
}

function quoteForPatch(path: string): string {
  if (!/[^!-~]|["\\]/.test(path)) return path;
  return `"${escapeUnprintable(splitIntoBytes(path.replace(/["\\]/g, '\\$&')))}"`;
}

function formatHeader(
  proc: Process,
  { flags, format, colored, commandLine }: ComparisonSettings,
  versions: FileVersion[],
  inDirectory: boolean,
): string {
  const names = versions.map(({ path }, i) => flags.label[i] ?? quoteForPatch(path));
  const command = inDirectory ? `${commandLine} ${names.join(' ')}\n` : '';
  if (format !== 'unified' && format !== 'context') return command;
  const marks = format === 'unified' ? ['---', '+++'] : ['***', '---'];
  const lines = versions.map(({ mtimeMs }, i) => {
    const stamp = i < flags.label.length ? '' : `\t${strftime('%Y-%m-%d %H:%M:%S.%N %z', mtimeMs, proc.env.get('TZ'))}`;
    return `${paint(colored ? 1 : undefined, `${marks[i]} ${names[i]}${stamp}`)}\n`;
  });
  return command + lines.join('');
}

function* formatHunks(
  { flags, format, context, colored, headings }: ComparisonSettings,
  oldLines: LineList,
  newLines: LineList,
  changes: Change[],
  minor: Set<Change>,
): Generator<string> {
  const style: HunkStyle = {
    paint: colored ? (role, line) => paint(COLORS[role], line) : undefined,
    lead(prefix, line) {
      if (line === '' && flags.suppressBlankEmpty) return prefix.trimEnd();
      const start = flags.initialTab ? `${prefix.length > 1 ? prefix[0] : prefix.trim()}\t` : prefix;
      return start + (flags.expandTabs ? expandTabs(line, flags.tabsize) : line);
    },
  };
  let hunks = groupHunks(oldLines, newLines, changes, context, (change) => minor.has(change));
  if (headings) {
    hunks = addHeadings(hunks, oldLines, (line) =>
      headings.test(withoutNewline(line)) ? splitIntoBytes(line.trimStart()).slice(0, 40).trimEnd() : undefined,
    );
  }
  let formatHunk = formatNormalHunk;
  if (format === 'unified') formatHunk = formatUnifiedHunk;
  if (format === 'context') formatHunk = formatContextHunk;
  for (const hunk of hunks) yield formatHunk(hunk, style);
}
