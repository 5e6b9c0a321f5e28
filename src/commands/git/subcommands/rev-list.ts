import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { LOG_OPTIONS } from '../history/log-printer.ts';
import { Pretty } from '../history/pretty.ts';
import type { Selection } from '../history/selection.ts';
import { refsOfOption, select } from '../history/selection.ts';
import type { Stop } from '../history/walk.ts';
import { WALK_OPTIONS, walk } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { objectsOfCommits } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';
import { lines } from '../wording.ts';

function* printObjects(repo: Repository, { tips }: Selection, stops: readonly Stop[]): Task {
  const { objects } = repo;
  const tags = tips.filter(({ oid, excluded }) => !excluded && objects.typeOf(oid) === 'tag');
  repo.print(lines(tags, ({ oid }) => `${oid} ${objects.tag(oid).name}`));
  for (const [oid, path] of yield* objectsOfCommits(
    objects,
    stops.map(({ commit }) => commit),
  ))
    yield* repo.proc.stdout.write(`${oid} ${path}\n`);
}

export const revList = defineSubcommand({
  name: 'rev-list',
  summary: 'List the ids of commits.',
  usage: 'REVISION... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  exactNames: true,
  options: {
    ...WALK_OPTIONS,
    count: { help: 'only count them' },
    leftRight: LOG_OPTIONS.leftRight,
    parents: LOG_OPTIONS.parents,
    format: LOG_OPTIONS.format,
    noCommitHeader: { help: 'with --format, leave out the line with the id' },
    objects: { help: 'list their trees and files too' },
    oneline: LOG_OPTIONS.oneline,
    abbrevCommit: LOG_OPTIONS.abbrevCommit,
  },
  missing: ['--pretty', '--timestamp'],
  *run(repo, options, operands, details) {
    if (operands.length === 0 && !details.given.some(({ key, value }) => refsOfOption(repo, key, value)))
      throw new UsageError('no revision given');
    const selection = yield* select(repo, operands, details);
    const stops = yield* walk(repo, selection, options, options.parents);
    const lefts = stops.filter(({ left }) => left).length;
    if (options.count)
      return repo.print(options.leftRight ? `${lefts}\t${stops.length - lefts}\n` : `${stops.length}\n`);
    const line = `${options.leftRight ? '%m' : ''}${options.abbrevCommit || options.oneline ? '%h' : '%H'}${options.parents ? '% P' : ''}${options.oneline ? ' %s' : ''}`;
    const [title, pretty] = [line, options.format ?? line].map((format) => new Pretty(repo, { format }));
    if (pretty.name !== 'template') throw new UsageError('--format takes only a template');
    const heads = options.format !== undefined && !options.noCommitHeader;
    for (const stop of stops)
      yield* repo.proc.stdout.write(`${heads ? `commit ${title.format(stop)}\n` : ''}${pretty.format(stop)}\n`);
    if (options.objects) yield* printObjects(repo, selection, stops);
  },
});
