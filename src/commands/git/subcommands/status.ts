import type { Task } from '../../../kernel/index.ts';
import { briefStanding, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { pathsOf } from '../store/trees.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { COLORS, lines, type Paint, PLAIN } from '../wording.ts';
import { Pathspec } from '../work/pathspec.ts';
import { conflictCode, formatLongStatus, readStatus, type Status } from '../work/status.ts';

function* branchLine(repo: Repository): Task<string> {
  const standing = yield* standingOf(repo, repo.branch);
  const name = repo.branch ? (repo.head ? '' : 'No commits yet on ') + repo.branch : 'HEAD (no branch)';
  return `## ${name}${standing ? `...${standing.upstream}${briefStanding(standing).replace(/.+/, ' [$&]')}` : ''}`;
}

function shortRows(
  { staged, unstaged, unmerged, untracked, ignored }: Status,
  spell: (path: string, from?: string) => string,
  paint: Paint,
): string[] {
  const [inIndex, inTree] = [staged, unstaged].map((deltas) => new Map(deltas.map((delta) => [delta.path, delta])));
  const conflicts = new Map(unmerged);
  const tracked = pathsOf(inIndex, inTree, conflicts).map((path) => {
    const [x, y, stages] = [inIndex.get(path), inTree.get(path), conflicts.get(path)];
    const code = stages
      ? paint(COLORS.red, conflictCode(stages))
      : (x ? paint(COLORS.green, x.status) : ' ') + (y ? paint(COLORS.red, y.status) : ' ');
    return `${code} ${spell(path, [x, y].find((delta) => delta?.status === 'R')?.oldPath)}`;
  });
  const strays = (code: string, paths: string[]): string[] =>
    paths.map((path) => `${paint(COLORS.red, code)} ${spell(path)}`);
  return [...tracked, ...strays('??', untracked), ...strays('!!', ignored)];
}

export const status = defineSubcommand({
  name: 'status',
  summary: 'Show what is staged, changed and untracked.',
  usage: '[PATH]...',
  options: {
    short: { short: 's', group: 'form', help: 'print a line for each file' },
    porcelain: {
      value: 'VERSION',
      implied: 'v1',
      choices: ['v1', '1'],
      group: 'form',
      help: 'as --short, for scripts',
    },
    long: { group: 'form', help: 'print the long form' },
    branch: { short: 'b', help: 'name the branch in the short form' },
    untrackedFiles: {
      short: 'u',
      value: 'MODE',
      implied: 'all',
      choices: ['no', 'normal', 'all'],
      help: 'list untracked files',
    },
    ignored: { help: 'list ignored files too' },
    noRenames: { help: 'find no renames' },
    nul: NUL,
  },
  missing: ['--porcelain=v2', '-v', '--show-stash'],
  *run(repo, { short, porcelain, branch, untrackedFiles, ignored, noRenames, nul }, operands) {
    const found = yield* readStatus(repo, new Pathspec(repo, operands), untrackedFiles, ignored, !noRenames);
    const { index } = repo;
    if (index.refreshed && !index.isContested && repo.proc.env.get('GIT_OPTIONAL_LOCKS') !== '0') index.save();
    if (!short && !porcelain && !nul) return repo.print(yield* formatLongStatus(repo, found));
    const name = (path: string): string =>
      repo.quote(porcelain ? path : repo.relative(path)).replace(/^(?!").* .*/, '"$&"');
    const spell = (path: string, from?: string): string =>
      nul ? path + (from ? `\0${from}` : '') : (from ? `${name(from)} -> ` : '') + name(path);
    const rows = shortRows(found, spell, short && !nul ? repo.painter('status') : PLAIN);
    repo.print(lines(branch ? [yield* branchLine(repo), ...rows] : rows, String, nul ? '\0' : '\n'));
  },
});
