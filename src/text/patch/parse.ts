// Finds the patches for single files in a text: unified, context, normal or git's, with anything between them.
import { byteToText, joinRawBytes } from '../codec.ts';
import { type Hunk, reverseHunk } from '../diff/index.ts';
import { HunkReader, PatchError, type PatchFormat } from './hunk-reader.ts';

/** What a patch says about the file before or after it. */
export interface PatchedFile {
  /** As written, with any `a/` before it. */
  name?: string;
  /** What follows the name, such as a time. */
  stamp?: string;
  /** The file does not exist on this side. */
  absent?: boolean;
  /** With the bits for its type, as git writes it. */
  mode?: number;
}

export interface FilePatch {
  before: PatchedFile;
  after: PatchedFile;
  format: PatchFormat;
  hunks: Hunk[];
  /** The text from the last patch up to this one's first hunk. */
  preamble: readonly string[];
  /** The line of the first hunk, counted from 1. */
  line: number;
  indexName?: string;
  isGit?: boolean;
  isBinary?: boolean;
  move?: 'rename' | 'copy';
  strippedReturns?: boolean;
  indent?: number;
  /** Why the hunk after the last one here could not be read. Nothing is read beyond it. */
  fault?: PatchError;
}

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NAME_AND_STAMP = new RegExp(String.raw`^\s*(${QUOTED}|[^\t]*?(?= *\t)|\S*)(.*)`);
const TWO_NAMES = new RegExp(`^(${QUOTED}|.+?) (${QUOTED}|b/.+|\\S+)$`);

/**
 * Reads all patches in a text. A header that ends in CRLF makes it drop the CRs of the hunks' lines, unless
 * `keepReturns` is set.
 */
export function* parsePatch(text: string, keepReturns = false, recounts = false): Generator<undefined, FilePatch[]> {
  const reader = new HunkReader(text.replace(/^\ufeff/, ''));
  const patches: FilePatch[] = [];
  reader.recounts = recounts;
  while (reader.at < reader.lines.length) {
    const patch = yield* readHeader(reader);
    if (!patch) break;
    patches.push(patch);
    patch.strippedReturns &&= !keepReturns;
    reader.stripsReturns = patch.strippedReturns ?? false;
    try {
      while (reader.formatAhead() === patch.format) {
        patch.hunks.push(reader.read(patch.format));
        if (patch.hunks.length % 256 === 0) yield;
      }
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      patch.fault = error;
      break;
    }
    reader.stripsReturns = false;
  }
  return patches;
}

function* readHeader(reader: HunkReader): Generator<undefined, FilePatch | undefined> {
  const start = reader.at;
  const patch: FilePatch = { before: {}, after: {}, format: 'unified', hunks: [], preamble: [], line: 0 };
  let afterStars = false;
  let format: PatchFormat | undefined;
  for (; reader.at < reader.lines.length; reader.at++) {
    reader.indent = reader.lines[reader.at].search(/[^ \t]|$/);
    format = reader.formatAhead();
    const line = reader.peek().replace(/\r?\n$/, '');
    if (format || (patch.isGit && line.startsWith('diff --git '))) break;
    if (/^(\*\*\*|---|\+\+\+) /.test(line)) {
      readName(line[0] === '+' || (line[0] === '-' && afterStars) ? patch.after : patch.before, line.slice(4));
      patch.strippedReturns = reader.peek().endsWith('\r\n');
    } else if (line.startsWith('Index:')) patch.indexName = line.slice(6).trim();
    else readGitLine(patch, line);
    afterStars = line.startsWith('*** ');
    if (reader.at % 4096 === 4095) yield;
  }
  if (!format && !patch.isGit) return undefined;
  const preamble = reader.lines.slice(start, reader.at);
  return { ...patch, format: format ?? 'unified', preamble, line: reader.at + 1, indent: format && reader.indent };
}

function unquote(name: string): string {
  if (!name.startsWith('"')) return name;
  const resolve = (_: string, code: string): string => {
    const letter = 'abtnvfr'.indexOf(code);
    if (/^\d/.test(code)) return byteToText(Number.parseInt(code, 8));
    return letter < 0 ? code : byteToText(7 + letter);
  };
  return joinRawBytes(name.slice(1, -1).replace(/\\([0-3][0-7]{2}|\D)/g, resolve));
}

function readName(file: PatchedFile, text: string): void {
  const [, name, stamp] = NAME_AND_STAMP.exec(text) ?? ['', '', ''];
  file.stamp = stamp;
  if (name !== '/dev/null') file.name = unquote(name);
  // `diff -N` dates a missing file to the epoch, in local time.
  file.absent ||=
    name === '/dev/null' ||
    /1970-01-01 00:00:00(\.0+)?( \+0000)?$|Thu Jan {2}1 00:00:00 1970/.test(stamp) ||
    Date.parse(stamp) === 0;
}

function readGitLine(patch: FilePatch, line: string): void {
  if (line.startsWith('diff --git ')) {
    const [, before, after] = TWO_NAMES.exec(line.slice(11)) ?? ['', '', ''];
    Object.assign(patch, { isGit: true, before: { name: unquote(before) }, after: { name: unquote(after) } });
  }
  if (!patch.isGit) return;
  const [, event, mode] = /^(old|new|deleted file|new file) mode ([0-7]+)/.exec(line) ?? [];
  if (mode) (event.startsWith('new') ? patch.after : patch.before).mode = Number.parseInt(mode, 8);
  if (event === 'new file') patch.before.absent = true;
  if (event === 'deleted file') patch.after.absent = true;
  if (line.startsWith('rename from ')) patch.move = 'rename';
  if (line.startsWith('copy from ')) patch.move = 'copy';
  if (/^GIT binary patch|^Binary files .* differ$/.test(line)) patch.isBinary = true;
}

export const reversePatch = (patch: FilePatch): FilePatch => ({
  ...patch,
  before: patch.after,
  after: patch.before,
  hunks: patch.hunks.map(reverseHunk),
});
