// Turns deltas into whatever the diff options ask for.

import { joinPath } from '../../../fs/paths.ts';
import { checkStringLength, type Task } from '../../../kernel/index.ts';
import { countByte, NEWLINE } from '../../../text/bytes.ts';
import { encode } from '../../../text/codec.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/objects.ts';
import { hashObject, NO_OID } from '../store/objects.ts';
import { lines, octal } from '../wording.ts';
import { compareTrees, type Delta, deltaOf, findRenames } from './deltas.ts';
import { type DiffSettings, diffSettings, wantsPatch } from './options.ts';
import { compareContents, formatPatch, readSides, whitespaceFaults } from './patch.ts';
import { pick } from './pickaxe.ts';
import { countLines, formatNumstat, formatStat, formatSummary, formatTotals, labelOf, type Tally } from './stat.ts';

/** Applies the options that say which deltas count, and how they pair up. */
export function* refine(repo: Repository, all: readonly Delta[], settings: DiffSettings): Task<Delta[]> {
  const { diffFilter = '', reversed, relative } = settings;
  const cut = relative ? joinPath(relative, '') : relative === '' ? repo.prefix : '';
  let deltas = all
    .filter(({ path }) => path.startsWith(cut))
    .map((delta) => ({ ...delta, path: delta.path.slice(cut.length), oldPath: delta.oldPath.slice(cut.length) }));
  if (reversed)
    deltas = deltas.map((delta) =>
      delta.status === 'U' ? delta : deltaOf(delta.oldPath, delta.after, delta.before, delta.path),
    );
  if (!settings.noRenames && (settings.findRenames || repo.config.get('diff.renames') !== 'false'))
    deltas = yield* findRenames(repo.objects, deltas, settings.findRenames);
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
  const fields =
    status === 'R'
      ? [`${raw}R${`${similarity}`.padStart(3, '0')}`, nul ? oldPath : repo.quote(oldPath)]
      : [raw + status];
  return lines(fields, String, nul ? '\0' : '\t') + repo.record(status === 'M' ? oldPath : path, nul);
}

const lineCountOf = (bytes: Uint8Array): number =>
  countByte(bytes, NEWLINE) + Number(bytes.length > 0 && bytes.at(-1) !== NEWLINE);

const statColumns = ({ proc }: Repository): number =>
  Number(proc.env.get('COLUMNS')) || (proc.fds.find(1)?.terminal?.columns ?? 80);

export function* formatDeltas(
  repo: Repository,
  deltas: readonly Delta[],
  settings: DiffSettings,
  indent = 0,
): Task<string> {
  const { stat, numstat, shortstat, check, nul } = settings;
  if (settings.noPatch) return '';
  if (settings.nameOnly || settings.nameStatus) return lines(deltas, (delta) => formatName(repo, delta, settings), '');
  const paint = repo.painter('diff', settings);
  const tallies: Tally[] = [];
  let body = '';
  for (const delta of deltas) {
    const name =
      nul && numstat ? (delta.status === 'R' ? `\0${delta.oldPath}\0` : '') + delta.path : labelOf(repo, delta);
    if (delta.status === 'U') {
      tallies.push({ name, added: 0, deleted: 0, unmerged: true });
      if (wantsPatch(settings)) body += `* Unmerged path ${delta.path}\n`;
      continue;
    }
    // Counting the lines of a new or deleted file needs no diff, so committing a large one stays cheap.
    const onlyCounts = !check && !wantsPatch(settings) && !(delta.before && delta.after);
    const comparison = onlyCounts
      ? { ...(yield* readSides(repo, delta, settings)), hunks: [] }
      : yield* compareContents(repo, delta, settings);
    const { binary, hunks, contents } = comparison;
    const sizes = binary
      ? contents.map(({ length }) => (delta.before?.oid === delta.after?.oid ? 0 : length))
      : undefined;
    const counts =
      onlyCounts && !binary
        ? { deleted: lineCountOf(contents[0]), added: lineCountOf(contents[1]) }
        : countLines(hunks);
    if (binary || hunks.length > 0 || delta.status !== 'M' || delta.before?.mode !== delta.after?.mode)
      tallies.push({ name, ...counts, sizes });
    if (check) body += whitespaceFaults(delta.path, comparison);
    else if (wantsPatch(settings)) {
      const parts =
        delta.status === 'T'
          ? [deltaOf(delta.path, delta.before, undefined), deltaOf(delta.path, undefined, delta.after)]
          : [delta];
      for (const part of parts)
        body += yield* formatPatch(
          repo,
          part,
          part === delta ? comparison : yield* compareContents(repo, part, settings),
          settings,
          paint,
        );
    }
    checkStringLength(repo.proc.limits, body.length);
  }
  let head = settings.raw ? lines(deltas, (delta) => formatName(repo, delta, settings), '') : '';
  if (numstat) head += formatNumstat(tallies, nul ? '\0' : '\n');
  const [width, nameWidth] = (stat ?? '').split(',').map(Number);
  if (stat !== undefined && tallies.length > 0)
    head += formatStat(tallies, width || statColumns(repo) - indent, paint, nameWidth || Infinity);
  if (shortstat && tallies.length > 0) head += formatTotals(tallies);
  if (settings.summary) head += lines(deltas, (delta) => formatSummary(repo, delta), '');
  return head && body ? `${head}\n${body}` : head + body;
}

/** What a commit changes, without its place in the files: equal for a commit and its copies. */
export function* changeKey(repo: Repository, { oid, parents }: Commit): Task<string> {
  const patch = yield* describeChange(repo, parents[0], oid, '--binary');
  const text = patch.replace(/^(index |@@).*/gm, '').replace(/\s+/g, '');
  return text && (yield* hashObject(repo.proc, 'blob', [encode(text)]));
}

/** The difference between two commits, with options as on the command line. */
export function* describeChange(
  repo: Repository,
  before: string | undefined,
  after: string,
  ...args: string[]
): Task<string> {
  const settings = diffSettings(...args);
  return yield* formatDeltas(
    repo,
    yield* refine(repo, yield* compareTrees(repo.objects, before, after), settings),
    settings,
  );
}
