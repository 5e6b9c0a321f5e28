import { UsageError } from '../../../kernel/index.ts';
import { withoutNewline } from '../../../text/lines.ts';
import { plural } from '../../../text/sizes.ts';
import { normalizerOf } from '../diff/options.ts';
import { fatal } from '../errors.ts';
import { formatMoment, momentNow } from '../history/dates.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { subjectOf } from '../history/message.ts';
import { type Origin, traceLines } from '../history/origins.ts';
import { requireObject } from '../history/revisions.ts';
import type { Repository } from '../repository.ts';
import { linesOf } from '../store/contents.ts';
import { type Commit, NO_OID } from '../store/objects.ts';
import { entryAt, writeTree } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { readWorking } from '../work/files.ts';
import { pathFromTop } from '../work/pathspec.ts';

function parseRange(text: string, path: string, count: number): [number, number] {
  const [whole, from, sign, to] = /^(\d*)(?:,(\+?)(\d*))?$/.exec(text) ?? [];
  if (!whole) throw new UsageError(`-L takes START,END or START,+COUNT, not '${text}'`);
  const start = Number(from || 1);
  if (start > count) throw fatal(`file ${path} has only ${plural(count, 'line')}`);
  return [start, sign ? start + Number(to) - 1 : Number(to || count)];
}

function details({ objects }: Repository, { commit, path }: Origin): string {
  const person = (role: 'author' | 'committer'): string =>
    `${role} ${commit[role].name}\n${role}-mail <${commit[role].email}>\n${role}-time ${commit[role].time}\n${role}-tz ${commit[role].zone}\n`;
  const previous = commit.parents.find((oid) => entryAt(objects, objects.commit(oid).tree, path));
  return `${person('author')}${person('committer')}summary ${subjectOf(commit.message)}\n${commit.parents.length === 0 ? 'boundary\n' : ''}${previous ? `previous ${previous} ${path}\n` : ''}filename ${path}\n`;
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
    ignoreAllSpace: { short: 'w', long: false, help: 'ignore white space' },
    date: LOG_OPTIONS.date,
    porcelain: { short: 'p', help: 'print a form for scripts' },
    linePorcelain: { help: 'as -p, with all details for each line' },
  },
  *run(repo, options, operands) {
    const { objects } = repo;
    const [typed, revision] = operands.toReversed();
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
          parents: [tip.oid],
          author: nobody,
          committer: nobody,
          message: `Version of ${path} from ${path}`,
        };
    const texts = (yield* linesOf(objects, [entry]))[0].map(withoutNewline);
    const ranges = options.ranges.map((text) => parseRange(text, path, texts.length));
    const rows = (yield* traceLines(objects, start, path, entry, normalizerOf(options)))
      .map((origin, at) => ({ ...origin, number: at + 1 }))
      .filter(({ number }) => ranges.length === 0 || ranges.some(([first, last]) => number >= first && number <= last));
    if (options.porcelain || options.linePorcelain) {
      const continues = (i: number): boolean =>
        i > 0 && rows[i]?.commit === rows[i - 1].commit && rows[i].line === rows[i - 1].line + 1;
      const described = new Set<Commit>();
      for (const [i, row] of rows.entries()) {
        let size = 1;
        while (!continues(i) && continues(i + size)) size++;
        repo.print(
          `${row.commit.oid} ${row.line + 1} ${row.number}${continues(i) ? '' : ` ${size}`}\n${described.has(row.commit) ? '' : details(repo, row)}\t${texts[row.number - 1]}\n`,
        );
        if (!options.linePorcelain) described.add(row.commit);
      }
      return;
    }
    const who = ({ commit: { author } }: Origin): string => (options.showEmail ? `<${author.email}>` : author.name);
    const [nameWidth, pathWidth] = [who, (row: Origin) => row.path].map((text) =>
      rows.reduce((most, row) => Math.max(most, text(row).length), 0),
    );
    const moved = rows.some((row) => row.path !== path);
    for (const row of rows) {
      const id = `${row.commit.parents.length === 0 ? '^' : ''}${row.commit.oid}`.slice(0, options.long ? 40 : 8);
      const about = options.brief
        ? ''
        : `(${who(row).padEnd(nameWidth)} ${formatMoment(row.commit.author, options.date ?? 'iso')} `;
      repo.print(
        `${id} ${moved ? `${row.path.padEnd(pathWidth)} ` : ''}${about}${`${row.number}`.padStart(`${rows.at(-1)?.number}`.length)}) ${texts[row.number - 1]}\n`,
      );
      if (repo.proc.due(4)) yield;
    }
  },
});
