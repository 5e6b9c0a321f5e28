import { loadPattern } from '../../../kernel/command/pattern.ts';
import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { splitLines, withoutNewline } from '../../../text/lines.ts';
import { plural } from '../../../text/sizes.ts';
import { normalizerOf } from '../diff/options.ts';
import { headingOf } from '../diff/patch.ts';
import { fatal } from '../errors.ts';
import { formatMoment, momentNow } from '../history/dates.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { subjectOf } from '../history/message.ts';
import { type Origin, traceLines } from '../history/origins.ts';
import { findObject, requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { linesOf } from '../store/contents.ts';
import { type Commit, NO_OID } from '../store/objects.ts';
import { entryAt, writeTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { readWorking } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';

/** The first and the last line of `START,END`, where each may be a number or `/REGEX/`, or of `:FUNCTION`. */
function* parseRange(repo: Repository, text: string, path: string, texts: readonly string[]): Task<number[]> {
  function* search(source: string, from: number, test: (line: string) => unknown = Boolean): Task<number> {
    const pattern = yield* loadPattern(repo.proc, source, { dialect: 'basic' });
    const found = texts.findIndex((line, at) => at >= from && test(line) && pattern.test(line));
    if (found < 0) throw fatal(`-L parameter '${source}' starting at line ${from + 1}: no match`);
    return found + 1;
  }
  if (text[0] === ':') {
    const start = yield* search(text.slice(1), 0, headingOf);
    const next = texts.findIndex((line, at) => at >= start && headingOf(line));
    return [start, next < 0 ? texts.length : next];
  }
  const [whole, from, first, sign, to, last] = /^(?:(\d*)|\/(.+?)\/)(?:,(?:([-+]?)(\d*)|\/(.+)\/))?$/.exec(text) ?? [];
  if (!whole) throw new UsageError(`-L takes START,END, START,+COUNT or :FUNCTION, not '${text}'`);
  const start = first ? yield* search(first, 0) : Number(from || 1);
  if (start === 0 || to === '0') throw fatal('-L invalid line number: 0');
  if (start > texts.length) throw fatal(`file ${path} has only ${plural(texts.length, 'line')}`);
  const end = last
    ? yield* search(last, start)
    : sign
      ? start + Number(`${sign}1`) * (Number(to) - 1)
      : Number(to || texts.length);
  return [start, end].sort((a, b) => a - b);
}

function details(repo: Repository, { commit, path, previous }: Origin, isBoundary: boolean): string {
  const person = (role: 'author' | 'committer'): string =>
    `${role} ${commit[role].name}\n${role}-mail <${commit[role].email}>\n${role}-time ${commit[role].time}\n${role}-tz ${commit[role].zone}\n`;
  return `${person('author')}${person('committer')}summary ${subjectOf(commit.message)}\n${isBoundary ? 'boundary\n' : ''}${previous ? `previous ${previous.oid} ${repo.quote(previous.path)}\n` : ''}filename ${repo.quote(path)}\n`;
}

export const blame = defineSubcommand({
  name: 'blame',
  summary: 'Show who last changed each line.',
  usage: '[COMMIT] [--] FILE',
  operands: [1, 2],
  options: {
    ranges: { short: 'L', long: false, value: 'START,END', repeats: true, help: 'keep to these lines' },
    brief: { short: 's', long: false, help: 'leave out authors and dates' },
    long: { short: 'l', long: false, help: 'show whole ids' },
    showEmail: { short: 'e', help: 'show addresses for names' },
    showName: { short: 'f', help: 'show the name that the file had' },
    showNumber: { short: 'n', help: 'show the number that the line had' },
    root: { help: 'do not mark first commits with ^' },
    ignoreAllSpace: { short: 'w', long: false, help: 'ignore white space' },
    date: LOG_OPTIONS.date,
    porcelain: { short: 'p', help: 'print a form for scripts' },
    linePorcelain: { help: 'as -p, with all details for each line' },
  },
  missing: ['-M', '-C', '-t', '--reverse', '--ignore-rev'],
  *run(repo, options, operands) {
    const { objects } = repo;
    const fileIsFirst =
      operands.length > 1 && !(yield* findObject(repo, operands[0])) && (yield* findObject(repo, operands[1]));
    const [typed, revision] = fileIsFirst ? operands : operands.toReversed();
    const isBoundary = ({ commit }: Origin): boolean => commit.parents.length === 0 && !options.root;
    const path = pathFromTop(repo, typed);
    const tip = objects.commit(yield* requireObject(repo, revision ?? 'HEAD', 'commit'));
    const entry = revision
      ? entryAt(objects, tip.tree, path)
      : repo.index.has(path) && (yield* readWorking(repo, path));
    if (!entry) throw fatal(`no such path '${path}' in ${revision ?? 'HEAD'}`);
    const nobody = { name: 'Not Committed Yet', email: 'not.committed.yet', ...momentNow(repo.proc.env.get('TZ')) };
    const start = revision
      ? tip
      : {
          oid: NO_OID,
          tree: yield* writeTree(objects, repo.index.staged()),
          parents: [tip.oid, ...splitLines(repo.own.read('MERGE_HEAD') ?? '')],
          author: nobody,
          committer: nobody,
          message: `Version of ${path} from ${path}`,
        };
    const texts = (yield* linesOf(objects, [entry]))[0].map(withoutNewline);
    const ranges: number[][] = [];
    for (const text of options.ranges) ranges.push(yield* parseRange(repo, text, path, texts));
    const rows = (yield* traceLines(objects, start, path, entry, normalizerOf(options))).filter(
      ({ number }) => ranges.length === 0 || ranges.some(([first, last]) => number >= first && number <= last),
    );
    if (options.porcelain || options.linePorcelain) {
      const continues = (i: number): boolean =>
        i > 0 && rows[i]?.commit === rows[i - 1].commit && rows[i].line === rows[i - 1].line + 1;
      const described = new Set<Commit>();
      for (const [i, row] of rows.entries()) {
        let size = 1;
        while (!continues(i) && continues(i + size)) size++;
        repo.print(
          `${row.commit.oid} ${row.line + 1} ${row.number}${continues(i) ? '' : ` ${size}`}\n${described.has(row.commit) ? '' : details(repo, row, isBoundary(row))}\t${texts[row.number - 1]}\n`,
        );
        if (!options.linePorcelain) described.add(row.commit);
        if (repo.proc.due(4)) yield;
      }
      return;
    }
    const who = ({ commit: { author } }: Origin): string => (options.showEmail ? `<${author.email}>` : author.name);
    const [nameWidth, pathWidth, lineWidth] = [who, (row: Origin) => row.path, (row: Origin) => `${row.line + 1}`].map(
      (text) => rows.reduce((most, row) => Math.max(most, text(row).length), 0),
    );
    const moved = options.showName || rows.some((row) => row.path !== path);
    for (const row of rows) {
      const id = `${isBoundary(row) ? '^' : ''}${row.commit.oid}`.slice(0, options.long ? 40 : 8);
      const about = options.brief
        ? ''
        : `(${who(row).padEnd(nameWidth)} ${formatMoment(row.commit.author, options.date ?? 'iso')} `;
      repo.print(
        `${id} ${moved ? `${row.path.padEnd(pathWidth)} ` : ''}${options.showNumber ? `${`${row.line + 1}`.padStart(lineWidth)} ` : ''}${about}${`${row.number}`.padStart(`${rows.at(-1)?.number}`.length)}) ${texts[row.number - 1]}\n`,
      );
      if (repo.proc.due(4)) yield;
    }
  },
});
