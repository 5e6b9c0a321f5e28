import type { Task } from '../../../kernel/index.ts';
import { UsageError } from '../../../kernel/index.ts';
import { wantsOutput } from '../diff/options.ts';
import type { LogSettings } from '../history/log-printer.ts';
import { LOG_OPTIONS, LogPrinter, logSettings, markOf, printReflogsOf } from '../history/log-printer.ts';
import { Pretty } from '../history/pretty.ts';
import type { RevisionSelection } from '../history/selection.ts';
import { refsOfOption, select } from '../history/selection.ts';
import type { WalkedCommit } from '../history/visits.ts';
import { walk } from '../history/walk.ts';
import type { Repository } from '../repository.ts';
import { objectsOfCommits } from '../store/trees.ts';
import { defineSubcommand } from '../subcommand.ts';

function* printObjects(
  repo: Repository,
  { tips }: RevisionSelection,
  stops: readonly WalkedCommit[],
  withNames: boolean,
): Task {
  const { objects } = repo;
  const found = new Map<string, string>();
  const trees: string[] = [];
  for (let { oid } of tips.filter(({ excluded }) => !excluded)) {
    for (; objects.typeOf(oid) === 'tag'; oid = objects.tag(oid).object) found.set(oid, objects.tag(oid).name);
    if (objects.typeOf(oid) === 'blob') found.set(oid, '');
    if (objects.typeOf(oid) === 'tree') trees.push(oid);
  }
  const commits = [...trees.map((tree) => ({ oid: tree, tree, parents: [] })), ...stops.map(({ commit }) => commit)];
  for (const [oid, path] of [...found, ...(yield* objectsOfCommits(objects, commits))])
    yield* repo.proc.stdout.write(withNames ? `${oid} ${path}\n` : `${oid}\n`);
}

function countStops(stops: readonly WalkedCommit[], { leftRight, cherryMark }: LogSettings): string {
  const own = stops.filter(({ mark }) => mark !== '=');
  const lefts = own.filter(({ left }) => left).length;
  return `${[...(leftRight ? [lefts, own.length - lefts] : [own.length]), ...(cherryMark ? [stops.length - own.length] : [])].join('\t')}\n`;
}

export const revList = defineSubcommand({
  name: 'rev-list',
  summary: 'List the ids of commits.',
  usage: 'REVISION... [--] [PATH]...',
  needs: 'repository',
  numberOption: 'maxCount',
  exactNames: true,
  options: {
    ...LOG_OPTIONS,
    count: { help: 'only count them' },
    children: { help: 'show children too' },
    timestamp: { help: 'show the time of each' },
    noCommitHeader: { help: 'with --format, leave out the line with the id' },
    objects: { help: 'list their trees and files too' },
    noObjectNames: { help: 'with --objects, leave out the paths' },
    quiet: { help: 'print nothing' },
  },
  missing: ['--bisect', '--filter', '--header', '--disk-usage'],
  *run(repo, typed, operands, details) {
    const options = { ...typed, ...logSettings(repo, typed, details), useMailmap: false, showsNoNotes: true };
    const { given } = details;
    if (
      operands.length === 0 &&
      !given.some((one) => /^(stdin|reflog|default)$/.test(one.key) || refsOfOption(repo, one, given))
    )
      throw new UsageError('no revision given');
    if (wantsOutput(options)) throw new UsageError('rev-list does not show changes');
    if (options.walkReflogs)
      return yield* printReflogsOf(repo, { ...options, format: options.format ?? '%H' }, operands, details);
    const selection = yield* select(repo, operands, details);
    const format = options.format ?? options.pretty ?? (options.oneline ? 'oneline' : undefined);
    const stops = yield* walk(
      repo,
      selection,
      { ...options, topoOrder: options.topoOrder || options.graph },
      options.parents || options.graph,
    );
    if (options.quiet) return;
    if (options.count) return repo.print(countStops(stops, options));
    if (options.graph) {
      const [printer, drawn] = [
        new LogPrinter(repo, { ...options, format: format ?? '%H' }),
        new Set(stops.map(({ commit }) => commit.oid)),
      ];
      for (const stop of stops) yield* printer.print(stop, (oid) => drawn.has(oid));
      return;
    }
    const abbrevCommit = options.abbrevCommit || options.oneline;
    const pretty = new Pretty(repo, { ...options, format, abbrevCommit, paint: repo.painter('diff', options) });
    for (const stop of stops) {
      const { oid, committer } = stop.commit;
      const children = options.children
        ? stops
            .filter(({ parents }) => parents.includes(oid))
            .map(({ commit }) => commit.oid)
            .reverse()
        : [];
      const ids = [
        abbrevCommit ? repo.objects.abbreviate(oid, options.abbrev) : oid,
        ...(options.parents ? stop.parents : []),
        ...children,
      ];
      const line = `${markOf(stop, options)}${ids.join(' ')}\n`;
      yield* pretty.prepare(stop.commit);
      const text = format === undefined ? '' : pretty.format(stop, markOf(stop, options));
      const commitHeader = pretty.name === 'template' && !options.noCommitHeader ? `commit ${line}` : '';
      const heading = format === undefined ? line : commitHeader;
      yield* repo.proc.stdout.write(`${options.timestamp ? `${committer.time} ` : ''}${heading}${text && `${text}\n`}`);
    }
    if (options.objects) yield* printObjects(repo, selection, stops, !options.noObjectNames);
  },
});
