// The forms of `git status` that have a line for each file.

import type { Task } from '../../../kernel/index.ts';
import type { Paint } from '../colors.ts';
import { COLORS, PLAIN } from '../colors.ts';
import type { Delta } from '../diff/deltas.ts';
import { isPair } from '../diff/deltas.ts';
import { STASH } from '../merge/stash-list.ts';
import { briefStanding, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import type { GitEntry } from '../store/entries.ts';
import { GITLINK, pathsOf } from '../store/entries.ts';
import { NO_OID } from '../store/objects.ts';
import { lines, octal } from '../wording.ts';
import { readWorking } from './files.ts';
import { shownPath } from './long-status.ts';
import type { WorkTreeStatus } from './status.ts';
import { conflictCode } from './status.ts';

function* branchLine(repo: Repository, paint: Paint, isUncounted?: boolean): Task<string> {
  const standing = yield* standingOf(repo, repo.branch);
  const name = repo.branch
    ? (repo.head ? '' : 'No commits yet on ') + paint(COLORS.green, repo.branch, 'localBranch')
    : paint(COLORS.red, 'HEAD (no branch)', 'nobranch');
  if (!standing) return `## ${name}`;
  const counts = briefStanding({ ...standing, isUncounted }).replace(
    /(ahead|behind) (\d+)/g,
    (_, side: string, count: string) => `${side} ${paint(side === 'ahead' ? COLORS.green : COLORS.red, count)}`,
  );
  return `## ${name}...${paint(COLORS.red, standing.upstream, 'remoteBranch')}${counts && ` [${counts}]`}`;
}

/**
 * A change's letter. A nested repository whose HEAD has not moved shows `m` for changed files, and `?` for untracked
 * ones.
 */
function letterOf({ status, before, after }: Delta): string {
  if (!after?.dirt || before?.oid !== after.oid) return status;
  return after.dirt.modified ? 'm' : '?';
}

function shortRows(
  { staged, unstaged, unmerged, untracked, ignored }: WorkTreeStatus,
  spell: (path: string, from?: string) => string,
  paint: Paint,
  tellsDirt: boolean,
): string[] {
  const [inIndex, inTree] = [staged, unstaged].map((deltas) => new Map(deltas.map((delta) => [delta.path, delta])));
  const conflicts = new Map(unmerged);
  const tracked = pathsOf(inIndex, inTree, conflicts).map((path) => {
    const [x, y, stages] = [inIndex.get(path), inTree.get(path), conflicts.get(path)];
    const code = stages
      ? paint(COLORS.red, conflictCode(stages), 'unmerged')
      : (x ? paint(COLORS.green, x.status, 'added') : ' ') +
        (y ? paint(COLORS.red, tellsDirt ? letterOf(y) : y.status, 'changed') : ' ');
    return `${code} ${spell(path, [x, y].find((delta) => delta && isPair(delta))?.oldPath)}`;
  });
  const strays = (code: string, paths: string[]): string[] =>
    paths.map((path) => `${paint(COLORS.red, code, 'untracked')} ${spell(path)}`);
  return [...tracked, ...strays('??', untracked), ...strays('!!', ignored)];
}

function* branchFacts(repo: Repository, isUncounted?: boolean): Task<string[]> {
  const standing = yield* standingOf(repo, repo.branch);
  const facts = [
    `oid ${repo.head ?? '(initial)'}`,
    `head ${repo.branch ?? '(detached)'}`,
    standing && `upstream ${standing.upstream}`,
    standing &&
      !standing.gone &&
      (isUncounted && standing.ahead + standing.behind > 0 ? 'ab +? -?' : `ab +${standing.ahead} -${standing.behind}`),
  ];
  return facts.filter(Boolean).map((fact) => `# branch.${fact}`);
}

/** The rows of `--porcelain=v2`. */
function* detailedRows(
  repo: Repository,
  { staged, unstaged, unmerged, untracked, ignored }: WorkTreeStatus,
  nul: boolean,
): Task<string[]> {
  const name = (path: string): string => (nul ? path : repo.quote(shownPath(repo, path)));
  const describe = (stored: (GitEntry | undefined)[], present: GitEntry | undefined): string =>
    [
      [...stored, present].some((entry) => entry?.mode === GITLINK)
        ? `S${present && stored.at(-1) && present.oid !== stored.at(-1)?.oid ? 'C' : '.'}${present?.dirt?.modified ? 'M' : '.'}${present?.dirt?.untracked ? 'U' : '.'}`
        : 'N...',
      ...[...stored, present].map((entry) => octal(entry?.mode ?? 0)),
      ...stored.map((entry) => entry?.oid ?? NO_OID),
    ].join(' ');
  const [inIndex, inTree] = [staged, unstaged].map((deltas) => new Map(deltas.map((delta) => [delta.path, delta])));
  const rows = pathsOf(inIndex, inTree).map((path) => {
    const [x, y] = [inIndex.get(path), inTree.get(path)];
    const known = x ? x.after : y?.before;
    const facts = `${x?.status ?? '.'}${y?.status ?? '.'} ${describe([x ? x.before : known, known], y ? y.after : known)}`;
    const rename = [x, y].find((delta) => delta && isPair(delta));
    return rename
      ? `2 ${facts} ${rename.status}${rename.similarity} ${name(path)}${nul ? '\0' : '\t'}${name(rename.oldPath)}`
      : `1 ${facts} ${name(path)}`;
  });
  for (const [path, stages] of unmerged)
    rows.push(`u ${conflictCode(stages)} ${describe(stages, yield* readWorking(repo, path))} ${name(path)}`);
  return [...rows, ...untracked.map((path) => `? ${name(path)}`), ...ignored.map((path) => `! ${name(path)}`)];
}

export interface ShortStatusSettings {
  readonly porcelain?: string;
  readonly branch: boolean;
  readonly nul: boolean;
  readonly showStash?: boolean;
  readonly noAheadBehind?: boolean;
}

export function* formatShortStatus(
  repo: Repository,
  found: WorkTreeStatus,
  { porcelain, branch, nul, showStash, noAheadBehind }: ShortStatusSettings,
): Task<string> {
  const end = nul ? '\0' : '\n';
  if (porcelain?.endsWith('2')) {
    const stashes = showStash ? repo.refs.log(STASH).length : 0;
    const header = [
      ...(branch ? yield* branchFacts(repo, noAheadBehind) : []),
      ...(stashes ? [`# stash ${stashes}`] : []),
    ];
    return lines([...header, ...(yield* detailedRows(repo, found, nul))], String, end);
  }
  const name = (path: string): string =>
    repo.quote(porcelain ? path : shownPath(repo, path)).replace(/^(?!").* .*/, '"$&"');
  const spell = (path: string, from?: string): string =>
    nul ? path + (from ? `\0${from}` : '') : (from ? `${name(from)} -> ` : '') + name(path);
  const paint = porcelain || nul ? PLAIN : repo.painter('status');
  const rows = shortRows(found, spell, paint, !porcelain);
  return lines(branch ? [yield* branchLine(repo, paint, noAheadBehind), ...rows] : rows, String, end);
}
