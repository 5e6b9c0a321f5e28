import { resolvePath } from '../../../fs/paths.ts';
import type { OptionValues, Task } from '../../../kernel/index.ts';
import { splitLines, withoutNewline } from '../../../text/lines.ts';
import { DIFF_OPTIONS, normalizerOf } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { formatMoment, momentNow } from '../history/dates.ts';
import { parseRange } from '../history/line-ranges.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { withMailmap } from '../history/mailmap.ts';
import { subjectOf } from '../history/message.ts';
import { type LineOrigin, traceLines } from '../history/origins.ts';
import { findObject, requireObject } from '../history/revisions.ts';
import { WALK_OPTIONS } from '../history/walk-options.ts';
import type { Repository } from '../repository.ts';
import type { Commit } from '../store/commits.ts';
import { linesOf } from '../store/contents.ts';
import { NO_OID } from '../store/objects.ts';
import { entryAt, writeTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { readWorking } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';

const OPTIONS = {
  ranges: { short: 'L', long: false, value: 'START,END', repeats: true, help: 'keep to these lines' },
  brief: { short: 's', long: false, help: 'leave out authors and dates' },
  long: { short: 'l', long: false, help: 'show whole ids' },
  showEmail: { short: 'e', help: 'show addresses for names' },
  showName: { short: 'f', help: 'show the name that the file had' },
  showNumber: { short: 'n', help: 'show the number that the line had' },
  root: { help: 'do not mark first commits with ^' },
  ignoreAllSpace: { short: 'w', long: false, help: 'ignore white space' },
  date: LOG_OPTIONS.date,
  rawTime: { short: 't', long: false, help: 'show times in seconds' },
  abbrev: DIFF_OPTIONS.abbrev,
  firstParent: WALK_OPTIONS.firstParent,
  ignoreRev: { value: 'COMMIT', repeats: true, help: 'pass the lines that COMMIT changed on to its parent' },
  ignoreRevsFile: { value: 'FILE', repeats: true, help: 'as --ignore-rev, for each commit in FILE' },
  porcelain: { short: 'p', help: 'print a form for scripts' },
  linePorcelain: { help: 'as -p, with all details for each line' },
} as const;

type Options = OptionValues<typeof OPTIONS>;

const isBoundary = ({ commit }: LineOrigin, { root }: Options): boolean => commit.parents.length === 0 && !root;

function details(repo: Repository, { commit, path, previous }: LineOrigin, atBoundary: boolean): string {
  const person = (role: 'author' | 'committer'): string =>
    `${role} ${commit[role].name}\n${role}-mail <${commit[role].email}>\n${role}-time ${commit[role].time}\n${role}-tz ${commit[role].zone}\n`;
  return `${person('author')}${person('committer')}summary ${subjectOf(commit.message)}\n${atBoundary ? 'boundary\n' : ''}${previous ? `previous ${previous.oid} ${repo.quote(previous.path)}\n` : ''}filename ${repo.quote(path)}\n`;
}

/** A commit that stands for the work tree, to which the lines that are not committed yet are put down. */
function* uncommitted(repo: Repository, tip: Commit, path: string): Task<Commit> {
  const nobody = { name: 'Not Committed Yet', email: 'not.committed.yet', ...momentNow(repo.proc.env.get('TZ')) };
  const parents = [tip.oid, ...splitLines(repo.own.read('MERGE_HEAD') ?? '')];
  // The tree is only read to find what the file was renamed from.
  const mayBeRenamed = parents.some((oid) => !entryAt(repo.objects, repo.objects.commit(oid).tree, path));
  const tree = mayBeRenamed ? yield* writeTree(repo.objects, repo.index.staged()) : tip.tree;
  return { oid: NO_OID, tree, parents, author: nobody, committer: nobody, message: `Version of ${path} from ${path}` };
}

function* ignoredCommits(repo: Repository, { ignoreRev, ignoreRevsFile }: Options): Task<Set<string>> {
  const ignored = new Set<string>();
  // An empty name cancels the files before it.
  for (const file of ignoreRevsFile.slice(ignoreRevsFile.lastIndexOf('') + 1))
    for (const [oid] of repo.fs.readText(resolvePath(repo.root, file)).matchAll(/^[\da-f]{40}/gm)) ignored.add(oid);
  for (const name of ignoreRev) ignored.add(yield* requireObject(repo, name, 'commit'));
  return ignored;
}

function* printPorcelain(
  repo: Repository,
  rows: readonly LineOrigin[],
  texts: readonly string[],
  options: Options,
): Task {
  const continues = (i: number): boolean =>
    i > 0 && rows[i]?.commit === rows[i - 1].commit && rows[i].line === rows[i - 1].line + 1;
  const described = new Set<Commit>();
  for (const [i, row] of rows.entries()) {
    let size = 1;
    while (!continues(i) && continues(i + size)) size++;
    const header = `${row.commit.oid} ${row.line + 1} ${row.number}${continues(i) ? '' : ` ${size}`}\n`;
    const about = described.has(row.commit) ? '' : details(repo, row, isBoundary(row, options));
    repo.print(`${header}${about}\t${texts[row.number - 1]}\n`);
    if (!options.linePorcelain) described.add(row.commit);
    if (repo.proc.due(4)) yield;
  }
}

function* printColumns(
  repo: Repository,
  path: string,
  rows: readonly LineOrigin[],
  texts: readonly string[],
  options: Options,
): Task {
  const who = ({ commit: { author } }: LineOrigin): string => (options.showEmail ? `<${author.email}>` : author.name);
  const widthOf = (text: (row: LineOrigin) => string): number =>
    rows.reduce((most, row) => Math.max(most, text(row).length), 0);
  const [nameWidth, pathWidth, lineWidth] = [
    widthOf(who),
    widthOf((row) => row.path),
    widthOf((row) => `${row.line + 1}`),
  ];
  const numberWidth = `${rows.at(-1)?.number}`.length;
  const idLength = options.long ? 40 : (options.abbrev ?? repo.objects.shortLength) + 1;
  const showsPath = options.showName || rows.some((row) => row.path !== path);
  const dateFormat = options.rawTime ? 'raw' : (options.date ?? 'iso');
  const authorships = new Map<Commit, string>();
  for (const row of rows) {
    const { commit } = row;
    if (!options.brief && !authorships.has(commit))
      authorships.set(commit, `(${who(row).padEnd(nameWidth)} ${formatMoment(commit.author, dateFormat)} `);
    let text = `${`${isBoundary(row, options) ? '^' : ''}${commit.oid}`.slice(0, idLength)} `;
    if (showsPath) text += `${row.path.padEnd(pathWidth)} `;
    if (options.showNumber) text += `${`${row.line + 1}`.padStart(lineWidth)} `;
    text += (authorships.get(commit) ?? '') + `${row.number}`.padStart(numberWidth);
    repo.print(`${text}) ${texts[row.number - 1]}\n`);
    if (repo.proc.due(4)) yield;
  }
}

export const blame = defineSubcommand({
  name: 'blame',
  summary: 'Show who last changed each line.',
  usage: '[COMMIT] [--] FILE',
  operands: [1, 2],
  options: OPTIONS,
  defaults: {
    showEmail: 'blame.showEmail',
    root: 'blame.showRoot',
    date: 'blame.date',
    ignoreRevsFile: 'blame.ignoreRevsFile',
  },
  missing: ['-M', '-C', '--reverse'],
  *run(repo, options, operands) {
    const { objects } = repo;
    const fileIsFirst =
      operands.length > 1 && !(yield* findObject(repo, operands[0])) && (yield* findObject(repo, operands[1]));
    const [typed, revision] = fileIsFirst ? operands : operands.toReversed();
    const path = pathFromTop(repo, typed);
    const tip = objects.commit(yield* requireObject(repo, revision ?? 'HEAD', 'commit'));
    const entry = revision
      ? entryAt(objects, tip.tree, path)
      : repo.index.has(path) && (yield* readWorking(repo, path));
    if (!entry) throw fatal(`no such path '${path}' in ${revision ?? 'HEAD'}`);
    const start = revision ? tip : yield* uncommitted(repo, tip, path);
    const texts = (yield* linesOf(objects, [entry]))[0].map(withoutNewline);
    const ranges: number[][] = [];
    for (const text of options.ranges) ranges.push(yield* parseRange(repo, text, path, texts));
    const origins = yield* traceLines(objects, start, path, entry, {
      normalize: normalizerOf(options),
      ignored: yield* ignoredCommits(repo, options),
      firstParent: options.firstParent,
    });
    const mapped = new Map(
      [...new Set(origins.map(({ commit }) => commit))].map((commit) => [commit, withMailmap(repo, commit)]),
    );
    const rows = origins
      .map((origin) => ({ ...origin, commit: mapped.get(origin.commit) as Commit }))
      .filter(({ number }) => ranges.length === 0 || ranges.some(([first, last]) => number >= first && number <= last));
    if (options.porcelain || options.linePorcelain) yield* printPorcelain(repo, rows, texts, options);
    else yield* printColumns(repo, path, rows, texts, options);
  },
});
