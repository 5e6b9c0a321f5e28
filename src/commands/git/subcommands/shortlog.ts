import type { OptionValues, Task } from '../../../kernel/index.ts';
import { compareText } from '../../../text/characters.ts';
import { addToGroup } from '../../../text/groups.ts';
import { splitLines } from '../../../text/lines.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { mapIdentity } from '../history/mailmap.ts';
import { Pretty } from '../history/pretty.ts';
import type { RevisionSelection } from '../history/selection.ts';
import { refsOfOption, select } from '../history/selection.ts';
import type { WalkedCommit } from '../history/visits.ts';
import { walk } from '../history/walk.ts';
import { WALK_OPTIONS } from '../history/walk-options.ts';
import type { Repository } from '../repository.ts';
import { identityOf, parseSignature } from '../store/signatures.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines, wrapText } from '../wording.ts';

const OPTIONS = {
  ...WALK_OPTIONS,
  maxCount: { ...WALK_OPTIONS.maxCount, short: undefined },
  committer: { short: 'c', help: 'group by committer' },
  group: { value: 'KIND', repeats: true, help: 'group by author, committer, trailer:KEY or format:TEMPLATE' },
  numbered: { short: 'n', help: 'sort by the count of commits' },
  summary: { short: 's', help: 'print only the counts' },
  email: { short: 'e', help: 'show addresses' },
  wrap: { short: 'w', long: false, value: 'WIDTH,INDENT,INDENT', implied: '76', help: 'wrap the lines' },
  format: { long: ['format', 'pretty'], value: 'FORMAT', default: '%s', help: 'describe each commit so' },
  date: LOG_OPTIONS.date,
  abbrev: LOG_OPTIONS.abbrev,
} as const;

type Options = OptionValues<typeof OPTIONS>;

/** The names under which a commit is listed, and its subject. */
type Row = readonly [names: readonly string[], subject: string];

function nameOf(repo: Repository, text: string, { email }: Options): string {
  const who = /<.*>/.test(text) && mapIdentity(repo, parseSignature(text));
  if (!who) return text;
  return email ? identityOf(who) : who.name;
}

function* rowsOfHistory(repo: Repository, options: Options, selection: RevisionSelection): Task<Row[]> {
  const kinds = [...options.group, ...(options.committer ? ['committer'] : [])];
  const groupers = (kinds.length > 0 ? kinds : ['author']).map((kind) => {
    const key = /^trailer:(.*)/.exec(kind)?.[1];
    const format = key
      ? `%(trailers:key=${key},valueonly,unfold)`
      : { author: '%an <%ae>', committer: '%cn <%ce>' }[kind];
    const pretty = new Pretty(repo, { ...options, format: format ?? kind });
    return (stop: WalkedCommit): string[] =>
      format ? splitLines(pretty.format(stop)).map((text) => nameOf(repo, text, options)) : [pretty.format(stop)];
  });
  const pretty = new Pretty(repo, options);
  const stops = yield* walk(repo, selection, { ...options, committer: [], useMailmap: true });
  return stops.map((stop) => [groupers.flatMap((namesOf) => namesOf(stop)), pretty.format(stop)]);
}

function rowsOfLog(repo: Repository, options: Options, log: string): Row[] {
  const pattern = new RegExp(
    `^(?:${options.committer ? 'Commit:|committer' : 'Author:|author'}) +(.*)\\n(?:.+\\n)*\\n+ *(.*)`,
    'gm',
  );
  return Array.from(log.matchAll(pattern), ([, who, subject]) => [[nameOf(repo, who, options)], subject]);
}

export const shortlog = defineSubcommand({
  name: 'shortlog',
  summary: 'Group commits by author.',
  usage: '[REVISION]... [--] [PATH]...',
  notes: 'Without a revision, and unless standard input is a terminal, it reads a log from there.',
  needs: 'nothing',
  numberOption: 'maxCount',
  options: OPTIONS,
  *run(repo, options, operands, details) {
    const namesRevision =
      (details.dashes ?? operands.length) > 0 || details.given.some((one) => refsOfOption(repo, one, details.given));
    const readsInput = !namesRevision && !repo.proc.fds.find(0)?.terminal;
    if (!readsInput) repo.checkExists();
    const rows = readsInput
      ? rowsOfLog(repo, options, yield* repo.proc.stdin.readAllText())
      : yield* rowsOfHistory(repo, options, yield* select(repo, operands, details));
    if (readsInput && rows.length === 0)
      repo.tell('hint: shortlog has read an empty log from standard input. Name a revision, such as HEAD.');
    const subjects = new Map<string, string[]>();
    for (const [names, subject] of rows.toReversed())
      for (const name of new Set(names)) addToGroup(subjects, name, subject);
    const groups = [...subjects].sort(
      ([a, x], [b, y]) => (options.numbered && y.length - x.length) || compareText(a, b),
    );
    const [width, first = 6, rest = 9] = options.wrap?.split(',').map(Number) ?? [0];
    const describe = (subject: string): string =>
      wrapText(subject.replace(/^\[PATCH[^\]]*\]\s*/, '') || '<none>', width, first, rest);
    repo.print(
      lines(groups, ([name, list]) =>
        options.summary
          ? `${`${list.length}`.padStart(6)}\t${name}`
          : `${name} (${list.length}):\n${lines(list, describe)}`,
      ),
    );
  },
});
