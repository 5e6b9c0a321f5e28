// Turns deltas into whatever the diff options ask for.

import { ancestorsOf, joinPath } from '../../../fs/paths.ts';
import { checkStringLength, type Task, UsageError } from '../../../kernel/index.ts';
import { countByte, NEWLINE } from '../../../text/bytes.ts';
import { decode } from '../../../text/codec.ts';
import { compileGlob } from '../../../text/glob/index.ts';
import { splitLines } from '../../../text/lines.ts';
import type { Paint } from '../colors.ts';
import { terminalWidth } from '../columns.ts';
import { fatal } from '../errors.ts';
import type { Repository } from '../repository.ts';
import { contentsOf } from '../store/contents.ts';
import { GITLINK, PROGRAM, SYMLINK } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { snapshotOf } from '../store/trees.ts';
import { lines, octal } from '../wording.ts';
import type { ContentComparison } from './deltas.ts';
import { compareTrees, type Delta, deltaOf, isPair } from './deltas.ts';
import { driverOf } from './headings.ts';
import { type DiffSettings, diffSettings, wantsPatch, wantsStat } from './options.ts';
import { compareContents, formatPatch, readSides, withTemporaryFiles } from './patch.ts';
import { pick } from './pickaxe.ts';
import { findRenames } from './renames.ts';
import { countLines, formatNumstat, formatStat, formatSummary, formatTotals, labelOf, type Tally } from './stat.ts';
import { whitespaceFaults } from './whitespace.ts';

/** Finds renames and copies as the options ask. `oldTree` is where `--find-copies-harder` looks for originals. */
function* pairUp(
  repo: Repository,
  deltas: Delta[],
  settings: DiffSettings,
  oldTree: string | undefined,
): Task<Delta[]> {
  const { findCopies, findCopiesHarder } = settings;
  const isChosen = settings.findRenames !== undefined || findCopies.length > 0 || findCopiesHarder;
  const configured = isChosen ? undefined : repo.config.choice('diff.renames', ['copy', 'copies']);
  if (settings.noRenames || configured === 'false') return deltas;
  const looksEverywhere = findCopiesHarder || findCopies.length > 1;
  const deleted = new Set(deltas.flatMap(({ status, path }) => (status === 'D' ? path : [])));
  const originals = looksEverywhere
    ? [...(oldTree ? yield* snapshotOf(repo.objects, oldTree) : repo.index.entries)].flatMap(([path, entry]) =>
        deleted.has(path) ? [] : deltaOf(path, entry, entry),
      )
    : deltas.filter(({ status }) => status === 'M');
  return yield* findRenames(repo.objects, deltas, {
    threshold: findCopies.at(-1) ?? settings.findRenames,
    limit: settings.renameLimit ?? repo.config.number('diff.renameLimit'),
    originals: looksEverywhere || findCopies.length > 0 || configured?.startsWith('cop') ? originals : undefined,
    onLimit: (needed) =>
      repo.tell(
        `warning: exhaustive rename detection was skipped due to too many files.\nwarning: you may want to set your diff.renameLimit variable to at least ${needed} and retry the command.`,
      ),
  });
}

