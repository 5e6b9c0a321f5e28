import type { Task } from '../../../kernel/index.ts';
import { diffSettings } from '../diff/options.ts';
import { formatDeltas } from '../diff/report.ts';
import { STASH } from '../merge/stashes.ts';
import { briefStanding, standingOf } from '../remote/tracking.ts';
import type { Repository } from '../repository.ts';
import { NO_OID } from '../store/objects.ts';
import type { Entry } from '../store/trees.ts';
import { GITLINK, pathsOf } from '../store/trees.ts';
import { defineSubcommand, NUL } from '../subcommand.ts';
import { COLORS, lines, octal, type Paint, PLAIN } from '../wording.ts';
import { readWorking } from '../work/files.ts';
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

function* branchFacts(repo: Repository): Task<string[]> {
  const standing = yield* standingOf(repo, repo.branch);
  const facts = [
    `oid ${repo.head ?? '(initial)'}`,
    `head ${repo.branch ?? '(detached)'}`,
    standing && `upstream ${standing.upstream}`,
    standing && !standing.gone && `ab +${standing.ahead} -${standing.behind}`,
  ];
  return facts.filter(Boolean).map((fact) => `# branch.${fact}`);
}

/** The rows of `--porcelain=v2`. */
function* detailedRows(
  repo: Repository,
  { staged, unstaged, unmerged, untracked, ignored }: Status,
  nul: boolean,
): Task<string[]> {
  const name = (path: string): string => (nul ? path : repo.quote(repo.relative(path)));
  const describe = (stored: (Entry | undefined)[], present: Entry | undefined): string =>
    [
      [...stored, present].some((entry) => entry?.mode === GITLINK) ? 'S...' : 'N...',
      ...[...stored, present].map((entry) => octal(entry?.mode ?? 0)),
      ...stored.map((entry) => entry?.oid ?? NO_OID),
    ].join(' ');
  const [inIndex, inTree] = [staged, unstaged].map((deltas) => new Map(deltas.map((delta) => [delta.path, delta])));
  const rows = pathsOf(inIndex, inTree).map((path) => {
    const [x, y] = [inIndex.get(path), inTree.get(path)];
    const known = x ? x.after : y?.before;
    const facts = `${x?.status ?? '.'}${y?.status ?? '.'} ${describe([x ? x.before : known, known], y ? y.after : known)}`;
    const rename = [x, y].find((delta) => delta?.status === 'R');
    return rename
      ? `2 ${facts} R${rename.similarity} ${name(path)}${nul ? '\0' : '\t'}${name(rename.oldPath)}`
      : `1 ${facts} ${name(path)}`;
  });
  for (const [path, stages] of unmerged)
    rows.push(`u ${conflictCode(stages)} ${describe(stages, yield* readWorking(repo, path))} ${name(path)}`);
  return [...rows, ...untracked.map((path) => `? ${name(path)}`), ...ignored.map((path) => `! ${name(path)}`)];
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
      choices: ['v1', '1', 'v2', '2'],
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
    verbose: { short: 'v', help: 'show the staged changes too' },
    showStash: { help: 'count the stashes' },
    ignored: {
      value: 'MODE',
      implied: 'traditional',
      choices: ['traditional', 'matching', 'no'],
      help: 'list ignored files too',
    },
    noRenames: { help: 'find no renames' },
    nul: NUL,
  },
  *run(repo, options, operands) {
    const { index, config } = repo;
    const { porcelain, nul } = options;
    const short = options.short || (!porcelain && !options.long && config.flag('status.short'));
    const branch = options.branch || (!porcelain && config.flag('status.branch'));
    const found = yield* readStatus(repo, new Pathspec(repo, operands), options);
    if (index.refreshed && !index.isContested && repo.proc.env.get('GIT_OPTIONAL_LOCKS') !== '0') index.save();
    if (!short && !porcelain && !nul) {
      const stashes = options.showStash ? repo.refs.log(STASH).length : 0;
      const patch = options.verbose ? yield* formatDeltas(repo, found.staged, diffSettings('-p')) : '';
      repo.print((yield* formatLongStatus(repo, found)) + patch);
      return repo.print(stashes ? `Your stash currently has ${stashes} ${stashes === 1 ? 'entry' : 'entries'}\n` : '');
    }
    if (porcelain?.endsWith('2'))
      return repo.print(
        lines(
          [...(branch ? yield* branchFacts(repo) : []), ...(yield* detailedRows(repo, found, nul))],
          String,
          nul ? '\0' : '\n',
        ),
      );
    const name = (path: string): string =>
      repo.quote(porcelain ? path : repo.relative(path)).replace(/^(?!").* .*/, '"$&"');
    const spell = (path: string, from?: string): string =>
      nul ? path + (from ? `\0${from}` : '') : (from ? `${name(from)} -> ` : '') + name(path);
    const rows = shortRows(found, spell, short && !nul ? repo.painter('status') : PLAIN);
    repo.print(lines(branch ? [yield* branchLine(repo), ...rows] : rows, String, nul ? '\0' : '\n'));
  },
});