function inOrderOf(repo: Repository, file: string, deltas: Delta[]): Delta[] {
  const globs = splitLines(repo.fs.readText(file))
    .filter((line) => /^[^#]/.test(line))
    .map((line) => compileGlob(line));
  const rankOf = ({ path }: Delta): number =>
    globs.findIndex((glob) => [path, ...ancestorsOf(path)].some((one) => glob.matches(one))) >>> 0;
  return deltas.sort((a, b) => rankOf(a) - rankOf(b));
}

/** Applies the options that say which deltas count, how they pair up, and in which order they come. */
export function* refine(
  repo: Repository,
  all: readonly Delta[],
  settings: DiffSettings,
  oldTree?: string,
): Task<Delta[]> {
  const { diffFilter = '', reversed, relative, orderFile } = settings;
  const unknown = /[^ACDMRTUXB*]/i.exec(diffFilter);
  if (unknown) throw new UsageError(`unknown change class '${unknown[0]}' in --diff-filter=${diffFilter}`);
  // `--relative` without a value means the working directory.
  const cut = relative === '' ? repo.prefix : ((relative && joinPath(relative, '')) ?? '');
  let deltas: Delta[] = all
    .filter(
      ({ path, before, after }) =>
        path.startsWith(cut) && !(settings.ignoreSubmodules === 'all' && (before ?? after)?.mode === GITLINK),
    )
    .map((delta) => ({ ...delta, path: delta.path.slice(cut.length), oldPath: delta.oldPath.slice(cut.length) }));
  if (reversed)
    deltas = deltas.map((delta) =>
      delta.status === 'U' ? delta : deltaOf(delta.oldPath, delta.after, delta.before, delta.path),
    );
  deltas = yield* pairUp(repo, deltas, settings, oldTree);
  if (orderFile) deltas = inOrderOf(repo, orderFile, deltas);
  return (yield* pick(repo, deltas, settings)).filter(
    ({ status }) =>
      !diffFilter.includes(status.toLowerCase()) && (!/[A-Z]/.test(diffFilter) || diffFilter.includes(status)),
  );
}

function formatName(repo: Repository, delta: Delta, { nameOnly, nameStatus, nul, abbrev }: DiffSettings): string {
  const { status, similarity, path, oldPath, before, after } = delta;
  if (nameOnly) return repo.record(path, nul);
  const ids = [before, after].map((entry) =>
    repo.objects.abbreviate(entry && !entry.blocks ? entry.oid : NO_OID, abbrev),
  );
  const raw = nameStatus ? '' : `:${octal(before?.mode ?? 0)} ${octal(after?.mode ?? 0)} ${ids.join(' ')} `;
  const fields = isPair(delta)
    ? [`${raw}${status}${`${similarity}`.padStart(3, '0')}`, nul ? oldPath : repo.quote(oldPath)]
    : [raw + status];
  return lines(fields, String, nul ? '\0' : '\t') + repo.record(status === 'M' ? oldPath : path, nul);
}

const lineCountOf = (bytes: Uint8Array): number =>
  countByte(bytes, NEWLINE) + (bytes.length > 0 && bytes.at(-1) !== NEWLINE ? 1 : 0);

/** What `--compact-summary` adds to a name. */
function remarkOn({ before, after }: Delta): string {
  const marks = ([PROGRAM, SYMLINK] as const).flatMap((mode, at) =>
    (before?.mode === mode) === (after?.mode === mode) ? [] : `${after?.mode === mode ? '+' : '-'}${'xl'[at]}`,
  );
  if (!after) return ' (gone)';
  if (!before) return ` (${['new', ...marks].join(' ')})`;
  return marks.length > 0 ? ` (mode ${marks.at(-1)})` : '';
}

/** What the program in `diff.external`, or a driver's, prints for a file. Nothing where there is no such program. */
function* externalPatch(repo: Repository, { path, before, after }: Delta): Task<string | undefined> {
  const command =
    repo.config.get(`diff.${driverOf(repo, path)}.command`) ??
    repo.proc.env.get('GIT_EXTERNAL_DIFF') ??
    repo.config.get('diff.external');
  if (!command) return undefined;
  const output = yield* withTemporaryFiles(repo, yield* contentsOf(repo.objects, [before, after]), (files) =>
    repo.outputOf(command, [
      path,
      ...[before, after].flatMap((entry, at) =>
        entry ? [files[at], entry.blocks ? NO_OID : entry.oid, octal(entry.mode)] : ['/dev/null', '.', '.'],
      ),
    ]),
  );
  if (!output) throw fatal(`external diff died, stopping at ${path}`);
  return decode(output);
}

/** The name that a file has in the tables of counts. */
function tallyNameOf(repo: Repository, delta: Delta, { nul, numstat, compactSummary }: DiffSettings): string {
  if (nul && numstat) return (isPair(delta) ? `\0${delta.oldPath}\0` : '') + delta.path;
  return labelOf(repo, delta) + (compactSummary ? remarkOn(delta) : '');
}

/** A file's counts, or nothing where all its changes are ignored. With `isWhole`, every line is added or deleted. */
function tallyOf(
  name: string,
  delta: Delta,
  { binary, hunks, contents }: ContentComparison,
  isWhole: boolean,
): Tally | undefined {
  const { status, before, after } = delta;
  if (binary) {
    const sizes = contents.map(({ length }) => (before?.oid === after?.oid ? 0 : length));
    return { name, ...countLines(hunks), sizes };
  }
  if (isWhole) return { name, deleted: lineCountOf(contents[0]), added: lineCountOf(contents[1]) };
  const isIgnored = hunks.length === 0 && status === 'M' && before?.mode === after?.mode;
  return isIgnored ? undefined : { name, ...countLines(hunks) };
}

/** A file's patch. One that has changed its type shows as a deletion and an addition. */
function* patchOf(
  repo: Repository,
  delta: Delta,
  comparison: ContentComparison,
  settings: DiffSettings,
  paint: Paint,
): Task<string> {
  const external = settings.extDiff ? yield* externalPatch(repo, delta) : undefined;
  if (external !== undefined) return external;
  if (delta.status !== 'T') return yield* formatPatch(repo, delta, comparison, settings, paint);
  let text = '';
  for (const part of [deltaOf(delta.path, delta.before, undefined), deltaOf(delta.path, undefined, delta.after)])
    text += yield* formatPatch(repo, part, yield* compareContents(repo, part, settings), settings, paint);
  return text;
}

/** All that comes before the patches: raw lines, the tables of counts, and the summary. */
function formatOverview(
  repo: Repository,
  deltas: readonly Delta[],
  tallies: Tally[],
  settings: DiffSettings,
  indent: number,
): string {
  let text =
    settings.raw || settings.patchWithRaw ? lines(deltas, (delta) => formatName(repo, delta, settings), '') : '';
  if (settings.numstat) text += formatNumstat(tallies, settings.nul ? '\0' : '\n');
  if (wantsStat(settings) && tallies.length > 0) {
    const [width, nameWidth, count] = (settings.stat ?? '').split(',').map(Number);
    const sizes = {
      columns: settings.statWidth || width || terminalWidth(repo) - indent,
      name: settings.statNameWidth || nameWidth || Infinity,
      chart: settings.statGraphWidth || repo.config.number('diff.statGraphWidth') || Infinity,
      count: settings.statCount || count || Infinity,
    };
    text += formatStat(tallies, sizes, repo.painter('diff', settings));
  }
  if (settings.shortstat && tallies.length > 0) text += formatTotals(tallies);
  if (settings.summary) text += lines(deltas, (delta) => formatSummary(repo, delta), '');
  return text;
}

/** All that the options ask to print about some deltas. `indent` is the width of a graph beside it. */
export function* formatDeltas(
  repo: Repository,
  deltas: readonly Delta[],
  settings: DiffSettings,
  indent = 0,
): Task<string> {
  if (settings.noPatch) return '';
  if (settings.nameOnly || settings.nameStatus) return lines(deltas, (delta) => formatName(repo, delta, settings), '');
  const paint = repo.painter('diff', settings);
  const showsPatch = wantsPatch(settings);
  const showsCounts = wantsStat(settings) || settings.numstat || settings.shortstat;
  const tallies: Tally[] = [];
  let body = '';
  for (const delta of showsCounts || showsPatch || settings.check ? deltas : []) {
    const name = showsCounts ? tallyNameOf(repo, delta, settings) : '';
    if (delta.status === 'U') {
      tallies.push({ name, added: 0, deleted: 0, unmerged: true });
      if (showsPatch) body += `* Unmerged path ${delta.path}\n`;
      continue;
    }
    // Counting the lines of a new or deleted file needs no diff, so committing a large one stays cheap.
    const onlyCounts = !settings.check && !showsPatch && !(delta.before && delta.after);
    const comparison = yield* (onlyCounts ? readSides : compareContents)(repo, delta, settings);
    const tally = showsCounts && tallyOf(name, delta, comparison, onlyCounts);
    if (tally) tallies.push(tally);
    if (settings.check) body += whitespaceFaults(repo, delta.path, comparison);
    else if (showsPatch) body += yield* patchOf(repo, delta, comparison, settings, paint);
    checkStringLength(repo.proc.limits, body.length);
  }
  const head = formatOverview(repo, deltas, tallies, settings, indent);
  return head && body ? `${head}${settings.nul ? '\0' : '\n'}${body}` : head + body;
}

/** The difference between two commits, with options as on the command line. */
export function* describeChange(
  repo: Repository,
  before: string | undefined,
  after: string,
  ...args: string[]
): Task<string> {
  const settings = diffSettings('--no-textconv', ...args);
  return yield* formatDeltas(
    repo,
    yield* refine(repo, yield* compareTrees(repo.objects, before, after), settings),
    settings,
  );
}
